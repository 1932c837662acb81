"""What the handout gives every answer, and what is taken from a notebook."""

import pkgutil
from collections.abc import Iterable
from typing import Any

from autograder.core.job import Job, Runtime
from labcheck.notebook.picking import Wanted
from labcheck.notebook.program import Program
from w2vlab import selfcheck
from w2vlab.selfcheck.model_class import HANDOUT_IMPORTS, MODEL

_CHECKS = [one.name for one in pkgutil.iter_modules(selfcheck.__path__, "w2vlab.selfcheck.")]
RUNTIME = Runtime(("w2vlab",), ("torch", "numpy.ma", *_CHECKS), "w2vgrade.shared.conditions")
_IN_EVERY_JOB = ("w2vgrade.shared.observations", "w2vgrade.shared.checks")


def wanted(name: str, cell_id: str, noun: str, also_provided: Iterable[str] = ()) -> Wanted:
    """Another answer. It has the handout's imports and settings, as the main class has."""
    return Wanted(name, cell_id, noun, MODEL.provided.union(also_provided), MODEL.is_setting)


def lab_job(probe: str, program: Program, inputs: Any, seed: int, *modules: str) -> Job:
    environment = {"W2VLAB_CORPUS": "sample"}  # a notebook that runs in order downloads nothing
    needed = (*_IN_EVERY_JOB, *modules)
    return Job(probe, program, inputs, seed, HANDOUT_IMPORTS, needed, environment, runtime=RUNTIME)


def job_for(program: Program, probe: str, inputs: Any, seed: int, *modules: str) -> Job:
    """`probe` and `modules` are named from this package's own folder."""
    probe, *needed = (f"w2vgrade.{name}" for name in (probe, *modules))
    return lab_job(probe, program, inputs, seed, *needed)


def defined_in(solution: str, name: str) -> Any:
    """Run one of our own answers."""
    names: dict[str, Any] = {"__name__": "reference"}
    exec(HANDOUT_IMPORTS + solution, names)
    return names[name]
