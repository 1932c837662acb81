"""Trained word vectors: cosine similarity, neighbours and analogies."""

import difflib
import functools
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from w2vlab import LabError
from w2vlab._support.figures import show_output
from w2vlab._support.text import spellings, split_words
from w2vlab.corpus import Corpus, load_corpus
from w2vlab.selfcheck.report import FROM_OUTPUT_MATRIX
from w2vlab.selfcheck.student import signature


class WordVectors:
    """A copy of an embedding matrix (a tensor or an array), with a word for each row."""

    def __init__(self, matrix: Any, corpus: Corpus) -> None:
        matrix = getattr(matrix, "weight", matrix)
        if hasattr(matrix, "detach"):
            matrix = matrix.detach().float().cpu().numpy()
        shape: Any = getattr(matrix, "shape", ())
        if len(shape) != 2 or shape[0] != len(corpus.words):
            raise LabError(
                f"WordVectors needs the embedding matrix, with one row for each of the "
                f"{len(corpus.words):,} words. It got a {type(matrix).__name__} {shape or ''}."
            )
        self.matrix = np.array(matrix, np.float32)
        self.words, self.word_to_id, self.corpus = corpus.words, corpus.word_to_id, corpus.name
        self.lengths = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix)).clip(1e-12)

    def __repr__(self) -> str:
        return f"{len(self.words):,} vectors of width {self.matrix.shape[1]} from {self.corpus}"

    def __contains__(self, word: str) -> bool:
        return self.lookup(word) is not None

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self.id_of(word)]

    def lookup(self, typed: str) -> str | None:
        """The vocabulary's spelling of a word as you typed it, or None if it has no vector."""
        return next((word for word in spellings(str(typed)) if word in self.word_to_id), None)

    def id_of(self, word: str) -> int:
        if found := self.lookup(word):
            return self.word_to_id[found]
        parts = split_words(str(word))
        close = difflib.get_close_matches("".join(parts), self.words[1:], n=5)
        advice = f"Close spellings: {', '.join(close)}." if close else "Try a commoner word."
        if len(parts) > 1:
            advice = f"It is read as {len(parts)} words: {', '.join(parts)}. Ask for one of them."
        raise LabError(f"{word!r} is not in the vocabulary of {self.corpus}. {advice}")

    def unit(self, ids: Any) -> np.ndarray:
        """These rows, scaled to length 1."""
        return self.matrix[ids] / self.lengths[ids, None]

    def similarity(self, first: str, second: str) -> float:
        """The cosine of the angle between two words."""
        return float(self.unit(self.id_of(first)) @ self.unit(self.id_of(second)))

    def neighbors(self, word: str, k: int = 5) -> list[tuple[str, float]]:
        """The k words with the highest cosine, leaving out the word itself and UNK."""
        index = self.id_of(word)
        return self._nearest(self.unit(index), k, [index])

    def analogy(self, a: str, b: str, c: str, k: int = 5) -> list[tuple[str, float]]:
        """The k words nearest to a - b + c, leaving out those three and UNK."""
        ids = [self.id_of(word) for word in (a, b, c)]
        return self._nearest(np.array([1, -1, 1], np.float32) @ self.unit(ids), k, ids)

    def random_pair_cosines(
        self, count: int = 2_000, seed: int = 0, most_frequent: int | None = None
    ) -> np.ndarray:
        """The cosines of unrelated words: the baseline that any other cosine must beat."""
        random, size = np.random.default_rng(seed), len(self.words[1:][:most_frequent])
        first = random.integers(size, size=count)
        second = (first + random.integers(1, size, count)) % size
        return (self.unit(first + 1) * self.unit(second + 1)).sum(1)

    def summary(self) -> dict[str, Any]:
        """What a saved plot or list records about its vectors, for the report mark."""
        frequent = self.matrix[1:401].astype(np.float64)
        cosines = np.corrcoef(frequent - frequent.mean(0))
        # Untrained rows are independent, so their cosines spread by 1 / sqrt(width): 1.0 here.
        spread = cosines[np.triu_indices(len(cosines), 1)].std() * self.matrix.shape[1] ** 0.5
        return self._signature | {
            "corpus": self.corpus,
            "structure": round(float(np.nan_to_num(spread)), 3),
            "checksum": zlib.crc32(self.matrix[1:401].tobytes()),
        }

    @functools.cached_property
    def _signature(self) -> dict[str, str]:
        if not signature():  # in the lessons, any matrix may be looked at
            return {}
        from w2vlab._support.student_run import source_of

        if (source := source_of(self.matrix)) == "output":
            print(f"! {FROM_OUTPUT_MATRIX}")
        return signature() | {"source": source}

    def _nearest(self, vector: np.ndarray, k: int, left_out: list[int]) -> list[tuple[str, float]]:
        if k < 1:
            raise LabError(f"k must be 1 or more, not {k}.")
        cosines = self.matrix @ vector / self.lengths / max(np.linalg.norm(vector), 1e-12)
        order = np.argsort(-cosines, kind="stable")[: k + 1 + len(left_out)]
        return [(self.words[i], float(cosines[i])) for i in order if i not in (0, *left_out)][:k]


def show_neighbors(vectors: WordVectors, word: str, k: int = 5) -> None:
    """Print a word's k nearest neighbours with their cosines."""
    if not hasattr(vectors, "neighbors"):
        raise LabError("show_neighbors needs word vectors: vectors = WordVectors(matrix, corpus).")
    found, spelling = vectors.neighbors(word, k), vectors.lookup(word)
    read_as = "" if spelling == str(word).strip().lower() else f", read as {spelling!r}"
    lines = [f"Nearest to {word!r}{read_as} (corpus: {vectors.corpus})"]
    lines += [f"  {rank}. {near:<18}{cosine:.3f}" for rank, (near, cosine) in enumerate(found, 1)]
    result = {"kind": "neighbors", "word": spelling, "nearest": [near for near, _ in found]}
    show_output({"text/plain": "\n".join(lines)}, result | vectors.summary())


def save_vectors(vectors: WordVectors, path: str | Path) -> None:
    import torch

    from w2vlab._support.checkpoints import save_checkpoint

    save_checkpoint(path, matrix=torch.from_numpy(vectors.matrix), words=vectors.words)


def load_vectors(path: str | Path, corpus: Corpus) -> WordVectors | None:
    """What `save_vectors` saved, or None if nothing is saved there for this vocabulary."""
    from w2vlab._support.checkpoints import load_checkpoint

    saved = load_checkpoint(path) if Path(path).exists() else {}
    if saved and saved.get("words") != corpus.words and corpus.loaded_with:
        # Older saved vectors keep their own words, in which "ﬁrst" is not "first".
        corpus = load_corpus(**corpus.loaded_with, unicode_form="NFC")
    return WordVectors(saved["matrix"], corpus) if saved.get("words") == corpus.words else None
