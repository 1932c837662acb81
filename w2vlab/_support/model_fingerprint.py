"""Tell whether a checkpoint is this very model's, so that old weights never hide a new mistake.

It reads bytecode and live values, so it holds for one Python only. What a notebook saves for the
grader uses `selfcheck/digests.py`.
"""

import dataclasses
import dis
import functools
import hashlib
import inspect
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import torch
from torch import nn

_TORCH_STATE = {*vars(nn.Module())} - {"_parameters", "_buffers", "_modules"}


def code_fingerprint(model: nn.Module) -> str:
    """Changes with the model's code and with every value that the code reads, but its weights."""
    return hashlib.sha256(repr(list(_Walk().facts(model))).encode()).hexdigest()


class _Walk:
    """Follows the student's own code to all that it uses. A library's things are only named."""

    def __init__(self) -> None:
        # Each value is held, so that its id is not used again.
        self.seen: dict[int, tuple[int, object]] = {}

    def facts(self, value: Any) -> Iterator[object]:
        if value is None or isinstance(value, str | bytes | int | float | np.generic | torch.dtype):
            yield value
        elif isinstance(value, nn.Parameter):
            yield tuple(value.shape), value.dtype, value.requires_grad
        elif isinstance(value, torch.Tensor | np.ndarray):
            yield tuple(value.shape), _summary(value)
        elif isinstance(value, set | frozenset):  # a set's order changes between runs
            yield sorted(repr(list(self.facts(one))) for one in value)
        elif id(value) in self.seen:
            yield "again", self.seen[id(value)][0]
        else:
            if not isinstance(value, tuple | CodeType):  # Python shares equal ones as it likes
                self.seen[id(value)] = len(self.seen), value
            yield "("
            for part in _parts(value):
                yield from self.facts(part)
            yield ")"


def _parts(value: Any) -> Iterable[object]:
    if isinstance(value, tuple | list):
        return value
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, property):
        return [value.fget]
    if inspect.ismethod(value):
        return value.__func__, value.__self__
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_consts
    if isinstance(value, ModuleType):
        return [value.__name__]
    if wrapped := getattr(value, "__dict__", {}).get("__wrapped__"):  # a decorator's work
        own = isinstance(value, FunctionType) and _is_own(value.__globals__.get("__name__"))
        return [wrapped, *_function_parts(value)] if own else [wrapped]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, type) or inspect.isroutine(value):
        if not _is_own(getattr(value, "__module__", None)):
            return [getattr(value, "__name__", None)]
        return _class_parts(value) if isinstance(value, type) else _function_parts(value)
    return type(value), _state(value)


def _function_parts(function: Any) -> Iterator[object]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
    steps = list(_instructions(function.__code__))
    names = {step.argval for step in steps if isinstance(step.argval, str)}
    loaded = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    used = [function.__globals__.get(name) for name in dict.fromkeys(loaded)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            used.append(cell.cell_contents)
    for value in used:
        own = isinstance(value, ModuleType) and _is_own(value.__name__)
        yield [vars(value).get(name) for name in sorted(names)] if own else value


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _instructions(inner)


def _class_parts(cls: type) -> Iterator[object]:
    yield cls.__bases__
    for name, member in vars(cls).items():
        if not name.startswith("__") or (inspect.isfunction(member) and "annotate" not in name):
            yield name, member


def _state(thing: object) -> object:
    state = getattr(thing, "__dict__", {})
    if isinstance(thing, nn.Module):
        return {name: value for name, value in state.items() if name not in _TORCH_STATE}
    if dataclasses.is_dataclass(thing):
        return [getattr(thing, field.name, None) for field in dataclasses.fields(thing)]
    module = type(thing).__module__
    if _is_own(module) or module.startswith(("types", "argparse", "torch.distributions")):
        return state
    plain = module.partition(".")[0] in sys.stdlib_module_names  # a slice or a Fraction, say
    return re.sub("0x[0-9a-fA-F]+", "", repr(thing)) if plain else None


def _is_own(module: str | None) -> bool:
    top = (module or "builtins").partition(".")[0]
    installed = "-packages" in str(getattr(sys.modules.get(top), "__file__", ""))
    return top == "__main__" or not (installed or top in {"w2vlab", *sys.stdlib_module_names})


def _summary(values: torch.Tensor | np.ndarray) -> object:
    if isinstance(values, np.ndarray):
        if values.dtype.kind != "f":
            return zlib.crc32(repr(values).encode() if values.dtype == object else values.tobytes())
        values = torch.tensor(values.copy())
    # Rounded, since another processor's logarithm may differ in its last digit.
    flat = values.detach().cpu().to_dense().flatten().double()
    return f"{flat.square().sum():.4g} {flat @ torch.arange(len(flat)).double():.4g}"


def format_1_fingerprint(model: nn.Module) -> str:
    """What a checkpoint without `model_now` holds. It is blind to globals and default arguments."""
    facts: list[object] = [(name, tuple(p.shape)) for name, p in model.named_parameters()]
    facts += [f"{buffer.cpu().double().square().sum():.3g}" for buffer in model.buffers()]
    seen = set()

    def add(code: CodeType, namespace: dict[str, Any]) -> None:
        if code in seen:
            return
        seen.add(code)
        facts.append((code.co_code, code.co_names))
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                add(constant, namespace)
            elif not isinstance(constant, frozenset):  # a set's order changes between runs
                facts.append(constant)
        for helper in map(namespace.get, code.co_names):
            if inspect.isfunction(helper) and helper.__globals__ is namespace:
                add(helper.__code__, namespace)

    for layer in model.modules():
        facts += [size for size in vars(layer).values() if type(size) in (int, float)]
        for owner in (layer, *type(layer).__mro__):
            if not owner.__module__.startswith("torch."):
                for method in filter(inspect.isfunction, vars(owner).values()):
                    add(method.__code__, method.__globals__)
    return hashlib.sha256(repr(facts).encode()).hexdigest()
