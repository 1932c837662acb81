"""The self-check of the gradient by hand."""

from collections.abc import Callable
from typing import Any

from w2vlab import LabError

from ..shared.checks import Key, report, shipped_key
from .judge import AUTOGRAD, judge_gradients, used_autograd
from .record import record_calls


def check_gradients(function: Callable[..., Any]) -> None:
    """Print what is right and wrong with the function, and raise if anything is wrong."""
    key = Key.read(shipped_key(__package__))
    seen = record_calls(function, key.cases)
    if used_autograd(seen):
        raise LabError(AUTOGRAD.text)
    report(judge_gradients(seen, key))
