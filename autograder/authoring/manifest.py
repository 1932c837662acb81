"""notebooks/release.json: what the last release published, and which lessons it saw run."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ValidationError

from autograder.course.course import Course


def _inside(name: str) -> str:
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError("not a path inside notebooks/")
    return name


class LessonRun(BaseModel):
    """Digests of what ran without an error."""

    lesson: str  # its code, with and without answers, and the files and settings beside it
    helper: str  # at the last release, so that a change is noted once


class Manifest(BaseModel):
    format_version: int = 1
    files: list[Annotated[str, AfterValidator(_inside)]] = []
    lessons_run: dict[str, LessonRun] = {}

    @staticmethod
    def path(course: Course) -> Path:
        return course.root / "notebooks" / "release.json"

    @classmethod
    def read(cls, course: Course, path: Path | None = None) -> Self:
        """A missing or damaged one proves nothing, so every lesson is run again."""
        try:
            return cls.model_validate_json((path or cls.path(course)).read_bytes())
        except (OSError, ValidationError):
            return cls()

    def content(self) -> bytes:
        return (self.model_dump_json(indent=1) + "\n").encode()
