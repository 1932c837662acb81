"""Record what a class computes. Nothing here decides whether it is right."""

import linecache
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from labcheck.failures import Failure, failure_of, own_line
from w2vlab.selfcheck.build import build, lab_conditions, students_code
from w2vlab.selfcheck.observations import Matrix, ModelSeen, SizeSeen, TrialSeen
from w2vlab.selfcheck.problem import DRAW_CALLS, Problem, Trial, small_problem
from w2vlab.selfcheck.tracing import observe_trace
from w2vlab.selfcheck.weights import Weights

_MAX_DRAW_ENTRIES = 200_000


def observe_model(
    model_class: type, seed: int, heartbeat: Callable[[], None] = lambda: None
) -> ModelSeen | Failure:
    problem, seen = small_problem(seed), ModelSeen([])
    with lab_conditions(model_class, problem), without_padding() as padded:
        try:
            weights = find_weights(model_class, problem)
            if weights.outputs and "shared" not in weights.faults:
                seen.draws = _observe_draws(weights, problem, heartbeat)
                seen.trials = observe_trials(weights, problem)
                seen.trace = observe_trace(weights, problem)
            seen.faults = sorted(weights.faults)
            seen.has_padding = any(index < problem.vocabulary_size for index in padded)
            if weights.bias and np.ptp(start := weights.start[weights.bias]) > 1:
                seen.bias_follows_noise = bool(
                    np.corrcoef(start, np.log(problem.noise_dist))[0, 1] < -0.99
                )
        except (Exception, SystemExit) as error:
            return failure_and_whose(error)
    return seen


def observe_size(model_class: type, problem: Problem) -> SizeSeen | Failure:
    with lab_conditions(model_class, problem), without_padding():
        try:
            weights = find_weights(model_class, problem)
            if weights.faults or not (weights.inputs and weights.outputs and weights.bias):
                return SizeSeen(sorted(weights.faults))
            trial = problem.edge_trial
            weights.load(trial.inputs, trial.outputs, trial.bias)
            loss, scores = weights.run(trial), _score_gradient(weights, trial)
            words = np.union1d(np.flatnonzero(scores.any(0)), trial.targets)
            roles = (weights.inputs, weights.outputs, weights.bias)
            inputs, outputs, bias = (_typical(weights.start[table]) for table in roles)
            seen = TrialSeen(
                loss,
                scores[:, words].tolist(),
                weights.inputs.gradient()[trial.distinct_centers].tolist(),
                weights.bias.gradient()[words].tolist(),
            )
            return SizeSeen([], (inputs, outputs, bias), words.tolist(), seen)
        except (Exception, SystemExit) as error:
            return failure_and_whose(error)


@contextmanager
def without_padding() -> Iterator[set[int]]:
    """padding_idx hides a word from every check. It is noted, and then costs only its own."""
    look_up, padded = torch.embedding, set[int]()

    def unpadded(weight: Any, indices: Any, padding_idx: int = -1, *more: Any, **named: Any) -> Any:
        if padding_idx >= 0:
            padded.add(padding_idx)
        return look_up(weight, indices, -1, *more, **named)

    with patch.object(torch, "embedding", unpadded):
        yield padded


def _typical(values: np.ndarray) -> float:
    """A bias far below 0 is a good start, so only its spread and its excess count."""
    if values.ndim == 1:
        return float(values.std() + max(values.mean(), 0))
    return float(np.sqrt(np.mean(values**2)))


def find_weights(model_class: type, problem: Problem) -> Weights:
    model = build(model_class, problem)
    if any(map(torch.nn.parameter.is_lazy, model.parameters())):
        trial = problem.trial(0)
        with students_code():
            model(torch.tensor(trial.centers), torch.tensor(trial.targets))
    weights = Weights(model, problem)
    if weights.is_cut_wrongly(problem):
        return Weights(build(model_class, problem), problem, bias_first=True)
    return weights


def failure_and_whose(error: BaseException) -> Failure:
    """For a probe that runs all of the student's code under `students_code`."""
    failure = failure_of(error)
    is_ours = not hasattr(error, "from_student")
    return replace(failure, error=failure.error + _shapes_at(error), ours=is_ours)


def _shapes_at(error: BaseException) -> str:
    """A wrong shape is often made on one line, and raises on a later one."""
    line, shapes = own_line(error), dict[str, str]()
    for frame, number in traceback.walk_tb(error.__traceback__):
        if line and linecache.getline(frame.f_code.co_filename, number).strip().startswith(line):
            for name in re.findall(r"(?<![.\w])\w+(?!\w| = )", line):
                if isinstance(value := frame.f_locals.get(name), torch.Tensor):
                    shapes[name] = f"{name} has the shape {list(value.shape)}"
    return f". There, {' and '.join(shapes.values())}" if shapes else ""


def observe_trials(weights: Weights, problem: Problem) -> dict[str, TrialSeen]:
    assert weights.inputs and weights.outputs
    seen = {}
    for name, trial in problem.trials().items():
        weights.load(trial.inputs, trial.outputs, trial.bias)
        try:
            loss = weights.run(trial)
        except (RuntimeError, ValueError, ArithmeticError, AssertionError):
            if name.startswith("plain"):
                raise
            loss = float("nan")  # raising at huge scores is one more way to overflow
        inputs = weights.inputs.gradient()
        seen[name] = TrialSeen(
            loss,
            _score_gradient(weights, trial).tolist(),
            inputs[trial.distinct_centers].tolist(),
            weights.bias.gradient().tolist() if weights.bias else None,
            float(np.abs(np.delete(inputs, trial.distinct_centers, 0)).max()),
        )
    return seen


def _score_gradient(weights: Weights, trial: Trial) -> np.ndarray:
    """d loss / d score, for each distinct center (rows) and each word (columns).

    The output matrix's gradient is this, transposed, times the centers' vectors. Those are
    independent, so it can be solved for. It shows the noise words, however they were drawn.
    """
    assert weights.outputs
    return (weights.outputs.gradient() @ trial.inverse_of_centers).T


def _observe_draws(weights: Weights, problem: Problem, heartbeat: Callable[[], None]) -> Matrix:
    """Many calls with one batch."""
    assert weights.outputs
    trial, calls = problem.rare_target_trial(), []
    weights.load(trial.inputs, trial.outputs, trial.bias)
    for _ in range(DRAW_CALLS):
        weights.run(trial)
        calls.append((weights.outputs.gradient() @ trial.inverse_of_centers).T)
        heartbeat()
    every_center = np.nan_to_num(calls)
    gradients = every_center[:, [0, -1]]
    # Rounding mixes only one word's own gradients, so a tiny one still shows that it was drawn.
    drawn = np.abs(gradients) > 1e-4 * np.abs(every_center).max(1, keepdims=True)
    enough = 1 + np.searchsorted(drawn.sum((1, 2)).cumsum(), _MAX_DRAW_ENTRIES, "right")
    places = np.nonzero(drawn[:enough])
    return np.stack([*places, gradients[places]], 1).tolist()
