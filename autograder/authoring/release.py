"""Generate the students' release from solutions/, prove it, and only then put it in place."""

import inspect
import io
import json
import logging
import re
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.authoring.execution import execute
from autograder.authoring.layout import STUDENT_FILES, helper_files
from autograder.authoring.leaks import find_leaks
from autograder.core.course import Course
from autograder.core.marks import Result
from autograder.core.sources import column_of, fill_text, grade_cells, grade_id, source_notebooks
from w2vlab import LabError
from w2vlab._support.files import replacing

MarkWork = Callable[[bytes], Result]


def generate(course: Course) -> dict[str, bytes]:
    """The contents of notebooks/, by file name."""
    files = {}
    with tempfile.TemporaryDirectory() as temporary:
        # nbgrader copies every file that it finds, and empties the folder that it writes to.
        source = Path(temporary, "source", course.name)
        source.mkdir(parents=True)
        for name, notebook in source_notebooks(course).items():
            nbformat.write(notebook, source / f"{name}.ipynb")
        _run_nbgrader(temporary, course.name)
        for path in sorted(Path(temporary, "release", course.name).glob("*.ipynb")):
            notebook = nbformat.read(path, as_version=4)
            notebook.metadata = {
                "kernelspec": notebook.metadata.kernelspec,
                "released_as": path.name,
            }
            for cell in notebook.cells:
                if path.stem == course.name and re.search(
                    "^raise NotImp", cell.source, re.MULTILINE
                ):
                    cell.metadata.tags = ["nbval-raises-exception"]
            files[path.name] = (nbformat.writes(notebook) + "\n").encode()
    for name in STUDENT_FILES:
        text = (course.root / "solutions" / "student" / name).read_text(encoding="utf-8")
        files[name] = fill_text(text, course).encode()
    return files | {
        name: data for task in course.tasks for name, data in _task_files(task, course).items()
    }


def student_zip(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted((files | helper_files()).items()):
            member = zipfile.ZipInfo(name)  # dated 1980, so that the zip never varies
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def prove(
    course: Course, files: dict[str, bytes], mark_work: MarkWork, solved: bytes | None = None
) -> None:
    """Raise unless nothing leaks, the solution earns every point and the blank earns none."""
    sources = source_notebooks(course)
    if leaks := find_leaks(sources, files | helper_files()):
        raise LabError("The release would leak:\n  " + "\n  ".join(leaks))
    if solved is None:
        print("Running the solved assignment on the sample ...", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            solved = nbformat.writes(execute(sources[course.name], Path(folder))).encode()
    by_hand = {
        column_of(grade_id(c))
        for c in grade_cells(sources[course.name])
        if c.metadata.nbgrader.solution
    }
    for column, mark in mark_work(solved).marks.items():
        if column not in by_hand and (mark.credit < 1 or mark.review):
            raise LabError(f"The solution loses marks for {column}: {' '.join(mark.faults)}")
    for column, mark in mark_work(files[f"{course.name}.ipynb"]).marks.items():
        if mark.credit > 0:
            raise LabError(f"The blank assignment earns marks for {column}.")
    print("The solution earns every point, the blank earns none, and nothing leaks.")


def release(course: Course, mark_work: MarkWork, solved: bytes | None = None) -> Path:
    """Returns the student zip. `solved` is the assignment, if the caller has just run it."""
    course.editable_root()
    files = generate(course)
    prove(course, files, mark_work, solved)
    folder, archive = course.root / "notebooks", course.root / "dist" / f"{course.name}-student.zip"
    wanted = {folder / name: data for name, data in files.items()} | {archive: student_zip(files)}
    with ExitStack() as written:  # nothing is renamed into place until all of it is on disk
        for path, data in wanted.items():
            written.enter_context(replacing(path)).write_bytes(data)
    for path in folder.glob("*.ipynb"):
        if (
            path not in wanted
            and f'"released_as": {json.dumps(path.name)}'.encode() in path.read_bytes()
        ):
            path.unlink()  # last term's name; anything else here is somebody's own work
    return archive


def _run_nbgrader(root: str, lab: str) -> None:
    config = Config()
    config.SaveCells.enabled = False  # the gradebook is made when grading starts
    directory = CourseDirectory(root=root, assignment_id=lab)
    converter = GenerateAssignment(coursedir=directory, config=config, no_database=True)
    messages = io.StringIO()
    converter.log = logging.Logger("nbgrader", logging.WARNING)
    converter.log.addHandler(logging.StreamHandler(messages))
    try:
        converter.start()
    except NbGraderException:
        causes = [line for line in messages.getvalue().splitlines() if not line.startswith(" ")]
        raise LabError("nbgrader cannot generate the release:\n  " + "\n  ".join(causes)) from None


def _task_files(task: Any, course: Course) -> dict[str, bytes]:
    return task.student_files(*[course][: len(inspect.signature(task.student_files).parameters)])
