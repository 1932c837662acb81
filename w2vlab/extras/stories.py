"""Lesson 6's text: TinyStories, by Ronen Eldan and Yuanzhi Li (CDLA-Sharing-1.0)."""

import re

from w2vlab import LabError
from w2vlab._support import downloads
from w2vlab._support.checkpoints import load_checkpoint, save_checkpoint
from w2vlab._support.printing import say
from w2vlab._support.sources import chosen_corpus
from w2vlab._support.text import split_words
from w2vlab.corpus import corpus_from_words, load_corpus

# With the three names that lesson 6 borrows from the rest of the helper.
__all__ = ["corpus_from_words", "load_checkpoint", "load_stories", "save_checkpoint"]

TINY_STORIES = [
    downloads.Copy(
        "TinyStories-valid.txt",
        "sha256:94e431816c4cce81ff71e4408ff8d3bda9a42e8d2663986697c3954288cb38b4",
        "https://huggingface.co/datasets/roneneldan/TinyStories/resolve/"
        "f54c09fd23315a6f9c86f9dc80f725de7d8f9c64/TinyStories-valid.txt",
    )
]
SAMPLE_WORDS_PER_ARTICLE = 1_200
_OWN_STORY_WORDS, _OWN_VOCABULARY = 200, 5_000  # about as in TinyStories


def split_stories(text: str, count: int) -> list[list[str]]:
    """The first `count` stories as lower-case words, without tags such as <b>."""
    stories = text.split("<|endoftext|>", count)[:count]
    words = (split_words(re.sub(r"<[^<>]*>", " ", story)) for story in stories)
    return [story for story in words if story]


def load_stories(count: int = 5_000, own_text: bool = False) -> tuple[str, list[list[str]]]:
    """The corpus's name, and a list of words for each story.

    With `own_text`, a file that was chosen as the notebooks' corpus is used, cut into stories.
    """
    chosen = chosen_corpus().lower()
    if own_text and chosen not in ("text8", "sample"):
        return _own_stories(count)
    if chosen != "sample":
        try:
            text = downloads.fetch(TINY_STORIES).read_text(encoding="utf-8")
            return "TinyStories", split_stories(text, count)
        except LabError as error:
            print(error)
    say("This run uses the Wikipedia sample, not TinyStories: each article's start is a story.")
    articles = downloads.sample_file().read_text(encoding="utf-8").splitlines()
    return "sample", [article.split()[:SAMPLE_WORDS_PER_ARTICLE] for article in articles]


def _own_stories(count: int) -> tuple[str, list[list[str]]]:
    corpus = load_corpus(vocabulary_size=_OWN_VOCABULARY)
    say(
        f"This run uses {corpus.name}, not TinyStories: every {_OWN_STORY_WORDS} words are a story."
    )
    starts = range(0, len(corpus.ids), _OWN_STORY_WORDS)[:count]
    pieces = (corpus.ids[start : start + _OWN_STORY_WORDS] for start in starts)
    return corpus.name, [[corpus.words[i] for i in piece if i] for piece in pieces]
