"""Find a tensor that would stay on the CPU when the model moves to a GPU. No GPU is needed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from typing import Any
from unittest.mock import patch

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from labcheck.checks import Finding
from labcheck.failures import own_line
from w2vlab.selfcheck import advice
from w2vlab.selfcheck.build import build, lab_conditions, notebook_values
from w2vlab.selfcheck.gpu import gpu_on_cpu, is_gpu
from w2vlab.selfcheck.problem import small_problem
from w2vlab.selfcheck.spellings import setting_named


class _Place(Enum):
    CPU = 0
    EITHER = 1  # made out of our sight, or sent to whatever device the notebook chose
    GPU = 2


class _LeftBehind(BaseException):
    """Its one argument is the attribute that the tensor came from, or ""."""


_MAY_MIX = {
    "copy_",
    "view_as",
    "expand_as",
    "reshape_as",
    "__set__",
    "_has_compatible_shallow_copy_type",
}
_MOVES = {"to", "_parse_to", "type_as", "cpu", "cuda"}
_INDEXING = {"__getitem__", "__setitem__", "index_put_", "index_put"}


def placement_faults(model_class: type, seed: int) -> list[Finding]:
    problem, pretence = small_problem(seed), _Pretence()
    trial, wrap = problem.trial(0), torch.from_numpy
    with (
        lab_conditions(model_class, problem),
        gpu_on_cpu(),
        patch.object(torch.cuda, "is_available", lambda: True),
        patch.object(torch, "from_numpy", lambda array: pretence.put(wrap(array), _Place.CPU)),
        suppress(Exception),  # the class has already run, so any other error is the pretence's
    ):
        for name, value in notebook_values(model_class):
            if isinstance(value, torch.Tensor) and setting_named(name):
                pretence.put(value, _Place.CPU)
        try:
            with pretence:
                model = build(model_class, problem, move=False).to("cuda")
                pretence.learn(model)
                model(torch.tensor(trial.centers).cuda(), torch.tensor(trial.targets).cuda())
        except _LeftBehind as error:
            return [advice.left_on_cpu(error.args[0], own_line(error))]
    moved = (thing for thing, place, _ in pretence.known.values() if place is _Place.GPU)
    return [advice.FLOAT64] * any(getattr(one, "dtype", None) == torch.float64 for one in moved)


class _Pretence(TorchFunctionMode):
    """Everything runs on the CPU, while this keeps track of where each tensor would be."""

    def __init__(self) -> None:
        super().__init__()
        self.known: dict[int, tuple[Any, _Place, str]] = {}  # holding a thing keeps its id its own

    def put(self, thing: Any, place: _Place, attribute: str = "") -> Any:
        self.known[id(thing)] = thing, place, attribute
        return thing

    def place(self, thing: Any) -> _Place:
        if id(thing) in self.known:
            return self.known[id(thing)][1]
        return _Place.GPU if is_gpu(thing) else _Place.EITHER

    def learn(self, model: nn.Module) -> None:
        for module in model.modules():
            for name, value in vars(module).items():
                if isinstance(value, torch.Tensor):
                    self.put(value, self.place(value), name)
        for tensor in (*model.parameters(), *model.buffers()):
            self.put(tensor, _Place.GPU)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        result, inputs = func(*args, **kwargs), list(_tensors([args, list(kwargs.values())]))
        if name == "__get__" and args:
            place = self.place(args[0])
            if func.__self__ in (torch.Tensor.is_cuda, torch.Tensor.is_cpu):  # type: ignore[attr-defined]
                return (place is _Place.GPU) == (func.__self__ is torch.Tensor.is_cuda)  # type: ignore[attr-defined]
            if isinstance(result, torch.device):
                return self.put(torch.device("cuda:0") if place is _Place.GPU else result, place)
        if (asked := self._asked_for(name, args, kwargs)) is not None:
            if isinstance(result, torch.Tensor):
                same = any(result is tensor for tensor in inputs)
                return self.put(result.view_as(result) if same else result, asked)
            for part in result if isinstance(result, tuple) else ():
                if isinstance(part, torch.device):
                    self.put(part, asked)
            return result
        place = max(map(self.place, inputs), key=lambda one: one.value, default=_Place.CPU)
        behind = [tensor for tensor in inputs if tensor.ndim and self.place(tensor) is _Place.CPU]
        names = [self.known[id(tensor)][2] for tensor in behind if id(tensor) in self.known]
        attribute = next(filter(None, names), "")
        if name in _MAY_MIX or (name in _INDEXING and self.place(args[0]) is not _Place.CPU):
            place = self.place(args[0])
        elif place is _Place.GPU and (behind or name in ("numpy", "__array__")):
            raise _LeftBehind(attribute)
        for tensor in _tensors(result):
            if id(tensor) not in self.known:
                self.put(tensor, place, attribute)
        return result

    def _asked_for(self, name: str, args: Any, kwargs: dict[str, Any]) -> _Place | None:
        if name in ("cpu", "cuda"):
            return _Place.CPU if name == "cpu" else _Place.GPU
        place = 0 if name == "_parse_to" else 1  # the others get the tensor first
        given = args[place : place + 1] if name in _MOVES else []
        for wanted in (kwargs.get("device"), *given):
            if isinstance(wanted, str | int | torch.device | torch.Tensor):
                return self.place(wanted)
        return self.place(args[0]) if name.startswith("new_") else None


def _tensors(thing: Any) -> Iterator[torch.Tensor]:
    if isinstance(thing, torch.Tensor):
        yield thing
    elif isinstance(thing, list | tuple):
        for item in thing:
            yield from _tensors(item)
