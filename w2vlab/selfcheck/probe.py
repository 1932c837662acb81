"""Record what a class computes. Nothing here decides whether it is right."""

import traceback
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from w2vlab.selfcheck.build import build, lab_conditions
from w2vlab.selfcheck.problem import DRAW_CALLS, Problem, Trial, small_problem
from w2vlab.selfcheck.weights import Weights

Observations = dict[str, Any]  # numbers, strings and lists only
_MAX_DRAW_ENTRIES = 200_000


def observe_model(
    model_class: type, seed: int, heartbeat: Callable[[], None] = lambda: None
) -> Observations:
    problem, seen = small_problem(seed), Observations()
    with lab_conditions(model_class, problem):
        try:
            weights = find_weights(model_class, problem)
            if weights.outputs and "shared" not in weights.faults:
                seen["draws"] = _observe_draws(weights, problem, heartbeat)
                seen["trials"] = observe_trials(weights, problem)
            seen["faults"] = sorted(weights.faults)
        except (Exception, SystemExit) as error:
            return describe_error(error)
    return seen


def find_weights(model_class: type, problem: Problem) -> Weights:
    model = build(model_class, problem)
    if any(map(torch.nn.parameter.is_lazy, model.parameters())):
        trial = problem.trial(0)
        model(torch.tensor(trial.centers), torch.tensor(trial.targets))
    return Weights(model, problem)


def describe_error(error: BaseException) -> Observations:
    """The error, and the student's own line that led to it."""
    own_lines = [
        frame.line
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.line and ("ipy" in frame.filename or frame.filename.startswith("<cell"))
    ]
    where = f" (at `{own_lines[-1][:200]}`)" if own_lines else ""
    return {
        "error": f"{type(error).__name__}: {str(error)[:400]}{where}",
        "unanswered": isinstance(error, NotImplementedError),
    }


def observe_trials(weights: Weights, problem: Problem) -> Observations:
    assert weights.inputs and weights.outputs
    seen = Observations()
    for name, trial in problem.trials().items():
        weights.load(trial.inputs, trial.outputs, trial.bias)
        try:
            loss = weights.run(trial)
        except (RuntimeError, ValueError, ArithmeticError, AssertionError):
            if name.startswith("plain"):
                raise
            loss = float("nan")  # raising at huge scores is one more way to overflow
        inputs = weights.inputs.gradient()
        seen[name] = {
            "loss": loss,
            "scores": _score_gradient(weights, trial).tolist(),
            "inputs": inputs[trial.distinct_centers].tolist(),
            "other_inputs": float(np.abs(np.delete(inputs, trial.distinct_centers, 0)).max()),
            "bias": weights.bias.gradient().tolist() if weights.bias else None,
        }
    return seen


def _score_gradient(weights: Weights, trial: Trial) -> np.ndarray:
    """d loss / d score, for each distinct center (rows) and each word (columns).

    The output matrix's gradient is this, transposed, times the centers' vectors. Those are
    independent, so it can be solved for. It shows the noise words, however they were drawn.
    """
    assert weights.outputs
    return (weights.outputs.gradient() @ trial.inverse_of_centers).T


def _observe_draws(weights: Weights, problem: Problem, heartbeat: Callable[[], None]) -> list[Any]:
    """Rows of [call, center's row, word, gradient], over many calls with one batch."""
    trial, entries = problem.rare_target_trial(), list[Any]()
    weights.load(trial.inputs, trial.outputs, trial.bias)
    for call in range(DRAW_CALLS):
        weights.run(trial)
        gradient = np.nan_to_num(_score_gradient(weights, trial))[[0, -1]]
        rows, words = np.nonzero(np.abs(gradient) > 1e-4 * np.abs(gradient).max())
        entries += np.stack([0 * rows + call, rows, words, gradient[rows, words]], 1).tolist()
        heartbeat()
        if len(entries) > _MAX_DRAW_ENTRIES:
            break
    return entries
