"""The students' folder: what is in it, and laying it out."""

from pathlib import Path

from autograder.authoring.manifest import Manifest
from autograder.course.course import Course
from autograder.places import folder_of
from labcheck import LabError

_USUAL_TEXTS = ["README.md", "requirements.txt", "environment.yml"]
_HELPER_ENDINGS = {".py", ".pyi", ".csv", ".json", ".md", ".txt", ".xz"}


def package_files(*packages: str) -> dict[str, bytes]:
    names = {
        f"{folder.name}/{path.relative_to(folder).as_posix()}": path
        for folder in map(folder_of, packages)
        for path in sorted(folder.rglob("*"))
        if path.suffix in _HELPER_ENDINGS
    }
    # Jupyter keeps old copies of what it edits in a hidden folder.
    return {name: path.read_bytes() for name, path in names.items() if "/." not in name}


def helper_files(course: Course) -> dict[str, bytes]:
    """The lab's packages for students, if it has any. They go into the zip, and not into notebooks/."""
    packages = course.subject.runtime.packages
    return package_files("labcheck", *packages) if packages else {}


def student_texts(course: Course) -> dict[str, Path]:
    """The files in solutions/student/ that always go, with their placeholders filled in."""
    folder = course.root / "solutions" / "student"
    usual = [name for name in _USUAL_TEXTS if (folder / name).is_file()]
    return {name: folder / name for name in [*usual, *course.subject.student_texts]}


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
    return lay_out(helper_files(course) | released_files(course) | data_files(course), folder)
