"""Save and load tensors safely: loading a file never runs code from it."""

import hashlib
import inspect
import pickle
from pathlib import Path
from types import CodeType
from typing import Any

import torch
from torch import nn

from w2vlab import LabError
from w2vlab._support.files import replacing

FORMAT_VERSION = 1


def save_checkpoint(path: str | Path, **contents: Any) -> None:
    """Save tensors, numbers, strings, and lists or dicts of them."""
    with replacing(Path(path)) as scratch, scratch.open("wb") as file:
        torch.save({"format_version": FORMAT_VERSION, **contents}, file)


def load_checkpoint(path: str | Path) -> dict[str, Any]:
    """What `save_checkpoint` saved, on the CPU."""
    if not Path(path).is_file():
        raise LabError(f"There is no checkpoint at {path}.")
    try:
        contents = torch.load(path, map_location="cpu", weights_only=True)
        version = contents.pop("format_version")
    except (pickle.UnpicklingError, OSError, EOFError, RuntimeError, LookupError, TypeError,
            AttributeError, ValueError):  # fmt: skip
        raise LabError(
            f"{path} is damaged or is not a w2vlab checkpoint. Rename or delete it to start again."
        ) from None
    if version != FORMAT_VERSION:
        raise LabError(f"{path} has format {version}, which needs a newer w2vlab.")
    return contents


def code_fingerprint(model: nn.Module) -> str:
    """Changes when the model's code or sizes do, so old weights never hide a new mistake."""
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
