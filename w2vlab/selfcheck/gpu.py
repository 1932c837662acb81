"""Let code that was written for a GPU run on the CPU."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_GPUS = ("cuda", "mps", "xpu")
_TYPES = ["Float", "Double", "Half", "Long", "Int", "Bool", "Byte"]
_MAY_ASK = re.compile(r"(?i)cuda|\bmps\b|[gx]pu|pin_memory|accelerator|(\.to\(|device ?[=(] ?)\d")


def gpu_on_cpu_for(code: Iterable[str]) -> AbstractContextManager[None]:
    """Looking at every torch call takes time, so it is done only if this code may ask for a GPU."""
    return gpu_on_cpu() if any(map(_MAY_ASK.search, code)) else nullcontext()


@contextmanager
def gpu_on_cpu() -> Iterator[None]:
    """Whatever asks for a GPU gets the CPU."""
    make_generator, set_default = torch.Generator, torch.set_default_device

    class Generator(make_generator):  # type: ignore[valid-type, misc]
        def __new__(cls, device: Any = None) -> Any:
            return make_generator()

    def nothing(*_: Any, **__: Any) -> None:
        pass

    idle = ["synchronize", "set_device", "empty_cache", "reset_peak_memory_stats", "manual_seed"]
    zero = ["current_device", "memory_allocated", "max_memory_allocated", "memory_reserved"]
    stand_ins = [
        (torch, "Generator", Generator),
        (torch, "set_default_device", lambda device: set_default(None)),
        (torch.cuda, "get_device_name", lambda *_, **__: "cpu"),
        *((gpu, name, nothing) for gpu in (torch.cuda, torch.mps) for name in idle),
        *((torch.cuda, name, lambda *_, **__: 0) for name in zero),
        *((torch.cuda, f"{kind}Tensor", getattr(torch, f"{kind}Tensor")) for kind in _TYPES),
    ]
    real = [(owner, name, getattr(owner, name, None)) for owner, name, _ in stand_ins]
    try:
        for owner, name, stand_in in stand_ins:
            setattr(owner, name, stand_in)
        with _OnCpu():
            yield
    finally:
        for owner, name, old in real:
            setattr(owner, name, old)


class _OnCpu(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), dict(kwargs or {})
        if name in (*_GPUS, "pin_memory"):
            return args[0]
        if name in ("to", "_parse_to"):
            place = 1 if name == "to" else 0
            if len(args) > place and is_gpu(args[place]):
                args = (*args[:place], "cpu", *args[place + 1 :])
        if is_gpu(kwargs.get("device")):
            kwargs["device"] = "cpu"
        kwargs.pop("pin_memory", None)
        return func(*args, **kwargs)


def is_gpu(device: object) -> bool:
    if isinstance(device, str | torch.device):
        return str(device).startswith(_GPUS)
    return type(device) is int
