"""What a run in the assignment records about itself, so that a grader can train its start again."""

import weakref
import zlib
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.parameter import is_lazy

from w2vlab.corpus import Corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.digests import running_code, settings_read
from w2vlab.selfcheck.report_origin import corpus_checksum
from w2vlab.selfcheck.student import current_student, own_seed

OPENING_STEPS = 10  # a run keeps the loss of each of these
_trained: "weakref.WeakValueDictionary[int, nn.Module]" = weakref.WeakValueDictionary()


def run_origin(
    model: nn.Module, corpus: Corpus, recipe: Recipe, seed: int, optimizer: str, device: object
) -> dict[str, Any]:
    """Plain data, and empty in the lessons. `seed` is what `train` was given."""
    if (student := current_student()) is None:
        return {}
    fresh, _trained[id(model)] = id(model) not in _trained, model
    return {
        "student": student,
        "seed_argument": int(seed),
        "seed": int(own_seed(seed)),
        "code": running_code({type(layer) for layer in model.modules()}),
        "recipe": asdict(recipe),
        "optimizer": optimizer,
        "corpus_checksum": corpus_checksum(corpus),
        "device": str(device),
        "dice": sampler_checksum(),
        "fresh": fresh,
        "makeup": makeup(model),
        "resumed_at": [],
    }


def resumed_origin(first: dict[str, Any], now: dict[str, Any], step: int) -> dict[str, Any]:
    """The start is the first sitting's. The id and the code are as they are spelled now."""
    if not (first and now):
        return now and now | {"resumed_at": [step]}
    current = {key: now[key] for key in ("student", "seed_argument", "code", "recipe")}
    return first | current | {"resumed_at": sorted({*first["resumed_at"], step})}


def sampler_checksum() -> int:
    """Equal on two computers if their samplers turn one seed into the same numbers."""
    source, chances = torch.Generator().manual_seed(0), torch.ones(100, device="cpu")
    numpy_source = np.random.default_rng(0)
    draws: list[Any] = [
        torch.rand(20, generator=source, dtype=torch.float64, device="cpu"),
        torch.randint(100, (20,), generator=source, device="cpu"),
        torch.randperm(100, generator=source, device="cpu"),
        torch.multinomial(chances, 20, generator=source),
        torch.multinomial(chances, 20, replacement=True, generator=source),
        numpy_source.permutation(100),
        numpy_source.integers(1, 3, 100),
        numpy_source.choice(100, 20, replace=False, p=np.full(100, 0.01)),
    ]
    return zlib.crc32(repr([draw.tolist() for draw in draws]).encode())


def makeup(model: nn.Module) -> dict[str, list[float]]:
    """How the model was built: the sizes and numbers that it uses, and the scale of its weights."""
    values = settings_read({type(layer) for layer in model.modules()})
    for layer in model.modules():
        values += [*layer.parameters(recurse=False), *layer.buffers(recurse=False)]
        values += vars(layer).values()
    fixed, scales = list[float](), list[float]()
    for value in values:
        if isinstance(value, np.ndarray) and value.dtype.kind in "fi":
            value = torch.tensor(value.astype(float))
        if type(value) in (int, float):
            fixed.append(float(value))
        elif isinstance(value, torch.Tensor) and not (value.is_sparse or is_lazy(value)):
            rows = value.detach().flatten()[: 1 << 18].cpu().double()
            fixed.append(value.numel())
            (scales if value.requires_grad else fixed).append(rows.square().mean().sqrt().item())
    return {"fixed": _plain(fixed), "scales": _plain(scales)}


def _plain(numbers: list[float]) -> list[float]:
    """As they will be after a browser has saved them as JSON."""
    return [float(f"{number:.6g}") for number in np.nan_to_num(numbers[:100]).clip(-1e30, 1e30)]


def source_of(matrix: np.ndarray) -> str:
    """ "embedding" or "output" for that matrix of a model trained here, "other" for neither.

    It is "" where we cannot tell the models' matrices apart.
    """
    found = [_matrices(model, len(matrix)) for model in list(_trained.values())]
    for role in ("embedding", "output"):
        if any(role in tables and _points_alike(matrix, tables[role]) for tables in found):
            return role
    return "other" if found and all(found) else ""


def _matrices(model: nn.Module, words: int) -> dict[str, torch.Tensor]:
    """The embedding matrix is the one of which a pair uses only the center's row."""
    tables = [one for one in model.parameters() if one.ndim == 2 and words in one.shape]
    tables = [one for one in tables if one.requires_grad and min(one.shape) > 1]
    if len(tables) != 2:
        return {}
    with suppress(Exception), torch.random.fork_rng([]), torch.enable_grad():
        pair = torch.tensor([[1, 1], [2, 2]], device=tables[0].device)
        slopes = torch.autograd.grad(model(*pair), tables)
        by_word = [
            one if len(one) == words else one.T
            for one in (*tables, *(s.to_dense() for s in slopes))
        ]
        uses_target = [bool(slope[2].any()) for slope in by_word[2:]]
        if sum(uses_target) == 1:
            return {
                "output" if use else "embedding": t
                for use, t in zip(uses_target, by_word, strict=False)
            }
    return {}


def _points_alike(matrix: np.ndarray, table: torch.Tensor) -> bool:
    """Rows that were scaled to length 1 are still the same vectors."""
    ours, theirs = table.detach()[1:401].float().cpu(), torch.from_numpy(matrix[1:401])
    return ours.shape == theirs.shape and torch.cosine_similarity(ours, theirs).min().item() > 0.999
