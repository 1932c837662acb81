"""Batches of skip-gram pairs. Lesson 2 explains them."""

import itertools
from collections.abc import Iterator

import numpy as np
import torch

from w2vlab import LabError
from w2vlab._support.boundaries import documents_at, starts_of
from w2vlab._support.cores import share_cores

_CENTERS_AT_ONCE = 1 << 16


def pairs_around(
    ids: np.ndarray, positions: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pair the word at each position with every word at most `reach` places from it."""
    widest = int(reach.max())
    offsets = np.array([offset for offset in range(-widest, widest + 1) if offset != 0])
    places = positions[:, None] + offsets
    wanted = (np.abs(offsets) <= reach[:, None]) & (places >= 0) & (places < len(ids))
    if (starts := starts_of(ids)) is not None:  # a text of several documents
        wanted &= documents_at(starts, places) == documents_at(starts, positions)[:, None]
    return np.repeat(ids[positions], wanted.sum(1)), ids[places[wanted]]


def pair_batches(
    ids: np.ndarray,
    window: int,
    batch_size: int,
    epochs: int | None = None,
    shuffle: bool = False,
    seed: int = 0,
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Yield (center_words, target_words). Each center draws its own reach, 1 to `window`.

    With `epochs=None` the batches never end. Otherwise the very last one may be short.
    """
    if len(ids) < 2 or window < 1 or batch_size < 1:
        raise LabError("Pairs need two or more words, and a window and batch_size of 1 or more.")
    ids = np.asanyarray(ids)
    random = np.random.default_rng(seed)
    waiting = np.empty((2, 0), np.int64)
    for _ in itertools.count() if epochs is None else range(epochs):
        order = random.permutation(len(ids)) if shuffle else None
        for start in range(0, len(ids), _CENTERS_AT_ONCE):
            positions = np.arange(start, min(start + _CENTERS_AT_ONCE, len(ids)))
            reach = random.integers(1, window + 1, len(positions))
            if order is None:
                pairs = np.stack(pairs_around(ids, positions, reach))
            else:
                pairs = random.permutation(pairs_around(ids, order[positions], reach), axis=1)
            waiting = np.ascontiguousarray(np.concatenate([waiting, pairs], axis=1))
            while waiting.shape[1] >= batch_size:
                batch, waiting = waiting[:, :batch_size], waiting[:, batch_size:]
                share_cores()
                yield torch.from_numpy(batch[0]), torch.from_numpy(batch[1])
    if waiting.size:
        yield torch.from_numpy(waiting[0]), torch.from_numpy(waiting[1])
