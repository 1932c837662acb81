"""What a mark rests on, besides the upload and the TAs' decisions."""

from dataclasses import dataclass, field
from typing import Any

from autograder.core.calendar import Calendar
from autograder.core.rubric import Item


@dataclass(frozen=True)
class Rules:
    """The settings that rows, tables and pages need."""

    name: str
    points: dict[str, float]
    rubric: dict[str, str]
    calendar: Calendar
    term: str = ""
    group_size: int = 1
    checks: dict[str, list[Item]] = field(default_factory=dict)  # of each automatic part
    sections: dict[str, str] = field(default_factory=dict)  # by a finding's key: its lesson
    zip_mb: float = 100  # the most that one zip of feedback may hold

    @property
    def marked(self) -> list[str]:
        """The parts that are on. One of no points keeps only its column in the tables."""
        return [column for column, points in self.points.items() if points]


@dataclass(frozen=True)
class Wording:
    """A question as one release handed it out, with what a TA marks it by."""

    asked: tuple[str, ...]  # its cells
    guide: str


Wordings = dict[str, dict[str, Wording]]  # by column, and then by the part's version


@dataclass(frozen=True)
class Rulebook:
    """A grading folder's own copy of the course."""

    rules: Rules
    assignment: str  # the solved notebook, with its questions and marking guides
    settings: dict[str, Any]  # course.toml, without the extensions
    references: Any = None  # what the tasks mark against
    marker_hash: str = ""  # of the tasks, their references and our code
    released: Wordings = field(default_factory=dict)
