"""A text as word ids, with its vocabulary. Lesson 2 builds the same thing by hand."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from w2vlab import LabError
from w2vlab._support.reading import text_files
from w2vlab._support.settings import as_written
from w2vlab._support.sources import (
    COURSE_TEXTS,
    Encoded,
    chosen_corpus,
    chosen_tokenizer,
    encoded_once,
    locate,
)
from w2vlab._support.text import Form, Tokenizer, UnspacedText, read_words
from w2vlab.recipes import Recipe, recipe_for

UNK = "UNK"
MIN_WORDS = 1_000
MIN_DISTINCT_WORDS = 50
_SLICE = 1 << 20  # long arrays are changed a slice at a time, to avoid a second copy
_SET_A_TOKENIZER = (
    "To make each character a word, write this line in w2vlab.ini, and run the cell again:\n"
    "    tokenizer = list\n"
    "For real Chinese words, run `%pip install jieba`, and write `tokenizer = jieba.lcut`."
)


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    words: list[str] = field(repr=False)  # words[0] is UNK; the rest, most frequent first
    counts: np.ndarray = field(repr=False)  # counts[i] is how often words[i] occurs
    ids: np.ndarray = field(repr=False)  # the whole text, one int32 for each word
    distinct_words: int  # before rare words became UNK
    loaded_with: dict[str, Any] | None = field(default=None, repr=False)  # for your own text

    @cached_property
    def word_to_id(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @property
    def recipe(self) -> Recipe:
        """The sizes that suit this corpus."""
        recipe = recipe_for(len(self.ids))
        num_sampled = min(recipe.num_sampled, len(self.words) // 2)
        return replace(recipe, vocabulary_size=len(self.words), num_sampled=num_sampled)

    def __repr__(self) -> str:
        return f"Corpus {self.name}: {len(self.ids):,} words, vocabulary of {len(self.words):,}"


def load_corpus(
    source: str | Path | None = None,
    vocabulary_size: int | None = None,
    min_count: int = 1,
    fallback: bool = True,
    *,
    tokenizer: Tokenizer | None = None,
    unicode_form: Form = "NFKC",
) -> Corpus:
    """Load "text8", "sample", or a .txt, .gz, .bz2, .xz or .zip file, or a folder of them.

    Words outside the `vocabulary_size` most frequent, or seen fewer than `min_count` times,
    become UNK. If text8 cannot be had, `fallback` goes on with the sample.
    `tokenizer` turns one line into a list of words. Chinese needs one, since it has no spaces.
    """
    name, path = locate(str(source or chosen_corpus()), fallback)
    files, loaded_with = text_files(path), None
    cut_by = "the tokenizer that you gave"
    if tokenizer is None and name not in COURSE_TEXTS:
        tokenizer, cut_by = chosen_tokenizer(), as_written("tokenizer")
        loaded_with = {"source": path, "vocabulary_size": vocabulary_size, "min_count": min_count}

    def encode() -> Encoded:
        return _encode(read_words(files, tokenizer, unicode_form))

    try:
        words, counts, ids = encode() if tokenizer else encoded_once(files, unicode_form, encode)
    except UnspacedText as error:
        if source:
            raise
        # A notebook loads the chosen corpus in several cells, so only the setting mends them all.
        raise UnspacedText(error.path, _SET_A_TOKENIZER) from None
    cause = f" It was cut by {cut_by}. A text with spaces needs no tokenizer." if tokenizer else ""
    if len(ids) == 0:
        raise LabError(f"{path} is empty: it has no words.{cause}")
    if len(ids) < MIN_WORDS or len(words) <= MIN_DISTINCT_WORDS:
        raise LabError(
            f"{path} is too small to learn from: {len(ids):,} words, {len(words) - 1:,} of them "
            f"different. It needs {MIN_WORDS:,} and {MIN_DISTINCT_WORDS}, with spaces between."
            + cause
        )
    if tokenizer and _mostly_letters(words, counts):
        print(f"Note: most words of {name} are single letters.{cause}")
    if vocabulary_size is None:
        vocabulary_size = recipe_for(len(ids)).vocabulary_size
    size = min(vocabulary_size, 1 + int((counts[1:] >= min_count).sum()))
    if size < 2:
        raise LabError(f"No word of {path} is left. Raise vocabulary_size or lower min_count.")
    return replace(_keep_frequent(name, words, counts, ids, size), loaded_with=loaded_with)


def corpus_from_words(name: str, text: list[str], min_count: int = 1) -> Corpus:
    """A corpus from words that are already in memory."""
    words, counts, ids = _encode([text])
    return _keep_frequent(name, words, counts, ids, 1 + int((counts[1:] >= min_count).sum()))


def _mostly_letters(words: list[str], counts: np.ndarray) -> bool:
    """Whether the text was cut into the letters of an alphabet such as Latin, Greek or Arabic."""
    letters = [len(word) == 1 and word.isalpha() and word < "\u0800" for word in words]
    return bool(counts[letters].sum() > 0.8 * counts.sum())


def _keep_frequent(
    name: str, words: list[str], counts: np.ndarray, ids: np.ndarray, size: int
) -> Corpus:
    for start in range(0, len(ids), _SLICE):
        part = ids[start : start + _SLICE]
        part *= part < size
    counts[0] = counts[size:].sum()
    return Corpus(name, words[:size], counts[:size], ids, distinct_words=len(words) - 1)


def _encode(pieces: Iterable[list[str]]) -> Encoded:
    """Number every word by frequency, from 1. Ties go to the word that was seen first."""
    first_seen: dict[str, int] = defaultdict(itertools.count().__next__)
    text = array("i")
    for piece in pieces:
        numbers = np.fromiter(map(first_seen.__getitem__, piece), np.int32, len(piece))
        text.frombytes(numbers.tobytes())
    ids = np.frombuffer(text, np.int32)
    parts = [ids[start : start + _SLICE] for start in range(0, len(ids), _SLICE)]
    counts = np.zeros(len(first_seen), np.int64)
    for part in parts:
        counts += np.bincount(part, minlength=len(counts))
    order = np.argsort(-counts, kind="stable")
    rank = np.argsort(order) + 1
    for part in parts:
        part[:] = rank[part]
    seen = list(first_seen)
    return [UNK, *(seen[index] for index in order)], np.append(0, counts[order]), ids
