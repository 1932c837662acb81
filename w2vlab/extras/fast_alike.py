"""The last step of the fast recipe: words that stand beside the same words are pulled together."""

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import embedding_bag

from w2vlab._support.boundaries import starts_of
from w2vlab.corpus import Corpus

_MOST_PAIRS = 20_000_000  # a longer text gives every second or third pair, which is plenty
_PIECE = 1 << 18


def adjacent_pmi(corpus: Corpus) -> sparse.csr_matrix:
    """The positive PMI of each two words that stand next to each other, in either order."""
    size, stride = len(corpus.words), -(-len(corpus.ids) // _MOST_PAIRS)
    left, right = np.asarray(corpus.ids[:-1:stride]), np.asarray(corpus.ids[1::stride])
    if (starts := starts_of(corpus.ids)) is not None:
        crossing = (starts[(starts - 1) % stride == 0] - 1) // stride
        left, right = np.delete(left, crossing), np.delete(right, crossing)
    first, second, together = _count_pairs(left, right, size)
    counts = corpus.counts.astype(np.float32)
    pmi = np.log(together * (stride * len(corpus.ids)) / counts[first] / counts[second])
    half = sparse.csr_matrix((pmi[pmi > 0], (first[pmi > 0], second[pmi > 0])), (size, size))
    return half + half.T


def sum_over_adjacent(pmi: sparse.csr_matrix, vectors: torch.Tensor) -> torch.Tensor:
    """`pmi @ vectors`, on all cores."""
    words, starts, weights = map(torch.from_numpy, (pmi.indices, pmi.indptr, pmi.data))
    return embedding_bag(
        words, vectors, starts, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def _count_pairs(left: np.ndarray, right: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
    """Each pair becomes one number, and sorting those brings equal pairs together."""
    pairs = np.empty(len(left), np.min_scalar_type(size * size))
    for piece in (slice(start, start + _PIECE) for start in range(0, len(left), _PIECE)):
        low, high = np.minimum(left[piece], right[piece]), np.maximum(left[piece], right[piece])
        pairs[piece] = low.astype(np.int64) * size + high
    pairs.sort()
    starts = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1]))
    return *np.divmod(pairs[starts], size), np.diff(starts, append=len(pairs)).astype(np.float32)
