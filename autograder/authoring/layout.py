"""The students' folder: what is in it, and laying it out."""

from pathlib import Path

import w2vlab
from autograder.core.course import Course
from w2vlab import LabError

STUDENT_FILES = ["README.md", "requirements.txt", "environment.yml", "w2vlab.ini"]
_HELPER_ENDINGS = {".py", ".pyi", ".csv", ".json", ".md", ".txt", ".xz"}


def helper_files() -> dict[str, bytes]:
    folder = Path(w2vlab.__file__).parent
    paths = sorted(path for path in folder.rglob("*") if path.suffix in _HELPER_ENDINGS)
    return {f"w2vlab/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}


def released_files(course: Course) -> dict[str, bytes]:
    folder = course.root / "notebooks"
    if not (folder / f"{course.name}.ipynb").exists():
        raise LabError(f"{folder} has no {course.name}.ipynb yet. Run `make release` first.")
    notebooks = [
        path
        for path in sorted(folder.glob("*.ipynb"))
        if f'"released_as": "{path.name}"'.encode() in path.read_bytes()
    ]
    return {
        path.name: path.read_bytes() for path in notebooks + [folder / n for n in STUDENT_FILES]
    }


def start(course: Course, folder: Path) -> list[str]:
    """Write the files that `folder` lacks. Returns those that differ there, and were kept."""
    kept = []
    for name, content in (released_files(course) | helper_files()).items():
        path = folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        elif path.read_bytes() != content:
            kept.append(name)
    return kept
