"""What the job that trains a run's start again is given, and what it records."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from w2vlab.recipes import Recipe


@dataclass(frozen=True)
class Start:
    build_seed: int
    seed_argument: int
    steps: int
    used: bool = False  # the model has been called once, which moves any generator of its own


@dataclass(frozen=True)
class SavedRun:
    """How the student's run was set up."""

    ids: np.ndarray
    counts: np.ndarray
    recipe: Recipe
    student: str | None
    optimizer: Any  # as it was saved; `train` refuses one that it does not know


@dataclass
class Restarted:
    opening: list[float]
    first_point: float
    makeup: dict[str, list[float]]
    sampler: int  # a checksum of what this computer's torch draws
