"""The student's own text in lesson 7."""

from w2vlab._support.text import Tokenizer, UnspacedText
from w2vlab.corpus import Corpus
from w2vlab.extras.fast import load_for_fast

_SET_MY_TOKENIZER = (
    "To make each character a word, change the cell above like this, and run both cells again:\n"
    "    my_tokenizer = list\n"
    "For real Chinese words, run `%pip install jieba` and `import jieba`, and use jieba.lcut."
)


def load_my_text(path: str, tokenizer: Tokenizer | None) -> Corpus:
    """As `load_for_fast`, but advice names the lesson's variables, and nothing stands in."""
    try:
        return load_for_fast(path, fallback=False, tokenizer=tokenizer)
    except UnspacedText as error:
        raise UnspacedText(error.path, _SET_MY_TOKENIZER) from None
