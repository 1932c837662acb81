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
from w2vlab._support.boundaries import with_starts
from w2vlab._support.documents import BREAK
from w2vlab._support.reading import Files
from w2vlab._support.settings import as_written, setting
from w2vlab._support.sources import (
    COURSE_TEXTS,
    Encoded,
    chosen_corpus,
    encoded_once,
    locate,
    tokenizer_named,
)
from w2vlab._support.text import Form, Text, Tokenizer, UnspacedText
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

    def with_fewer_words(self, size: int) -> "Corpus":
        """The rarer ones become UNK. To save memory, this changes the ids in place."""
        for start in range(0, len(self.ids), _SLICE):
            part = np.asarray(self.ids[start : start + _SLICE])
            part *= part < size
        counts = np.append(self.counts[0] + self.counts[size:].sum(), self.counts[1:size])
        return replace(self, words=self.words[:size], counts=counts)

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
    field: str | int | None = None,
    lines: bool = False,
) -> Corpus:
    """Load "text8", "sample", or your own file or folder: text, Markdown, JSON or CSV, packed or not.

    Words outside the `vocabulary_size` most frequent, or seen fewer than `min_count` times,
    become UNK. If text8 cannot be had, `fallback` goes on with the sample.
    `tokenizer` turns one line into a list of words. Chinese needs one, since it has no spaces.
    `field` names the text's field in JSON or CSV. No pair crosses from one file or record to the
    next, and with `lines=True` none crosses a line's end.
    """
    if not isinstance(field, str | int | None):
        raise LabError(f"field must be one field's name, or one column's number, not {field!r}.")
    name, path = locate(source or chosen_corpus(), fallback)
    is_own, cut_by, loaded_with = name not in COURSE_TEXTS, "the tokenizer that you gave", None
    if is_own:
        field = setting("field") if field in (None, "") else field
        lines = lines or setting("lines").lower() in ("true", "yes", "1")
    if tokenizer is None and is_own:
        tokenizer, cut_by = tokenizer_named(setting("tokenizer")), as_written("tokenizer")
        loaded_with = {"source": path, "vocabulary_size": vocabulary_size, "min_count": min_count}
    text = Text(
        Files(path), tokenizer, unicode_form, None if field in (None, "") else str(field), lines
    )

    def encode() -> Encoded:
        found = _encode(text.words())
        return found._replace(summary=text.summary(len(found.ids)))

    try:
        words, counts, ids, starts, summary = encode() if tokenizer else encoded_once(text, encode)
    except UnspacedText as error:
        if source:
            raise
        # A notebook loads the chosen corpus in several cells, so only the setting mends them all.
        raise UnspacedText(error.path, _SET_A_TOKENIZER) from None
    if is_own:
        print(summary)
    cause = f" It was cut by {cut_by}. A text with spaces needs no tokenizer." if tokenizer else ""
    if len(ids) == 0:
        raise LabError(f"{path} is empty: it has no words.{cause}")
    if len(ids) < MIN_WORDS or len(words) <= MIN_DISTINCT_WORDS:
        raise LabError(
            f"{path} is too small to learn from: {len(ids):,} words, {len(words) - 1:,} of them "
            f"different. It needs {MIN_WORDS:,} and {MIN_DISTINCT_WORDS}, with spaces between."
            + cause
        )
    if len(starts) > 0.6 * len(ids):
        raise LabError(
            f"Most lines or records of {path} have only one word, so there are few pairs."
        )
    if tokenizer and _mostly_letters(words, counts):
        print(f"Note: most words of {name} are single letters.{cause}")
    if vocabulary_size is None:
        vocabulary_size = recipe_for(len(ids)).vocabulary_size
    size = min(vocabulary_size, 1 + int((counts[1:] >= min_count).sum()))
    if size < 2:
        raise LabError(f"No word of {path} is left. Raise vocabulary_size or lower min_count.")
    whole = Corpus(name, words, counts, with_starts(ids, starts), len(words) - 1, loaded_with)
    return whole.with_fewer_words(size)


def corpus_from_words(name: str, text: list[str], min_count: int = 1) -> Corpus:
    """A corpus from words that are already in memory."""
    words, counts, ids, *_ = _encode([text])
    whole = Corpus(name, words, counts, ids, len(words) - 1)
    return whole.with_fewer_words(1 + int((counts[1:] >= min_count).sum()))


def _mostly_letters(words: list[str], counts: np.ndarray) -> bool:
    """Whether the text was cut into the letters of an alphabet such as Latin, Greek or Arabic."""
    letters = [len(word) == 1 and word.isalpha() and word < "\u0800" for word in words]
    return bool(counts[letters].sum() > 0.8 * counts.sum())


def _encode(pieces: Iterable[list[str]]) -> Encoded:
    """Number every word by frequency, from 1. Ties go to the word that was seen first."""
    first_seen: dict[str, int] = defaultdict(itertools.count().__next__)
    text, starts, first_seen[BREAK] = array("i"), array("I"), -1
    for piece in pieces:
        numbers = np.fromiter(map(first_seen.__getitem__, piece), np.int32, len(piece))
        breaks = np.flatnonzero(numbers < 0)
        starts.extend(np.unique(len(text) + breaks - np.arange(len(breaks))).tolist())
        text.frombytes(np.delete(numbers, breaks).tobytes())
    del first_seen[BREAK]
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
    words, inner = [UNK, *(seen[index] for index in order)], np.frombuffer(starts, np.uint32)
    return Encoded(words, np.append(0, counts[order]), ids, inner[(inner > 0) & (inner < len(ids))])
