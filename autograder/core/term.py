"""One term's settings, and the folder that they belong to."""

from dataclasses import dataclass
from pathlib import Path

from autograder.core.calendar import Calendar
from autograder.core.settings import Settings
from labcheck import LabError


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
    def calendar(self) -> Calendar:
        lab = self.settings.lab
        return Calendar(lab.time_zone, lab.deadline, self.settings.extensions, self.settings.late)

    def published_files(self) -> dict[str, Path]:
        """Those of `publish.files`, by their paths beside the notebook."""
        folder = self.root / "solutions" / "student"
        there = _files_in(folder)
        for name in self.settings.publish.files:
            if name not in there:
                raise LabError(
                    f"course.toml: publish.files has {name}, which is no file in {folder}."
                )
            if name.lower().endswith(".ipynb"):
                raise LabError(
                    f"course.toml: publish.files has {name}. Notebooks are publish.lessons."
                )
        return {name: there[name] for name in self.settings.publish.files}

    def hidden_files(self) -> dict[str, Path]:
        """Those that lie beside the notebook only while it is tested."""
        return _files_in(self.root / "solutions" / "hidden")

    def editable_root(self) -> Path:
        if self.borrowed:
            raise LabError(
                "Run this in a checkout: there is no solutions/ beside this course.toml."
            )
        return self.root


def _files_in(folder: Path) -> dict[str, Path]:
    paths = (
        path for path in sorted(folder.rglob("*")) if path.is_file() and path.name != ".DS_Store"
    )
    return {path.relative_to(folder).as_posix(): path for path in paths}
