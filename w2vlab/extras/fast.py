"""Skip-gram with negative sampling, a block of words at a time. Lesson 7 explains every step."""

import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import normalize
from tqdm import tqdm

from w2vlab import LabError
from w2vlab._support.boundaries import starts_of
from w2vlab._support.curves import Run
from w2vlab._support.devices import pick_device
from w2vlab.corpus import Corpus, load_corpus
from w2vlab.extras.fast_alike import adjacent_pmi, sum_over_adjacent
from w2vlab.extras.fast_blocks import (
    BATCH,
    BLOCK,
    CONTEXT_WEIGHT,
    NOISE,
    band_weights,
    block_batches,
    block_batches_on,
    blocks_with_documents,
    borrow,
    keep_chances,
    tied_directions,
    tied_loss,
    within_documents,
)
from w2vlab.vectors import WordVectors

__all__ = [
    "BATCH", "BLOCK", "CONTEXT_WEIGHT", "FAST", "NOISE", "TRAINED_PER_WORD", "FastRecipe",
    "band_weights", "block_batches", "borrow", "keep_chances",
    "load_for_fast", "recipe_for_effort", "tied_directions", "tied_loss", "train_fast", "whiten",
]  # fmt: skip

TRAINED_PER_WORD = 1.0  # words trained on for each word of the text


@dataclass(frozen=True)
class FastRecipe:
    embed_size: int = 128
    window: int = 15
    negatives: float = 5  # what the noise weighs, for each real pair
    subsample: float = 3e-5
    learning_rate: float = 0.28
    effort: float = 1.0  # multiplies the number of steps
    decay: float = 0.07  # for a text of ten million words
    likeness: float = 0.7  # what the adjacent words weigh in the end, beside the trained vectors


FAST = FastRecipe()


def recipe_for_effort(effort: float) -> FastRecipe:
    """The settings that make good use of `effort` times the default work (steps times width)."""
    if not 0 < effort < math.inf:
        raise LabError(f"The effort must be a number above 0, such as 0.5 or 10, not {effort:g}.")
    wider = 2 if effort >= 4 else 1
    longer = max(1, effort)
    # A longer run can afford more of the frequent words, and does better with smaller steps.
    # It repeats the text, so it needs more decay, and it gains less from the adjacent words.
    return FastRecipe(
        embed_size=FAST.embed_size * wider,
        subsample=FAST.subsample * longer**0.125,
        learning_rate=FAST.learning_rate * longer**-0.35,
        effort=effort / wider,
        decay=FAST.decay * longer**0.3,
        likeness=FAST.likeness * longer**-0.3,
    )


def load_for_fast(
    source: str | Path | None = None, fallback: bool = True, **options: Any
) -> Corpus:
    """Up to 50,000 words that occur five times or more; in a very short text, every word.

    `options` are those of `load_corpus`.
    """
    options.setdefault("vocabulary_size", 50_000)
    corpus = load_corpus(source, fallback=fallback, **options)
    frequent = 1 + int((corpus.counts[1:] >= 5).sum())
    return corpus if frequent < 200 or "min_count" in options else corpus.with_fewer_words(frequent)


def whiten(matrix: torch.Tensor, strength: float) -> torch.Tensor:
    """Centre the rows, and shrink the directions in which they vary most. Row 0 is UNK.

    At `strength` 0 this only centres. At 1, the frequent words vary equally in all directions.
    """
    matrix = matrix - matrix[1:].mean(0)
    frequent = matrix[1:10_001]
    variances, directions = torch.linalg.eigh(frequent.T @ frequent)
    # With fewer words than dimensions, some variances are 0.
    scales = (variances / variances.mean().clamp(min=1e-30)).clamp(min=1e-4) ** (-strength / 2)
    return matrix @ (directions * scales @ directions.T)


