"""Record what a CBOW class computes. Nothing here decides whether it is right."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from labcheck.compared.key import Call, call
from labcheck.failures import Failure, failure_of
from w2vlab.noise import noise_distribution
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.build import build, lab_conditions
from w2vlab.selfcheck.observations import WeightFault
from w2vlab.selfcheck.problem import Problem
from w2vlab.selfcheck.weights import Weights
from w2vlab.training import sgd_step

from ..shared.observations import ShortRun, Trained

RESULTS = ("loss", "embedding", "output")  # the last two are gradients


class _AsSkipGram(nn.Module):
    """A context of one repeated word acts as a center word, so `Weights` can find the matrices."""

    def __init__(self, cbow: nn.Module, problem: Problem) -> None:
        super().__init__()
        self.cbow, self.problem = cbow, problem

    def forward(self, centers: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        noise = targets[:, None] + 1 + torch.arange(self.problem.num_sampled)
        return self.cbow(centers[:, None].repeat(1, 4), targets, noise % len(self.problem.counts))


@dataclass
class CbowSeen:
    faults: list[WeightFault]
    cases: dict[str, Call] = field(default_factory=dict)  # some faults leave none to record


def record_cases(model_class: type, cases: dict[str, list[Any]]) -> CbowSeen | Failure:
    size, width = next(iter(cases.values()))[0]["shape"]
    problem = Problem(np.arange(size, 0.0, -1), width, num_sampled=3, batch_size=6, seed=0)
    with lab_conditions(model_class, problem):
        try:
            weights, model = _built(model_class, problem)
            seen = CbowSeen(sorted(weights.faults))
            if weights.inputs and "shared" not in weights.faults:
                run = partial(_loss_and_gradients, weights, model)
                seen.cases = {name: call(run, case, RESULTS) for name, case in cases.items()}
            return seen
        except (Exception, SystemExit) as error:
            return failure_of(error)


def record_training(
    model_class: type,
    short_run: ShortRun,
    seed: int,
    heartbeat: Callable[[], None] = lambda: None,
) -> Trained | Failure:
    """Train from weights that we set, so that the curve does not depend on initial values."""
    ids, recipe, problem = short_run.ids, short_run.recipe, short_run.problem(seed)
    with lab_conditions(model_class, problem):
        try:
            weights, model = _built(model_class, problem)
            if not weights.inputs:
                return Trained([])
            random = np.random.default_rng(seed)
            inputs, outputs = random.normal(0, 0.1, (2, problem.vocabulary_size, recipe.embed_size))
            weights.load(0.1 * inputs, outputs, 0 * problem.counts)
            model.zero_grad()
            losses = []
            for batch in _batches(ids, recipe, random):
                loss = model(*batch).mean()
                losses.append(loss.item())
                if not np.isfinite(losses[-1]):
                    return Trained([], diverged_at=len(losses))
                loss.backward()
                sgd_step(model.parameters(), recipe.learning_rate)
                heartbeat()
            return Trained(
                np.reshape(losses, (-1, recipe.report_every)).mean(1).tolist(),
                weights.inputs.read().round(5).tolist(),
            )
        except (Exception, SystemExit) as error:
            return failure_of(error)


def _built(model_class: type, problem: Problem) -> tuple[Weights, nn.Module]:
    if not (isinstance(model_class, type) and issubclass(model_class, nn.Module)):
        raise TypeError("CBOW must be a class, and a subclass of torch.nn.Module")
    model = build(model_class, problem)
    return Weights(_AsSkipGram(model, problem), problem), model


def _loss_and_gradients(
    weights: Weights,
    model: nn.Module,
    embedding: torch.Tensor,
    output: torch.Tensor,
    *words: torch.Tensor,
) -> tuple[Any, ...]:
    assert weights.inputs and weights.outputs
    weights.load(embedding.numpy(), output.numpy(), np.zeros(len(output)))
    for tensor in weights.tensors:
        tensor.grad = None
    loss = model(*words).mean()
    loss.backward()
    return loss, weights.inputs.gradient(), weights.outputs.gradient()


def _batches(
    ids: np.ndarray, recipe: Recipe, random: np.random.Generator
) -> Iterator[list[torch.Tensor]]:
    shape = (recipe.steps, recipe.batch_size)
    chances = noise_distribution(np.bincount(ids)).double().numpy()
    noise = random.choice(len(chances), (*shape, recipe.num_sampled), p=chances / chances.sum())
    places = random.integers(recipe.window, len(ids) - recipe.window, shape)
    offsets = [offset for offset in range(-recipe.window, recipe.window + 1) if offset]
    for place, noise_words in zip(places, noise, strict=True):
        batch = ids[place[:, None] + offsets], ids[place], noise_words
        yield [torch.tensor(words, dtype=torch.long) for words in batch]
