"""The student's own text in lesson 7."""

import itertools
from pathlib import Path
from typing import Any

from w2vlab._support.text import Tokenizer, UnspacedText
from w2vlab.corpus import Corpus
from w2vlab.extras.fast import load_for_fast
from w2vlab.vectors import WordVectors

_SET_MY_TOKENIZER = (
    "To make each character a word, change the cell above like this, and run both cells again:\n"
    "    my_tokenizer = list\n"
    "For real Chinese words, run `%pip install jieba` and `import jieba`, and use jieba.lcut."
)


def load_my_text(path: str, tokenizer: Tokenizer | None = None, **options: Any) -> Corpus:
    """As `load_for_fast`, but advice names the lesson's variables, and nothing stands in."""
    try:
        return load_for_fast(Path(path), fallback=False, tokenizer=tokenizer, **options)
    except UnspacedText as error:
        raise UnspacedText(error.path, _SET_MY_TOKENIZER) from None


def export_folder(vectors: WordVectors) -> Path:
    """Named for their corpus. A folder that holds another text's words is not taken."""
    name, words = vectors.corpus.replace(".", "-"), vectors.words[1:1_001]
    for number in itertools.count(1):
        folder = Path("exports", name if number == 1 else f"{name}-{number}")
        listed = folder / "metadata.tsv"
        if (
            not listed.exists()
            or listed.read_text(encoding="utf-8").split("\n")[: len(words)] == words
        ):
            break
    return folder
