"""One term's settings, and the folder that they belong to."""

from dataclasses import dataclass
from pathlib import Path

from autograder.core.calendar import Calendar
from autograder.core.settings import Settings
from w2vlab import LabError


@dataclass(frozen=True)
class Term:
    root: Path  # has solutions/ and notebooks/
    file: Path  # the course.toml that was read
    borrowed: bool  # `root` is the installed pack, which stands in for a missing one
    settings: Settings
    points: dict[str, float]  # the tasks' columns first, then the instructor's own questions
    questions: list[str]  # the columns that a TA marks, or a test cell that the instructor wrote
    shares: dict[str, dict[str, float]]  # by column: each check's part of it, adding up to 1

    @property
    def name(self) -> str:
        return self.settings.lab.name

    @property
    def private(self) -> tuple[Path, ...]:
        """What students' code must not read."""
        return self.root, self.root / "solutions", self.file

    @property
    def calendar(self) -> Calendar:
        lab = self.settings.lab
        return Calendar(lab.time_zone, lab.deadline, self.settings.extensions, self.settings.late)

    def editable_root(self) -> Path:
        if self.borrowed:
            raise LabError(
                "Run this in a checkout: there is no solutions/ beside this course.toml."
            )
        return self.root
