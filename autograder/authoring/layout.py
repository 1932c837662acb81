"""The students' folder: what is in it, and laying it out."""

from pathlib import Path

import w2vlab
from autograder.authoring.manifest import Manifest
from autograder.course.course import Course
from w2vlab import LabError

STUDENT_FILES = ["README.md", "requirements.txt", "environment.yml", "w2vlab.ini"]
_HELPER_ENDINGS = {".py", ".pyi", ".csv", ".json", ".md", ".txt", ".xz"}


def helper_files() -> dict[str, bytes]:
    folder = Path(w2vlab.__file__).parent
    paths = sorted(path for path in folder.rglob("*") if path.suffix in _HELPER_ENDINGS)
    names = {f"w2vlab/{path.relative_to(folder).as_posix()}": path for path in paths}
    # Jupyter keeps old copies of what it edits in a hidden folder.
    return {name: path.read_bytes() for name, path in names.items() if "/." not in name}


def data_files(course: Course) -> dict[str, bytes]:
    """They go to students, but stay out of notebooks/ and of git."""
    return {name: data for task in course.tasks for name, data in task.data_files(course).items()}


def released_names(course: Course) -> list[str]:
    """What the last release wrote to notebooks/. Anything else there is somebody's own work."""
    return Manifest.read(course).files


def released_files(course: Course) -> dict[str, bytes]:
    folder, names = course.root / "notebooks", released_names(course)
    for name in [f"{course.name}.ipynb", *names]:
        if name not in names or not (folder / name).is_file():
            raise LabError(f"{folder} has no released {name} yet. Run `make release` first.")
    return {name: (folder / name).read_bytes() for name in names}


def lay_out(files: dict[str, bytes], folder: Path) -> list[str]:
    """Write the files that `folder` lacks. Returns those that differ there, and were kept."""
    kept = []
    for name, content in files.items():
        path = folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        elif path.read_bytes() != content:
            kept.append(name)
    return kept


def start(course: Course, folder: Path) -> list[str]:
    """Lay out the last release. Returns the files that differ in `folder`, and were kept."""
    return lay_out(helper_files() | released_files(course) | data_files(course), folder)
