"""The self-check of the gradient by hand. The grader judges in the same way."""

from collections.abc import Callable
from typing import Any

from labcheck import LabError
from labcheck.checks import Check, Finding, report
from labcheck.compared.judge import judge_calls
from labcheck.compared.key import Key

from ..shared.checks import shipped_key
from .record import Watched, record_calls

AUTOGRAD = Finding(
    "autograd",
    "Your function runs autograd. This task is the gradient by hand, so take out .backward(), "
    "torch.autograd and torch.func. To compare with autograd, use another cell.",
)
_UNKNOWN = (
    "Go back to step 2 for this gradient. Which scores does this row take part in, and what "
    "multiplies it in each of them?"
)
_SHAPE = "A gradient has the shape of its weights: one row for every word, and 0 for unused words."


def check_gradients(function: Callable[..., Any]) -> None:
    """Print what is right and wrong with the function, and raise if anything is wrong."""
    key = Key.read(shipped_key(__package__))
    seen = record_calls(function, key.inputs)
    if seen.used_autograd:
        raise LabError(AUTOGRAD.text)
    report(judge_gradients(seen, key))


def judge_gradients(seen: Watched, key: Key) -> list[Check]:
    return judge_calls(seen.calls, key, _UNKNOWN, _SHAPE)
