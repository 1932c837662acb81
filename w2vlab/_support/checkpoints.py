"""Save and load tensors safely: loading a file never runs code from it."""

import pickle
from pathlib import Path
from typing import Any

import torch

from labcheck.files import replacing
from w2vlab import LabError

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
