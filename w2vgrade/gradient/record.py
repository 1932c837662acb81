"""Call a gradient function, and watch for autograd meanwhile. Nothing here gives a mark."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from labcheck.compared.key import Call, call

GRADIENTS = ("d_embedding", "d_output", "d_bias")
# Every way into autograd ends in one of these built-in functions: backwards, or forwards.
_AUTOGRAD = {"run_backward", "_make_dual"}


@dataclass
class Watched:
    calls: dict[str, Call] = field(default_factory=dict)
    built_ins: list[int] = field(default_factory=list)  # how many each input's call made
    used_autograd: bool = False


def record_calls(
    function: Callable[..., Any],
    inputs: dict[str, list[Any]],
    heartbeat: Callable[[], None] = lambda: None,
) -> Watched:
    seen, profiler = Watched(), sys.getprofile()

    def watch(frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call":
            seen.built_ins[-1] += 1
            seen.used_autograd |= getattr(called, "__name__", "") in _AUTOGRAD

    def watched(*arguments: Any) -> Any:
        seen.built_ins.append(0)
        sys.setprofile(watch)
        try:
            return function(*arguments)
        finally:
            sys.setprofile(profiler)

    for name, arguments in inputs.items():
        seen.calls[name] = call(watched, arguments, GRADIENTS)
        heartbeat()
    return seen
