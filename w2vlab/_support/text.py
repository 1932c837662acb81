"""Cut text into lower-case words."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from w2vlab import LabError
from w2vlab._support.documents import BREAK, prose_of
from w2vlab._support.reading import Files

PIECE = 1 << 20  # characters
Tokenizer = Callable[[str], Iterable[str]]
Form = Literal["NFKC", "NFC"]

# Scripts without spaces, each with a length that its words stay well below on average.
_UNSPACED = {
    re.compile("[\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af]+"): 3,  # Chinese, Japanese
    re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"): 10,  # Thai, Lao, Burmese, Khmer
}
_KEYBOARD = str.maketrans("’‘ʼ‐‑‒–—−", "'''------")


class UnspacedText(LabError):
    """The text needs a tokenizer. Where to name one depends on where the text was named."""

    def __init__(self, path: str, advice: str = "") -> None:
        advice = advice or (
            "This line makes each character a word:\n"
            f"    corpus = w2vlab.load_corpus({path!r}, tokenizer=list)\n"
            "For real Chinese words, run `%pip install jieba` and `import jieba`, and use "
            "tokenizer=jieba.lcut. For the w2vlab command, add --tokenizer list."
        )
        super().__init__(
            f"{path} has no spaces between its words, so a whole clause would count as one word. "
            + advice
        )
        self.path = path


class _Separators(dict[int, str]):
    """A `str.translate` table that turns all but letters, accents and digits into spaces."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        # The regular expression \w would cut Hindi at its vowel signs and Persian at its joiners.
        in_word = unicodedata.category(character)[0] in "LMN" or character in "_\u200c\u200d"
        self[code] = character if in_word else " "
        return self[code]


_SEPARATORS = _Separators({ord("\N{SOFT HYPHEN}"): "", ord(BREAK): BREAK})


def split_words(text: str) -> list[str]:
    """Lower-case words, with their accents and without punctuation."""
    return _normal(text.translate(_SEPARATORS)).split()


def spellings(typed: str) -> list[str]:
    """What a typed word may be called in a vocabulary, the most exact first."""
    word = _normal(typed.strip())
    keyboard = word.translate(_KEYBOARD)
    found = [_normal(typed.strip(), "NFC"), word, keyboard, keyboard.replace("'", "’")]
    # An apostrophe cuts a word in the corpus too, so the vector of "don't" is that of "don".
    if len(split_words(keyboard.replace("'", ""))) == 1:
        found.append(max(split_words(keyboard), key=len))
    return [*found, "_".join(word.split())]


@dataclass
class Text:
    """Files, and how to read them."""

    files: Files
    tokenizer: Tokenizer | None = None
    form: Form = "NFKC"
    field: str | None = None
    lines: bool = False

    def words(self) -> Iterator[list[str]]:
        """In pieces, so that the whole text is never in memory. BREAK stands between documents."""
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise LabError(f"tokenizer must be a function, such as list, not {self.tokenizer!r}.")
        prose = self.files.each(lambda file: prose_of(file, PIECE, self.field, self.lines))
        if tokenizer := self.tokenizer:
            return (_tokens(piece, tokenizer, self.form) for piece in _pieces(prose))
        return _spaced_words(_pieces(prose), self.form, self.files.path)

    def summary(self, words: int) -> str:
        """What was read, and what was not."""
        count, left_out = self.files.count, self.files.left_out
        read = " and ".join(sorted(self.files.fields_read))
        fields = f", from the field {read}" if read else ""
        lines = [f"Read {count:,} file{'s' if count > 1 else ''} with {words:,} words{fields}."]
        if self.field and not read:
            lines.append(f"The field {self.field} was not used: no file is JSON or a table.")
        if left_out:
            lines += ["Left out:", *(f"  {why}" for why in left_out[:20])]
        if len(left_out) > 20:
            lines.append(f"  And {len(left_out) - 20:,} more.")
        return "\n".join(lines)


def read_words(path: Path) -> Iterator[list[str]]:
    """All the words, in pieces, with nothing between documents."""
    return ([word for word in piece if word != BREAK] for piece in Text(Files(path)).words())


def _normal(text: str, form: Form = "NFKC") -> str:
    # NFKC can make new capitals, out of mathematical letters for example.
    return unicodedata.normalize(form, text.lower()).lower()


def _tokens(text: str, tokenizer: Tokenizer, form: Form) -> list[str]:
    lines = filter(str.strip, unicodedata.normalize(form, text).splitlines())
    results = [[BREAK] if line == BREAK else tokenizer(line) for line in lines]
    listed = all(isinstance(one, Iterable) and not isinstance(one, str) for one in results)
    tokens = [token for one in results for token in one] if listed else []
    if not (listed and all(isinstance(token, str) for token in tokens)):
        raise LabError("The tokenizer must return a list of strings, as str.split does.")
    # Files of vectors have no room for a space inside a word.
    return ["_".join(t.lower().split()) for t in tokens if t.translate(_SEPARATORS).strip()]


def _spaced_words(pieces: Iterator[str], form: Form, path: Path) -> Iterator[list[str]]:
    unchecked = ""
    for piece in pieces:
        text = _normal(piece.translate(_SEPARATORS), form)
        unchecked += text
        if len(unchecked) >= PIECE:
            _refuse_unsegmented(unchecked, path)
            unchecked = ""
        yield text.split()
    _refuse_unsegmented(unchecked, path)


def _refuse_unsegmented(text: str, path: Path) -> None:
    unsegmented = len(text) >= PIECE and " " not in text
    for script, longest_mean in () if text.isascii() else _UNSPACED.items():
        runs = script.findall(text)
        unsegmented |= sum(map(len, runs)) > max(longest_mean * len(runs), len(text) / 10)
    if unsegmented:
        raise UnspacedText(path.as_posix())


def _pieces(texts: Iterator[str]) -> Iterator[str]:
    """The text, cut after a line where possible, or else after a word."""
    rest = ""
    for block in _joined(texts):
        text = rest + block
        ends = (i + 1 for i in reversed(range(len(text))) if _SEPARATORS[ord(text[i])] == " ")
        cut = text.rfind("\n") + 1 or text.rfind(" ") + 1 or next(ends, 0)
        if not cut and len(text) > PIECE:
            cut = len(text)
        yield text[:cut]
        rest = text[cut:]


def _joined(texts: Iterator[str]) -> Iterator[str]:
    """Short records are cut into words many at a time."""
    waiting, size = list[str](), 0
    for text in texts:
        waiting.append(text)
        if (size := size + len(text)) >= PIECE:
            yield "".join(waiting)
            waiting, size = [], 0
    yield "".join(waiting)