def with_likeness(matrix: torch.Tensor, corpus: Corpus, weight: float) -> torch.Tensor:
    """A wide window finds related words. Two steps through adjacent words lead to similar ones.

    It changes `matrix` in place, to save memory.
    """
    pmi, alike = adjacent_pmi(corpus), normalize(matrix, out=matrix)
    for _ in range(2):
        alike = sum_over_adjacent(pmi, alike)
        alike = whiten(normalize(alike, out=alike), 1)
        normalize(alike, out=alike)
    # In a short text, most words have too few adjacent ones to go by.
    matrix.add_(alike, alpha=weight * min(1, len(corpus.ids) / 5_000_000))
    return matrix.sub_(matrix[1:].mean(0))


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
    if not all(0 < value < math.inf for value in vars(recipe).values()):
        raise LabError(f"Every setting must be a number above 0: {recipe}")
    device, size, width = device or pick_device(), len(corpus.words), recipe.embed_size
    # A short text cannot spare its rarer words, can afford more passes, and is soon learned by
    # heart unless the vectors are kept short.
    length = len(corpus.ids)
    keep = keep_chances(corpus.counts, max(recipe.subsample, 30 / length))
    budget = max(TRAINED_PER_WORD * length, min(2_000_000, 10 * length))
    steps = max(40, round(recipe.effort * budget / BATCH))
    decay = min(0.4, recipe.decay * (length / 10_000_000) ** -0.5)

    precision = _quickest_precision(device)
    # Borrowed noise words follow the subsampled counts, which are flat enough without a power.
    noise = (1 - torch.eye(NOISE)) * CONTEXT_WEIGHT * recipe.negatives / (NOISE - 1)
    noise = noise.to(device, precision)
    band = whole_band = band_weights(recipe.window).to(device, precision)
    shift = math.log(recipe.negatives) + 1.5

    table = torch.empty(size, width)
    table.normal_(0, 0.17 / width**0.5, generator=torch.Generator().manual_seed(seed))
    table, squares = table.to(device), torch.full((size,), float(width), device=device)

    run, recent = Run(corpus.name), []
    bar = tqdm(range(1, steps + 1), f"{corpus.name} on {device}", unit="step", file=sys.stdout,
               mininterval=0.5, disable=not progress)  # fmt: skip
    batches = blocks_with_documents(corpus.ids, keep, seed)
    if table.is_cuda and starts_of(corpus.ids) is None:
        batches = (words[None] for words in block_batches_on(table.device, corpus.ids, keep, seed))
    for step, batch in zip(bar, batches, strict=False):
        words, *documents = batch.to(device)
        if documents:  # a word with fewer real pairs gets less noise too
            band = within_documents(whole_band, documents[0])
            noise = band.sum(2).flatten() * recipe.negatives / (NOISE - 1)
        vectors = table.index_select(0, words).to(precision)
        moves = tied_directions(vectors, band, noise, shift)
        moves = moves.sub_(vectors, alpha=decay).float()
        # Row-wise Adagrad: a word that has moved much already takes smaller steps.
        squares.index_add_(0, words, torch.linalg.vector_norm(moves, dim=1).square_())
        rate = recipe.learning_rate * width**0.5 * (1 - step / (steps + 1))
        moves *= squares.index_select(0, words).rsqrt_().mul_(rate)[:, None]
        table.index_add_(0, words, moves)

        reporting = step * 40 // steps > len(run.steps)
        if reporting or step % 64 == 0:  # the loss is only for the curve, so we sample it
            loss = tied_loss(vectors.float(), band, noise, shift)
            recent.append(loss / (BATCH * CONTEXT_WEIGHT / 2))
        if reporting:
            run.steps.append(step)
            run.losses.append(torch.stack(recent).double().mean().item())
            recent.clear()
            if not np.isfinite(run.losses[-1]):
                raise LabError(f"The loss is NaN or infinite at step {step}. Lower learning_rate.")

    # The wider the table, the more of its weak directions are noise that whitening would lift.
    table = whiten(table.cpu(), 0.3 * min(1, 128 / width))
    return WordVectors(with_likeness(table, corpus, recipe.likeness), corpus), run


def _quickest_precision(device: str | torch.device) -> torch.dtype:
    """16-bit products on a processor that has instructions for them. On others they are slower."""
    # Older PyTorch cannot say what the processor has.
    capabilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    native = capabilities.get("avx512_bf16") and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if native and torch.device(device).type == "cpu" else torch.float32
