"""What the handout gives every answer, and what is taken from a notebook."""

import ast
from collections.abc import Iterable
from typing import Any

from autograder.core.job import Job, Program
from autograder.notebook.picking import Wanted
from autograder.notebook.statements import Statement
from w2vlab.selfcheck.spellings import setting_named

CLASS_NAME = "Word2Vec"
# For notebooks whose first cells were deleted.
HANDOUT_IMPORTS = """
import math, random, numpy as np, torch, torch.nn.functional as F, w2vlab
from torch import nn
from w2vlab.noise import draw_noise, noise_distribution
"""
_IN_EVERY_JOB = ("shared.conditions", "shared.observations", "shared.checks")
_HANDOUT_NAMES = "math random np torch F nn w2vlab draw_noise noise_distribution"
_OTHER_TASKS = {"CBOW", "Faulty", "Mended"}


def _is_setting(name: str, binder: Statement | None) -> bool:
    value = getattr(binder.node, "value", None) if binder else None
    # `count = 0` is the student's own, not the lecture's list of word counts.
    return bool(setting_named(name)) and not (name == "count" and isinstance(value, ast.Constant))


def _is_model_like(node: ast.AST) -> bool:
    """A class of another name whose forward takes two inputs, as the stub's does."""
    return (
        isinstance(node, ast.ClassDef)
        and node.name not in _OTHER_TASKS
        and any(
            isinstance(child, ast.FunctionDef)
            and child.name in ("forward", "call")
            and len(child.args.args) - len(child.args.defaults) == 3
            for child in node.body
        )
    )


MODEL = Wanted(
    CLASS_NAME,
    "model",
    provided=frozenset(_HANDOUT_NAMES.split()),
    is_setting=_is_setting,
    looks_alike=_is_model_like,
)


def wanted(name: str, cell_id: str, noun: str, also_provided: Iterable[str] = ()) -> Wanted:
    """Another answer. It has the handout's imports and settings, as the main class has."""
    return Wanted(name, cell_id, noun, MODEL.provided.union(also_provided), _is_setting)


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
