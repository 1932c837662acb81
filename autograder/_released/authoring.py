"""The released forms of authoring, which made their own marker."""

from pathlib import Path

from autograder.authoring import release as _release
from autograder.authoring import site as _site
from autograder.core.course import Course
from autograder.marking import Marker


def prove(course: Course, files: dict[str, bytes], solved: bytes | None = None) -> None:
    _release.prove(course, files, Marker(course).mark, solved)


def release(course: Course, solved: bytes | None = None) -> Path:
    return _release.release(course, Marker(course).mark, solved)


def build_site(course: Course, out: Path, corpus: str) -> Path:
    return _site.build_site(course, out, corpus, Marker(course).mark)
