"""Record what a CBOW class computes. Nothing here decides whether it is right."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import nn

from w2vlab.noise import noise_distribution
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.build import build, lab_conditions
from w2vlab.selfcheck.probe import describe_error
from w2vlab.selfcheck.problem import Problem
from w2vlab.selfcheck.weights import Weights
from w2vlab.training import sgd_step

from .._checks import Seen

ARGUMENTS = ("context_words", "target_words", "noise_words")


class _AsSkipGram(nn.Module):
    """A context of one repeated word acts as a center word, so `Weights` can find the matrices."""

    def __init__(self, cbow: nn.Module, problem: Problem) -> None:
        super().__init__()
        self.cbow, self.problem = cbow, problem

    def forward(self, centers: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        noise = targets[:, None] + 1 + torch.arange(self.problem.num_sampled)
        return self.cbow(centers[:, None].repeat(1, 4), targets, noise % len(self.problem.counts))


def record(
    model_class: type, inputs: Seen, ids: np.ndarray, heartbeat: Callable[[], None] = lambda: None
) -> Iterator[Seen]:
    yield {"answer": record_cases(model_class, inputs["cases"])}
    recipe = Recipe(**inputs["recipe"])
    yield {"training": record_training(model_class, ids, recipe, inputs["seed"], heartbeat)}


def record_cases(model_class: type, cases: Seen) -> Seen:
    size, width = np.shape(next(iter(cases.values()))["embedding"])
    problem = Problem(np.arange(size, 0.0, -1), width, num_sampled=3, batch_size=6, seed=0)
    with lab_conditions(model_class, problem):
        try:
            weights, model = _built(model_class, problem)
            seen: Seen = {"faults": sorted(weights.faults)}
            if weights.inputs and "shared" not in weights.faults:
                seen["cases"] = {name: _run(weights, model, case) for name, case in cases.items()}
            return seen
        except (Exception, SystemExit) as error:
            return describe_error(error)


def record_training(
    model_class: type,
    ids: np.ndarray,
    recipe: Recipe,
    seed: int,
    heartbeat: Callable[[], None] = lambda: None,
) -> Seen:
    """Train from weights that we set, so that the curve does not depend on initial values."""
    counts = np.bincount(ids).astype(float)
    problem = Problem(counts, recipe.embed_size, recipe.num_sampled, recipe.batch_size, seed)
    with lab_conditions(model_class, problem):
        try:
            weights, model = _built(model_class, problem)
            if not weights.inputs:
                return {}
            random = np.random.default_rng(seed)
            inputs, outputs = random.normal(0, 0.1, (2, len(counts), recipe.embed_size))
            weights.load(0.1 * inputs, outputs, 0 * counts)
            model.zero_grad()
            losses = []
            for batch in _batches(ids, recipe, random):
                loss = model(*batch).mean()
                losses.append(loss.item())
                if not np.isfinite(losses[-1]):
                    return {"diverged_at": len(losses)}
                loss.backward()
                sgd_step(model.parameters(), recipe.learning_rate)
                heartbeat()
            return {
                "losses": np.reshape(losses, (-1, recipe.report_every)).mean(1).tolist(),
                "embedding": weights.inputs.read().round(5).tolist(),
            }
        except (Exception, SystemExit) as error:
            return describe_error(error)


def _built(model_class: type, problem: Problem) -> tuple[Weights, nn.Module]:
    if not (isinstance(model_class, type) and issubclass(model_class, nn.Module)):
        raise TypeError("CBOW must be a class, and a subclass of torch.nn.Module")
    model = build(model_class, problem)
    return Weights(_AsSkipGram(model, problem), problem), model


def _run(weights: Weights, model: nn.Module, case: Seen) -> Seen:
    assert weights.inputs and weights.outputs
    weights.load(
        np.array(case["embedding"]), np.array(case["output"]), np.zeros(len(case["output"]))
    )
    for tensor in weights.tensors:
        tensor.grad = None
    try:
        loss = model(*(torch.tensor(case[name]) for name in ARGUMENTS)).mean()
        loss.backward()
    except Exception as error:
        return describe_error(error)
    return {
        "loss": loss.item(),
        "embedding": weights.inputs.gradient().tolist(),
        "output": weights.outputs.gradient().tolist(),
    }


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
