"""Blocks of words, and which way each word's vector should move. Lesson 7 explains every step."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn.functional import softplus

from w2vlab._support.boundaries import documents_at, starts_of
from w2vlab._support.cores import share_cores

BLOCK = 16  # words in a row that are scored against each other
NOISE = 32  # noise words for each word, borrowed from other blocks of the batch
BATCH = 2_048  # words in one step: few enough to stay in the processor's cache
CONTEXT_WEIGHT = 6  # what a word's real pairs weigh together, as in a random window of 5
_SPAN, _SPANS_IN_POOL = 2_048, 512


def keep_chances(counts: np.ndarray, threshold: float) -> np.ndarray:
    """Each word's chance to survive subsampling. UNK never does."""
    ratio = threshold * counts[1:].sum() / np.maximum(counts, 1)
    return np.append(0, np.minimum(1, np.sqrt(ratio) + ratio)[1:]).astype(np.float32)


def band_weights(window: int) -> torch.Tensor:
    """How much word i of a block counts as context of word j: 1 / distance."""
    distance = (torch.arange(BLOCK)[:, None] - torch.arange(BLOCK)).abs()
    band = ((distance > 0) & (distance <= window)) / distance.clamp(min=1)
    return band * CONTEXT_WEIGHT / band.sum(1).mean()


def block_batches(ids: np.ndarray, keep: np.ndarray, seed: int) -> Iterator[torch.Tensor]:
    """Endless batches of shuffled blocks. Only a pool of the text is copied at a time."""
    return (batch[0] for batch in blocks_with_documents(ids, keep, seed))


def blocks_with_documents(ids: np.ndarray, keep: np.ndarray, seed: int) -> Iterator[torch.Tensor]:
    """A row of words, and if the text has several documents, a row that says whose each word is."""
    random, starts = np.random.default_rng(seed), starts_of(ids)

    def spans() -> Iterator[np.ndarray]:
        while True:
            for start in random.permutation(np.arange(0, len(ids), _SPAN)):
                span = ids[start : start + _SPAN]
                yield (
                    span[None]
                    if starts is None
                    else np.stack([span, documents_at(starts, start + np.arange(len(span)))])
                )

    stream, words = spans(), np.empty((1 if starts is None else 2, 0), ids.dtype)
    while True:
        pool = np.concatenate([next(stream) for _ in range(_SPANS_IN_POOL)], axis=1)
        words = np.append(
            words, pool.compress(random.random(pool.shape[1], np.float32) < keep[pool[0]], 1), 1
        )
        whole, words = np.split(words, [words.shape[1] // BATCH * BATCH], axis=1)
        blocks = whole.reshape(len(whole), -1, BLOCK)
        shuffled = torch.from_numpy(blocks.take(random.permutation(blocks.shape[1]), 1)).long()
        for batch in shuffled.view(len(whole), -1, BATCH).unbind(1):
            share_cores()
            yield batch


def within_documents(band: torch.Tensor, documents: torch.Tensor) -> torch.Tensor:
    """A band for each block, without the pairs that would cross from one document to the next."""
    whose = documents.view(-1, BLOCK, 1)
    return band * (whose == whose.mT)


def block_batches_on(
    device: torch.device, ids: np.ndarray, keep: np.ndarray, seed: int
) -> Iterator[torch.Tensor]:
    """The same kind of batches, made on a GPU, which is then not kept waiting by the CPU."""
    random = torch.Generator(device).manual_seed(seed)
    text, chances = torch.tensor(ids, device=device), torch.tensor(keep, device=device)
    within, words = torch.arange(_SPAN, device=device), text[:0].long()
    while True:
        starts = _SPAN * torch.randperm(-(-len(text) // _SPAN), generator=random, device=device)
        for some in starts.split(_SPANS_IN_POOL):
            places = (some[:, None] + within).flatten()
            pool = text[places[places < len(text)]].long()
            is_kept = torch.rand(len(pool), generator=random, device=device) < chances[pool]
            words = torch.cat([words, pool[is_kept]])
            whole, words = words.tensor_split([len(words) // BATCH * BATCH])
            order = torch.randperm(len(whole) // BLOCK, generator=random, device=device)
            yield from whole.view(-1, BLOCK)[order].view(-1, BATCH)


def borrow(rows: torch.Tensor) -> torch.Tensor:
    """Regroup a batch's rows, without copying, into groups of NOISE words from different blocks."""
    return rows.view(NOISE, BATCH // NOISE, -1).transpose(0, 1)


# Each word has one vector for both of its roles, which halves the rows to fetch.
# A pair's score is its dot product minus `shift`, so that unrelated words can be at right angles.


def tied_directions(
    vectors: torch.Tensor, band: torch.Tensor, noise_weight: torch.Tensor, shift: float
) -> torch.Tensor:
    """Minus the gradient of `tied_loss`. Like `vectors`, it is [BATCH, width]."""
    blocks = vectors.view(-1, BLOCK, vectors.shape[-1])
    pull = (shift - blocks @ blocks.mT).sigmoid_().mul_(band)
    moves = (pull @ blocks).view_as(vectors)

    groups = borrow(vectors)  # the words of a group are each other's noise
    push = (groups @ groups.mT).sub_(shift).sigmoid_().mul_(_noise_pair_weights(noise_weight))
    borrow(moves).sub_(push @ groups)
    return moves


def tied_loss(
    vectors: torch.Tensor, band: torch.Tensor, noise_weight: torch.Tensor, shift: float
) -> torch.Tensor:
    blocks, groups = vectors.view(-1, BLOCK, vectors.shape[-1]), borrow(vectors)
    real = softplus(shift - blocks @ blocks.mT) * band
    noise = softplus(groups @ groups.mT - shift) * _noise_pair_weights(noise_weight)
    return (real.sum() + noise.sum()) / 2  # each pair is there twice, as (i, j) and as (j, i)


def _noise_pair_weights(noise_weight: torch.Tensor) -> torch.Tensor:
    """From one weight for each word, unless they are a group's [NOISE, NOISE] pairs' already."""
    if noise_weight.dim() == 2:
        return noise_weight
    half = borrow(noise_weight).contiguous() / 2
    weights = half + half.mT
    weights.diagonal(dim1=1, dim2=2).zero_()  # no word is its own noise
    return weights
