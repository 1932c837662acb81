"""What the sandbox is asked to run. This file goes into it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Program:
    """A student's statements, which end with `name` defined."""

    name: str = ""
    statements: list[str] = field(default_factory=list)
    # Globals that the probe sets, in place of the notebook's values.
    settings: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # the student's own modules
    cell: int = 0
    blank: bool = False
    as_written: bool = False  # the whole notebook, to be run once and with its own sizes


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
