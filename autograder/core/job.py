"""What the sandbox is asked to run. This file goes into it."""

from dataclasses import dataclass, field
from typing import Any

from labcheck.notebook.program import Program


@dataclass(frozen=True)
class Runtime:
    """What a lab adds to the sandbox. None of it may hold an answer."""

    packages: tuple[str, ...] = ()  # those that its students get, besides labcheck
    preload: tuple[str, ...] = ()  # slow modules, to import once for all jobs
    module: str = ""  # has the context manager `conditions(job)`, and `pinned(job)`


@dataclass(frozen=True)
class Job:
    """`probe` names a module with `observe(script)`. It runs beside the student's code, so neither
    it nor `inputs` may hold an answer.
    """

    probe: str
    program: Program
    inputs: Any = None  # the probe's own record
    seed: int = 0
    prelude: str = ""  # runs first, as the handout's first cells do
    modules: tuple[str, ...] = ()  # the grader's other modules that the probe or `inputs` needs
    environment: dict[str, str] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)  # the instructor's files, by their paths
    runtime: Runtime = Runtime()
