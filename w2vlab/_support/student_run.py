"""What a run in the assignment records about itself: whose it is, and which code it trained."""

import weakref
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import nn

from w2vlab.selfcheck.digests import running_code
from w2vlab.selfcheck.student import current_student, own_seed

OPENING_STEPS = 10  # a run keeps the loss of each of these
_trained: "weakref.WeakValueDictionary[int, nn.Module]" = weakref.WeakValueDictionary()


def run_origin(model: nn.Module, seed: int) -> dict[str, Any]:
    """Plain data, and empty in the lessons. `seed` is what `train` was given."""
    if (student := current_student()) is None:
        return {}
    _trained[id(model)] = model
    return {
        "student": student,
        "seed_argument": int(seed),
        "seed": int(own_seed(seed)),
        "code": running_code({type(layer) for layer in model.modules()}),
    }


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
