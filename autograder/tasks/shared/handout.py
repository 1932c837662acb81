"""What the handout gives every answer, and what is taken from a notebook."""

from collections.abc import Iterable
from typing import Any

from autograder.core.job import Job
from w2vlab.selfcheck.model_class import MODEL
from w2vlab.selfcheck.notebook.picking import Wanted
from w2vlab.selfcheck.notebook.program import Program

# For notebooks whose first cells were deleted.
HANDOUT_IMPORTS = """
import math, random, numpy as np, torch, torch.nn.functional as F, w2vlab
from torch import nn
from w2vlab.noise import draw_noise, noise_distribution
"""
_IN_EVERY_JOB = ("shared.conditions", "shared.observations", "shared.checks")


def wanted(name: str, cell_id: str, noun: str, also_provided: Iterable[str] = ()) -> Wanted:
    """Another answer. It has the handout's imports and settings, as the main class has."""
    return Wanted(name, cell_id, noun, MODEL.provided.union(also_provided), MODEL.is_setting)


def job_for(program: Program, probe: str, inputs: Any, seed: int, *modules: str) -> Job:
    """`probe` and `modules` are named from the folder `tasks`."""
    probe, *needed = (f"autograder.tasks.{name}" for name in (probe, *_IN_EVERY_JOB, *modules))
    environment = {"W2VLAB_CORPUS": "sample"}  # a notebook that runs in order downloads nothing
    return Job(probe, program, inputs, seed, HANDOUT_IMPORTS, tuple(needed), environment)


def defined_in(solution: str, name: str) -> Any:
    """Run one of our own answers."""
    names: dict[str, Any] = {"__name__": "reference"}
    exec(HANDOUT_IMPORTS + solution, names)
    return names[name]
