"""The batches, and what the right loss and each known mistake give for them. Staff only."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from labcheck.compared.key import Key
from labcheck.compared.question import Mistake, Question
from w2vgrade.cbow.judge import LARGE, PLAIN
from w2vgrade.cbow.record import RESULTS
from w2vgrade.shared.checks import TOLERANCE

_Step = Callable[[torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class _Loss:
    """With its defaults, CBOW with negative sampling."""

    key: str = ""
    advice: str = ""
    credit: float = 0.4
    context: _Step = lambda vectors: vectors.mean(1)
    noise_words: _Step = lambda words: words
    target: _Step = lambda scores: F.softplus(-scores)
    noise: _Step = lambda scores: F.softplus(scores).sum(1)
    each_example: Callable[[torch.Tensor, int], torch.Tensor] = lambda losses, k: losses
    over_batch: _Step = torch.mean

    def results(self, *arguments: torch.Tensor) -> tuple[torch.Tensor, ...]:
        embedding, output = (matrix.requires_grad_() for matrix in arguments[:2])
        contexts, targets, noise = arguments[2:]
        scores = self.context(embedding[contexts]) @ output.T
        real, fake = scores.gather(1, targets[:, None]), scores.gather(1, self.noise_words(noise))
        losses = self.target(real[:, 0]) + self.noise(fake)
        loss = self.over_batch(self.each_example(losses, noise.shape[1]))
        return loss, *torch.autograd.grad(loss, [embedding, output])


_OWN_NOISE = "Each example has its own row of noise words, and is scored against that row only."
_MISTAKES = [
    _Loss(
        "context_summed",
        "The context's vectors are summed. Take their mean.",
        context=lambda v: v.sum(1),
    ),
    _Loss(
        "divided_by_four",
        "A context need not have four words. Do not divide by 4.",
        context=lambda v: v.sum(1) / 4,
    ),
    _Loss(
        "first_word_only",
        "Only the first context word is used.",
        credit=0.2,
        context=lambda v: v[:, 0],
    ),
    _Loss(
        "sum_over_batch", "The loss is summed over the batch. Take the mean.", over_batch=torch.sum
    ),
    _Loss(
        "signs_reversed",
        "The loss is minus the log-probability, so it is positive.",
        over_batch=lambda x: -x.mean(),
    ),
    _Loss(
        "noise_averaged",
        "The noise terms are averaged. Sum them.",
        noise=lambda s: F.softplus(s).mean(1),
    ),
    _Loss(
        "all_averaged",
        "The target's term and the noise terms are averaged together, as the library's losses do "
        'by default. Use reduction="none", sum each example\'s terms, and then take the mean.',
        each_example=lambda losses, k: losses / (k + 1),
    ),
    _Loss(
        "noise_input", "Noise words need sigmoid(-score).", noise=lambda s: F.softplus(-s).sum(1)
    ),
    _Loss(
        "noise_sign", "The noise term has the wrong sign.", noise=lambda s: -F.softplus(s).sum(1)
    ),
    _Loss(
        "target_input", "The target needs sigmoid(score), with no minus inside.", target=F.softplus
    ),
    _Loss(
        "noise_summed_first",
        "The noise scores are added up before the sigmoid. Each needs its own.",
        noise=lambda s: F.softplus(s.sum(1)),
    ),
    _Loss("first_noise_row", _OWN_NOISE, noise_words=lambda words: words[:1].expand_as(words)),
    _Loss(
        "all_noise_rows",
        _OWN_NOISE,
        noise_words=lambda words: words.flatten().repeat(len(words), 1),
    ),
    _Loss(
        "no_noise_part",
        "The noise words' term is missing.",
        credit=0.2,
        noise=lambda s: 0 * s.sum(1),
    ),
    _Loss("no_target_part", "The target's term is missing.", credit=0.2, target=lambda s: 0 * s),
]


def make_key(seed: int, size: int, width: int) -> Key:
    return Question(
        _Loss().results,
        lambda random: _inputs(random, size, width),
        tolerance=TOLERANCE.relative,
        near_zero=TOLERANCE.near_zero,
        mistakes=[Mistake(one.results, one.advice, one.credit, one.key) for one in _MISTAKES],
        results=RESULTS,
        harder={"large scores": dict.fromkeys(LARGE, "")},
    ).key(seed)


def _inputs(random: np.random.Generator, size: int, width: int) -> dict[str, Any]:
    shapes = [(6, 4, 3), (3, 2, 8), (6, 4, 3), (6, 4, 3)]  # batch, context words, noise words
    cases = {
        name: _case(random, size, width, *shape)
        for name, shape in zip(PLAIN + LARGE, shapes, strict=True)
    }
    for name, score in zip(LARGE, (200.0, -200.0), strict=True):
        embedding, output, *_ = cases[name]
        embedding[:, 0], output[:, 0] = 1.0, score
    return cases


def _case(
    random: np.random.Generator, size: int, width: int, batch: int, m: int, k: int
) -> tuple[torch.Tensor, ...]:
    """Has what shortcuts get wrong: UNK, repeated words, and a target among its own noise."""
    contexts, noise = random.integers(size, size=(batch, m)), random.integers(size, size=(batch, k))
    targets = random.integers(size, size=batch)
    contexts[0, 0] = targets[1] = noise[2, 0] = 0
    contexts[1, -1], noise[0, -1], noise[1, 0] = contexts[1, 0], noise[0, 0], targets[1]
    embedding, output = random.normal(0, 1.2 / width**0.25, (2, size, width)).round(2)
    return tuple(map(torch.tensor, (embedding, output, contexts, targets, noise)))
