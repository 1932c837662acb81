"""Record what a gradient function returns. Nothing here decides whether it is right."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any

import torch

from w2vlab.selfcheck.failures import failure_of

from ..shared.checks import Computed, Numbers

GRADIENTS = ("d_embedding", "d_output", "d_bias")
# Every way into autograd ends in one of these built-in functions: backwards, or forwards.
_AUTOGRAD = {"run_backward", "_make_dual"}


@dataclass
class Call(Computed):
    autograd: bool = False
    calls: int = 0  # of built-in functions


def record_calls(
    function: Callable[..., Any],
    cases: dict[str, dict[str, Any]],
    heartbeat: Callable[[], None] = lambda: None,
) -> dict[str, Call]:
    seen = {}
    for name, arguments in cases.items():
        seen[name] = _call(function, [torch.tensor(values) for values in arguments.values()])
        heartbeat()
    return seen


def _call(function: Callable[..., Any], arguments: list[torch.Tensor]) -> Call:
    seen = Call({})

    def watch(frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call":
            seen.calls += 1
            seen.autograd |= getattr(called, "__name__", "") in _AUTOGRAD

    profiler = sys.getprofile()
    try:
        sys.setprofile(watch)
        try:
            results = function(*arguments)
        finally:
            sys.setprofile(profiler)
        if not isinstance(results, tuple | list) or len(results) != len(GRADIENTS):
            raise TypeError(f"it must end with `return {', '.join(GRADIENTS)}`")
        for name, result in zip(GRADIENTS, results, strict=True):
            if result is not None:
                seen.numbers[name] = Numbers.of(result)
    except (Exception, SystemExit) as error:
        seen.failure = failure_of(error)
    return seen
