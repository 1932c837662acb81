"""What a mark rests on, besides the upload and the TAs' decisions."""

from dataclasses import dataclass
from typing import Any

from autograder.core.calendar import Calendar


@dataclass(frozen=True)
class Rules:
    """The settings that rows, tables and pages need."""

    name: str
    points: dict[str, float]
    rubric: dict[str, str]
    calendar: Calendar
    term: str = ""
    group_size: int = 1


@dataclass(frozen=True)
class Rulebook:
    """A grading folder's own copy of the course."""

    rules: Rules
    assignment: str  # the solved notebook, with its questions and marking guides
    settings: dict[str, Any]  # course.toml, without the extensions
    references: Any = None  # what the tasks mark against
    tests: str = ""  # the fingerprint of the tasks, their references and our code
