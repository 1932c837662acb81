"""Skip-gram with negative sampling, a block of words at a time. Lesson 7 explains every step."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import softplus
from tqdm import tqdm

from w2vlab import LabError
from w2vlab.corpus import Corpus, load_corpus
from w2vlab.training import Run, pick_device
from w2vlab.vectors import WordVectors

BLOCK = 16  # words in a row that are scored against each other
NOISE = 32  # noise words for each word, borrowed from other blocks of the batch
BATCH = 2_048  # words in one step: few enough to stay in the processor's cache
CONTEXT_WEIGHT = 6  # what a word's real pairs weigh together, as in a random window of 5
TRAINED_PER_WORD = 1.3  # words trained on for each word of the text: about 3.5 subsampled passes
_SPAN, _SPANS_IN_POOL = 2_048, 512


@dataclass(frozen=True)
class FastRecipe:
    embed_size: int = 128
    window: int = 10
    negatives: float = 8  # what the noise weighs, for each real pair
    subsample: float = 3e-5
    learning_rate: float = 0.3
    effort: float = 1.0  # multiplies the number of steps


FAST = FastRecipe()


def load_for_fast(source: str | Path | None = None, fallback: bool = True) -> Corpus:
    """Up to 50,000 words that occur five times or more; in a very short text, every word."""
    corpus = load_corpus(source, 50_000, min_count=5, fallback=fallback)
    return corpus if len(corpus.words) >= 200 else load_corpus(source, 50_000, fallback=fallback)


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
    random = np.random.default_rng(seed)

    def spans() -> Iterator[np.ndarray]:
        while True:
            for start in random.permutation(np.arange(0, len(ids), _SPAN)):
                yield ids[start : start + _SPAN]

    stream, words = spans(), ids[:0]
    while True:
        pool = np.concatenate([next(stream) for _ in range(_SPANS_IN_POOL)])
        words = np.append(words, pool[random.random(len(pool), np.float32) < keep[pool]])
        whole, words = np.split(words, [len(words) // BATCH * BATCH])
        blocks = whole.reshape(-1, BLOCK)
        yield from torch.from_numpy(blocks[random.permutation(len(blocks))]).long().view(-1, BATCH)


def borrow(rows: torch.Tensor) -> torch.Tensor:
    """Regroup a batch's rows, without copying, into groups of NOISE words from different blocks."""
    return rows.view(NOISE, BATCH // NOISE, -1).transpose(0, 1)


def block_directions(
    vectors: torch.Tensor, band: torch.Tensor, noise_weight: torch.Tensor, out: torch.Tensor
) -> None:
    """Write minus the loss's gradient to `out`. Both are [input or output, BATCH, width]."""
    width = vectors.shape[-1]
    inputs, outputs = vectors.view(2, -1, BLOCK, width)
    to_inputs, to_outputs = out.view(2, -1, BLOCK, width)
    pull = (inputs @ outputs.mT).neg_().sigmoid_().mul_(band)
    torch.bmm(pull, outputs, out=to_inputs)
    torch.bmm(pull.mT, inputs, out=to_outputs)

    inputs, noise = inputs.view(-1, NOISE, width), borrow(outputs)
    push = torch.bmm(inputs, noise.mT).sigmoid_().mul_(borrow(noise_weight).mT)
    to_inputs.view_as(inputs).baddbmm_(push, noise, alpha=-1)
    borrow(to_outputs).sub_(push.mT @ inputs)


def block_loss(
    vectors: torch.Tensor, band: torch.Tensor, noise_weight: torch.Tensor
) -> torch.Tensor:
    inputs, outputs = vectors.view(2, -1, BLOCK, vectors.shape[-1])
    noise_scores = inputs.view(-1, NOISE, vectors.shape[-1]) @ borrow(outputs).mT
    real = (softplus(-inputs @ outputs.mT) * band).sum()
    return real + (softplus(noise_scores) * borrow(noise_weight).mT).sum()


@torch.no_grad()
def train_fast(
    corpus: Corpus,
    recipe: FastRecipe = FAST,
    *,
    seed: int = 0,
    device: str | torch.device | None = None,
    progress: bool = True,
) -> tuple[WordVectors, Run]:
    """Centred word vectors, and the curve of the loss for each real pair."""
    if not all(value > 0 for value in vars(recipe).values()):
        raise LabError(f"Every setting must be above 0: {recipe}")
    device, size, width = device or pick_device(), len(corpus.words), recipe.embed_size
    # A short text cannot spare its rarer words, and can afford more passes.
    keep = keep_chances(corpus.counts, max(recipe.subsample, 30 / len(corpus.ids)))
    budget = max(TRAINED_PER_WORD * len(corpus.ids), min(2_000_000, 10 * len(corpus.ids)))
    steps = max(40, round(recipe.effort * budget / BATCH))

    # Borrowed noise words follow the subsampled counts. Weights turn that into their 3/4 power.
    kept = corpus.counts * keep
    weights = np.maximum(kept, 1) ** -0.25
    weights *= CONTEXT_WEIGHT * recipe.negatives / NOISE / np.average(weights, weights=kept)
    noise_weights = torch.tensor(weights, dtype=torch.float32, device=device)
    band = band_weights(recipe.window).to(device)

    table = torch.zeros(2 * size, width)  # input vectors, then output vectors
    table[:size].normal_(0, 0.17 / width**0.5, generator=torch.Generator().manual_seed(seed))
    table, squares = table.to(device), torch.full((2 * size,), float(width), device=device)
    vectors, moves = torch.empty(2, 2 * BATCH, width, device=device)  # reused: new memory is slow

    run, recent = Run(corpus.name), []
    bar = tqdm(range(1, steps + 1), f"{corpus.name} on {device}", unit="step", file=sys.stdout,
               mininterval=0.5, disable=not progress)  # fmt: skip
    for step, words in zip(bar, block_batches(corpus.ids, keep, seed), strict=False):
        words = words.to(device)
        rows, noise_weight = torch.cat([words, words + size]), noise_weights.index_select(0, words)
        torch.index_select(table, 0, rows, out=vectors)
        block_directions(vectors, band, noise_weight, out=moves)
        # Row-wise Adagrad: a word that has moved much already takes smaller steps.
        squares.index_add_(0, rows, torch.linalg.vector_norm(moves, dim=1).square_())
        rate = recipe.learning_rate * width**0.5 * (1 - step / (steps + 1))
        moves *= squares.index_select(0, rows).rsqrt_().mul_(rate)[:, None]
        table.index_add_(0, rows, moves)

        reporting = step * 40 // steps > len(run.steps)
        if reporting or step % 32 == 0:  # the loss is only for the curve, so we sample it
            recent.append(block_loss(vectors, band, noise_weight).item() / BATCH / CONTEXT_WEIGHT)
        if reporting:
            run.steps.append(step)
            run.losses.append(float(np.mean(recent)))
            recent.clear()
            if not np.isfinite(run.losses[-1]):
                raise LabError(f"The loss is NaN or infinite at step {step}. Lower learning_rate.")

    matrix = table[:size] + table[size:]
    return WordVectors(matrix - matrix[1:].mean(0), corpus), run
