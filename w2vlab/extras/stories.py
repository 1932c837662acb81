"""Lesson 6's text: TinyStories, by Ronen Eldan and Yuanzhi Li (CDLA-Sharing-1.0)."""

import re

from w2vlab import LabError
from w2vlab._support import downloads
from w2vlab._support.text import split_words
from w2vlab.corpus import chosen_corpus

TINY_STORIES = [
    downloads.Copy(
        "TinyStories-valid.txt",
        "sha256:94e431816c4cce81ff71e4408ff8d3bda9a42e8d2663986697c3954288cb38b4",
        "https://huggingface.co/datasets/roneneldan/TinyStories/resolve/"
        "f54c09fd23315a6f9c86f9dc80f725de7d8f9c64/TinyStories-valid.txt",
    )
]
SAMPLE_WORDS_PER_ARTICLE = 1_200


def split_stories(text: str, count: int) -> list[list[str]]:
    """The first `count` stories as lower-case words, without tags such as <b>."""
    stories = text.split("<|endoftext|>", count)[:count]
    words = (split_words(re.sub(r"<[^<>]*>", " ", story)) for story in stories)
    return [story for story in words if story]


def load_stories(count: int = 5_000) -> tuple[str, list[list[str]]]:
    """The corpus's name, and a list of words for each story."""
    if chosen_corpus().lower() != "sample":
        try:
            text = downloads.fetch(TINY_STORIES).read_text(encoding="utf-8")
            return "TinyStories", split_stories(text, count)
        except LabError as error:
            print(error)
    print("This run uses the Wikipedia sample, not TinyStories: each article's start is a story.")
    articles = downloads.sample_file().read_text(encoding="utf-8").splitlines()
    return "sample", [article.split()[:SAMPLE_WORDS_PER_ARTICLE] for article in articles]
