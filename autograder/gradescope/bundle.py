"""Build the zip that an instructor uploads to Gradescope."""

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from autograder.course.course import Course
from autograder.course.markers import marker_of
from autograder.course.sources import assignment_path
from autograder.gradescope.protection import UNCONFINED_FILE
from autograder.places import PACKAGE, folder_of
from labcheck import LabError
from labcheck.files import replacing

_SCRIPTS = Path(__file__).with_name("files")
_EXECUTABLE = ("setup.sh", "run_autograder")
_MOST_INPUT_BYTES = 5_000_000  # a task must manage without a larger file: the container is small


def build_bundle(course: Course, out: Path, unconfined: bool = False) -> Path:
    if out.suffix.lower() != ".zip" or out.is_dir():
        raise LabError(f"--out must name a .zip file, and {out} is not one.")
    marker_of(course)  # stale references are refused here, and not after the first submission
    files = dict(_files(course))
    if unconfined:
        files[UNCONFINED_FILE] = b"Run the student's code even if nothing can confine it.\n"
    try:
        with replacing(out) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for name, content in sorted(files.items()):
                entry = zipfile.ZipInfo(name)
                entry.create_system = 3  # Unix, or unzip would ignore the mode
                entry.external_attr = (0o100755 if name in _EXECUTABLE else 0o100644) << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise LabError(f"Cannot write {out}: {error}") from None
    return out


def _files(course: Course) -> Iterator[tuple[str, bytes]]:
    for name in (*_EXECUTABLE, "install.py", "installer.txt", "sandbox.txt", "packages.txt"):
        # Read as text, because bash cannot run what a Windows checkout has given CRLF.
        lines = (_SCRIPTS / name).read_text(encoding="utf-8").splitlines()
        if name == "packages.txt":
            lines += [*course.subject.conda_packages, *course.settings.gradescope.packages]
        yield name, "".join(f"{line}\n" for line in lines).encode()
    yield "built-with.txt", sys.executable.encode()
    needs = {name.partition(".")[0] for name in course.subject.runtime.preload} - {*course.packages}
    yield "needs.txt", " ".join(sorted(needs)).encode()
    for package in map(folder_of, ("autograder", "labcheck", *course.packages)):
        for path in filter(Path.is_file, package.rglob("*")):
            inside = path.relative_to(package.parent)
            if "__pycache__" not in inside.parts and not path.is_relative_to(PACKAGE / "pack"):
                yield inside.as_posix(), path.read_bytes()
    if any(course.tests.values()):
        for path in [*course.published_files().values(), *course.hidden_files().values()]:
            yield path.relative_to(course.root).as_posix(), path.read_bytes()
    yield f"solutions/{assignment_path(course).name}", assignment_path(course).read_bytes()
    yield "course.toml", course.file.read_bytes()
    for task in course.tasks:
        for name, path in task.inputs(course).items():
            named = Path(name).expanduser()
            is_inside = not (named.is_absolute() or ".." in named.parts)
            if is_inside and path.is_file() and path.stat().st_size <= _MOST_INPUT_BYTES:
                yield named.as_posix(), path.read_bytes()
