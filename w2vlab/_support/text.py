"""Cut text into lower-case words."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal

from w2vlab import LabError
from w2vlab._support.reading import decoded_blocks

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
            "tokenizer=jieba.lcut. For the w2vlab command, set W2VLAB_TOKENIZER=list."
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


_SEPARATORS = _Separators({ord("\N{SOFT HYPHEN}"): ""})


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


def read_words(
    files: list[Path], tokenizer: Tokenizer | None = None, form: Form = "NFKC"
) -> Iterator[list[str]]:
    """Yield the files' words in pieces, so that the whole text is never in memory."""
    if tokenizer is not None and not callable(tokenizer):
        raise LabError(f"tokenizer must be a function, such as list, not {tokenizer!r}.")
    if tokenizer:
        return (_tokens(piece, tokenizer, form) for piece in _pieces(files))
    return _spaced_words(files, form)


def _normal(text: str, form: Form = "NFKC") -> str:
    # NFKC can make new capitals, out of mathematical letters for example.
    return unicodedata.normalize(form, text.lower()).lower()


def _tokens(text: str, tokenizer: Tokenizer, form: Form) -> list[str]:
    lines = filter(str.strip, unicodedata.normalize(form, text).splitlines())
    results = [tokenizer(line) for line in lines]
    listed = all(isinstance(one, Iterable) and not isinstance(one, str) for one in results)
    tokens = [token for one in results for token in one] if listed else []
    if not (listed and all(isinstance(token, str) for token in tokens)):
        raise LabError("The tokenizer must return a list of strings, as str.split does.")
    # Files of vectors have no room for a space inside a word.
    return ["_".join(t.lower().split()) for t in tokens if t.translate(_SEPARATORS).strip()]


def _spaced_words(files: list[Path], form: Form) -> Iterator[list[str]]:
    unchecked = ""
    for piece in _pieces(files):
        text = _normal(piece.translate(_SEPARATORS), form)
        unchecked += text
        if len(unchecked) >= PIECE:
            _refuse_unsegmented(unchecked, files)
            unchecked = ""
        yield text.split()
    _refuse_unsegmented(unchecked, files)


def _refuse_unsegmented(text: str, files: list[Path]) -> None:
    unsegmented = len(text) >= PIECE and " " not in text
    for script, longest_mean in () if text.isascii() else _UNSPACED.items():
        runs = script.findall(text)
        unsegmented |= sum(map(len, runs)) > max(longest_mean * len(runs), len(text) / 10)
    if unsegmented:
        raise UnspacedText(Path(os.path.commonpath(files)).as_posix())


def _pieces(files: list[Path]) -> Iterator[str]:
    """The text, cut after a line where possible, or else after a word."""
    rest = ""
    for block in decoded_blocks(files, PIECE):
        text = rest + block
        ends = (i + 1 for i in reversed(range(len(text))) if _SEPARATORS[ord(text[i])] == " ")
        cut = text.rfind("\n") + 1 or text.rfind(" ") + 1 or next(ends, 0)
        if not cut and len(text) > PIECE:
            cut = len(text)
        yield text[:cut]
        rest = text[cut:]
