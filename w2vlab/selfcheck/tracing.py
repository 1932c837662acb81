"""Follow each pair's score through `forward`, whatever its variables are called.

The same batch is run with two sets of center vectors, with none, and with other biases. The
differences split each number that the class computes into a dot product, a bias and a constant.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from w2vlab.selfcheck.observations import Logit, TraceSeen
from w2vlab.selfcheck.problem import Problem
from w2vlab.selfcheck.weights import Weights
from w2vlab.training import seed_everything

_LARGEST, _MOST = 1_000, 3_000  # numbers in a tensor that is kept, and tensors
_ROUNDING = 2e-5
_EXPONENTIALS = {"exp", "logaddexp", "logsumexp"}


class _Recorder(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.numbers, self.uses_exp = list[np.ndarray](), False

    def __torch_function__(
        self, function: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        is_plain = isinstance(result, torch.Tensor) and result.layout == torch.strided
        if is_plain and 0 < result.numel() <= _LARGEST and len(self.numbers) < _MOST:
            self.uses_exp |= result.requires_grad and function.__name__ in _EXPONENTIALS
            if result.requires_grad:
                self.numbers.append(result.detach().double().numpy().flatten())
        return result


@np.errstate(all="ignore")
def observe_trace(weights: Weights, problem: Problem) -> TraceSeen | None:
    """None if the runs cannot be compared, as when a class has a random generator of its own."""
    assert weights.outputs
    trial, runs = problem.traced_trial(), []
    own, others = trial.inputs, trial.inputs[:, ::-1].copy()
    for inputs, times in (
        (own, 1),
        (others, 1),
        (0 * own, 2),
        (0 * own, 1),
        (0 * own, 0),
        (own, 1),
    ):
        weights.load(inputs, trial.outputs, times * trial.bias)
        seed_everything(problem.seed)
        try:
            with _Recorder() as recorder:
                weights.run(trial)
        except (RuntimeError, ValueError, ArithmeticError, AssertionError):
            return None
        runs.append(recorder.numbers)
    sizes = [len(one) for one in runs[0]]
    if not 1 < len(sizes) < _MOST or any(list(map(len, run)) != sizes for run in runs):
        return None
    *numbers, again = map(np.concatenate, runs)
    if not np.allclose(numbers[0], again, equal_nan=True):
        return None

    slopes = np.nan_to_num(weights.outputs.gradient() @ trial.inverse_of_centers).T
    # Two dot products, as one complex number, tell every pair of a center and a word apart.
    dots = (own + 1j * others)[trial.centers] @ trial.outputs.T
    logits = _last_logits(dots, np.repeat(range(len(sizes)), sizes), *numbers)
    per_pair = [one.tolist() for one in runs[0] if len(one) == problem.batch_size]
    return TraceSeen(logits, slopes.tolist(), per_pair[-20:], recorder.uses_exp)


def _last_logits(dots: np.ndarray, tensors: np.ndarray, *runs: np.ndarray) -> list[Logit]:
    """For each pair, the last number that holds its dot product, or minus that."""
    first, second, doubled, with_bias, constant = runs
    signed = np.stack([dots, -dots])
    order = np.argsort(signed.real, axis=None)
    known, bias = signed.flat[order], with_bias - constant
    found = first - with_bias + 1j * (second - with_bias)
    is_linear = np.abs(doubled - with_bias - bias) < _ROUNDING
    starts, ends = np.searchsorted(known.real, [found.real - _ROUNDING, found.real + _ROUNDING])
    logits, times = {}, Counter[tuple[int, int, int]]()
    for place in np.flatnonzero(is_linear & (ends > starts)):
        for near in range(starts[place], ends[place]):
            if abs(known[near] - found[place]) < _ROUNDING:
                side, row, word = map(int, np.unravel_index(order[near], signed.shape))
                times[key := (tensors[place], row, word)] += 1
                rest = (float((1 - 2 * side) * part[place]) for part in (bias, constant))
                logits[row, word] = Logit(row, word, times[key], *rest)
    return list(logits.values())
