"""Let code that was written for a GPU run on the CPU."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode

_GPUS = ("cuda", "mps", "xpu")
_MAY_ASK = re.compile(r"(?i)cuda|\bmps\b|[gx]pu|pin_memory|accelerator|(\.to\(|device ?[=(] ?)\d")
# torch asks these itself, and must be told the truth.
_TRUTHFUL = re.compile(r"_|is_|device_count|current_accelerator|init$")
_ANSWERS = {
    "get_device_name": "cpu",
    "get_device_capability": (0, 0),
    "mem_get_info": (1 << 30, 1 << 30),
    "get_rng_state": torch.zeros(0, dtype=torch.uint8),
}


def gpu_on_cpu_for(code: Iterable[str]) -> AbstractContextManager[None]:
    """Looking at every torch call takes time, so it is done only if this code may ask for a GPU."""
    return gpu_on_cpu() if any(map(_MAY_ASK.search, code)) else nullcontext()


@contextmanager
def gpu_on_cpu() -> Iterator[None]:
    """Whatever asks for a GPU gets the CPU."""
    make_generator, set_default = torch.Generator, torch.set_default_device
    set_type = torch.set_default_tensor_type

    class Generator(make_generator):  # type: ignore[valid-type, misc]
        def __new__(cls, device: Any = None) -> Any:
            return make_generator()

    stand_ins = [
        (torch, "Generator", Generator),
        (torch, "set_default_device", lambda device: set_default(None)),
        (torch, "set_default_tensor_type", lambda kind: set_type(_on_cpu(kind))),
        *_stand_ins(),
    ]
    with ExitStack() as patches:
        for owner, name, stand_in in stand_ins:
            patches.enter_context(patch.object(owner, name, stand_in))
        with _OnCpu():
            yield


@functools.cache
def _stand_ins() -> list[tuple[Any, str, Any]]:
    """One for every public function and class of torch's modules for GPUs."""
    cuda, found = torch.cuda, []
    for module in (
        cuda,
        cuda.memory,
        cuda.random,
        cuda.nvtx,
        cuda.profiler,
        torch.mps,
        torch.accelerator,
    ):
        for name, real in vars(module).items():
            is_own = getattr(real, "__module__", "").startswith(("torch.cuda", module.__name__))
            is_error = isinstance(real, type) and issubclass(real, BaseException)
            if name.endswith("Tensor") and hasattr(torch, name):
                found.append((module, name, getattr(torch, name)))
            elif name == "is_bf16_supported":
                found.append((module, name, lambda *_, **__: False))
            elif callable(real) and is_own and not (is_error or _TRUTHFUL.match(name)):
                answer = functools.partial(_answer, name)
                found.append((module, name, _Nothing if inspect.isclass(real) else answer))
    return found


def _answer(name: str, *_: Any, **__: Any) -> Any:
    return _ANSWERS.get(name, _Nothing())


class _Nothing(int):
    """Any other answer of a GPU: the number 0, a block that does nothing, and all of its own attributes."""

    def __new__(cls, *_: Any, **__: Any) -> "_Nothing":
        return super().__new__(cls)

    def __getattr__(self, name: str) -> "_Nothing":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **_: Any) -> Any:
        is_decorator = len(arguments) == 1 and inspect.isfunction(arguments[0])
        return arguments[0] if is_decorator else self

    def __getitem__(self, _: Any) -> "_Nothing":
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __enter__(self) -> "_Nothing":
        return self

    def __exit__(self, *_: Any) -> None:
        pass


class _OnCpu(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), dict(kwargs or {})
        if name in (*_GPUS, "pin_memory", "record_stream"):
            return args[0]
        if name in ("to", "_parse_to"):
            place = 1 if name == "to" else 0
            if len(args) > place and is_gpu(args[place]):
                args = (*args[:place], "cpu", *args[place + 1 :])
        if name == "type":
            args, kwargs = tuple(map(_on_cpu, args)), {k: _on_cpu(v) for k, v in kwargs.items()}
        if is_gpu(kwargs.get("device")):
            kwargs["device"] = "cpu"
        kwargs.pop("pin_memory", None)
        return func(*args, **kwargs)


def _on_cpu(kind: Any) -> Any:
    """For the name of a type, such as "torch.cuda.LongTensor"."""
    return kind.replace(".cuda.", ".") if isinstance(kind, str) else kind


def is_gpu(device: object) -> bool:
    if isinstance(device, str | torch.device):
        return str(device).startswith(_GPUS)
    return type(device) in (int, _Nothing)
