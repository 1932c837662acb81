"""The self-check of the gradient by hand."""

from collections.abc import Callable
from typing import Any

from w2vlab import LabError

from .._checks import gathered, report, shipped_key
from .judge import AUTOGRAD, judge_gradients, used_autograd
from .probe import record


def check_gradients(function: Callable[..., Any]) -> None:
    """Print what is right and wrong with the function, and raise if anything is wrong."""
    key = shipped_key(__package__)
    seen = gathered(record(function, key["cases"]))["answer"]
    if used_autograd(seen):
        raise LabError(AUTOGRAD)
    report(judge_gradients(seen, key))
