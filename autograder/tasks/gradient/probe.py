"""Record what a gradient function returns. Nothing here decides whether it is right."""

import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import torch

from w2vlab.selfcheck.probe import describe_error

from .._checks import Seen, plain

GRADIENTS = ("d_embedding", "d_output", "d_bias")
# Every way into autograd ends in one of these built-in functions: backwards, or forwards.
_AUTOGRAD = {"run_backward", "_make_dual"}


def record(
    function: Callable[..., Any],
    cases: Seen,
    ids: object = None,
    heartbeat: Callable[[], None] = lambda: None,
) -> Iterator[Seen]:
    seen = {}
    for name, arguments in cases.items():
        seen[name] = _call(function, [torch.tensor(values) for values in arguments.values()])
        heartbeat()
    yield {"answer": seen}


def _call(function: Callable[..., Any], arguments: list[torch.Tensor]) -> Seen:
    seen: Seen = {"autograd": False, "calls": 0}

    def watch(frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call":
            seen["calls"] += 1
            seen["autograd"] |= getattr(called, "__name__", "") in _AUTOGRAD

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
            seen[name] = None if result is None else plain(result)
    except (Exception, SystemExit) as error:
        seen |= describe_error(error)
    return seen
