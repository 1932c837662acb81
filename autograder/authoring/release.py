"""Prove the students' release, and only then put it in place."""

import shutil
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import nbformat

from autograder.authoring.contradictions import refuse_contradictions, reminders
from autograder.authoring.execution import execute_as_student, without_hidden_tests
from autograder.authoring.generation import generate, left_out, student_zip
from autograder.authoring.layout import data_files, helper_files, released_names
from autograder.authoring.leaks import find_leaks
from autograder.authoring.lessons import prove_lessons
from autograder.authoring.manifest import Manifest
from autograder.authoring.summary import (
    changes_text,
    graded_changes,
    left_out_text,
    published_text,
    rubric_text,
)
from autograder.core.marks import Result
from autograder.course.course import Course
from autograder.course.sources import assignment, assignment_path, handout_of, source_notebooks
from autograder.notebook.parts import column_for, grade_cells, is_test
from autograder.notebook.released import released_path, with_todays
from labcheck import LabError
from labcheck.files import replacing

MarkWork = Callable[[bytes], Result]


def release(
    course: Course, mark_work: MarkWork, solved: bytes | None = None, run_all: bool = False
) -> Path:
    """Returns the student zip. `solved` is the assignment, if the caller has just run it."""
    course.editable_root()
    refuse_contradictions(course)
    files, data = generate(course), data_files(course)
    print(left_out_text(left_out(course)), end="", flush=True)
    _refuse_leaks(course, files)
    manifest = Manifest(files=list(files), lessons_run=prove_lessons(course, files, run_all))
    _prove_assignment(course, files, mark_work, solved)

    folder, archive = course.root / "notebooks", archive_path(course)
    last = {n: (folder / n).read_bytes() for n in released_names(course) if (folder / n).is_file()}
    changes = changes_text(last, files, _unzipped(archive), helper_files(course) | data)
    wanted = {folder / name: content for name, content in files.items()}
    wanted |= {
        Manifest.path(course): manifest.content(),
        archive: student_zip(course, files | data),
    }
    handout = handout_of(course)
    if wordings := with_todays(handout):
        wanted[released_path(course)] = wordings
    with ExitStack() as written:  # nothing is renamed into place until all of it is on disk
        for path, content in wanted.items():
            written.enter_context(replacing(path)).write_bytes(content)
    for name in last.keys() - files.keys():
        _remove(folder, name, files)
    print(
        rubric_text(course),
        published_text(files | data | helper_files(course)),
        changes,
        sep="\n\n",
    )
    for reminder in [
        *graded_changes(handout, last.get(f"{course.name}.ipynb", b"")),
        *reminders(course),
    ]:
        print(f"Note: {reminder}")
    return archive


def archive_path(course: Course) -> Path:
    return course.root / "dist" / f"{course.name}-student.zip"


def prove(
    course: Course, files: dict[str, bytes], mark_work: MarkWork, solved: bytes | None = None
) -> None:
    """Raise unless nothing leaks, the solution earns every point and the blank earns none."""
    refuse_contradictions(course)
    _refuse_leaks(course, files)
    _prove_assignment(course, files, mark_work, solved)


def run_solution(course: Course, files: dict[str, bytes]) -> bytes:
    """The notebook that a student who knew every answer would hand in."""
    if not course.subject.package:  # no mark rests on its outputs, and marking runs its cells
        return nbformat.writes(assignment(course)).encode()
    print("Running the solved assignment on the sample ...", flush=True)
    try:
        done = execute_as_student(course, without_hidden_tests(assignment(course)), files)
    except LabError as error:
        raise LabError(f"solutions/{assignment_path(course).name}: {error}") from None
    return nbformat.writes(done).encode()


def written_columns(course: Course) -> set[str]:
    """Those that only a TA can mark."""
    cells = grade_cells(assignment(course))
    return {column_for(cell) for cell in cells if not is_test(cell)}


def _refuse_leaks(course: Course, files: dict[str, bytes]) -> None:
    # In any other notebook, a line of an answer may well be in a visible test or an import too.
    by_line = bool(course.subject.package)
    if leaks := find_leaks(source_notebooks(course), helper_files(course) | files, by_line):
        raise LabError("The release would leak:\n  " + "\n  ".join(leaks))


def _prove_assignment(
    course: Course, files: dict[str, bytes], mark_work: MarkWork, solved: bytes | None
) -> None:
    solution, by_hand = mark_work(solved or run_solution(course, files)), written_columns(course)
    if solution.unreadable:
        raise LabError(f"The solved assignment cannot be marked: {solution.unreadable}")
    for column, mark in solution.marks.items():
        if column not in by_hand and (mark.credit < 1 or mark.review):
            said = [line for reason in mark.review for line in reason.evidence or [reason.text]]
            why = "\n".join(said or [fault.text for fault in mark.faults])
            raise LabError(f"The solution loses marks for {column}: {why}")
    blank = mark_work(files[f"{course.name}.ipynb"]).marks
    free = ", ".join(
        column for column, mark in blank.items() if mark.credit and course.points[column]
    )
    # In a notebook from nbgrader, a test such as `assert callable(f)` may be meant as a gift.
    if free and course.subject.package:
        raise LabError(f"The blank assignment earns marks for {free}.")
    earns = f"EARNS MARKS for {free}" if free else "earns none"
    print(f"The solution earns every point, the blank {earns}, and nothing leaks.\n")


def _unzipped(archive: Path) -> dict[str, bytes]:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}
    return {}


def _remove(folder: Path, name: str, kept: dict[str, bytes]) -> None:
    """Last term's name, or a task that is now off. Folders that it leaves empty go too."""
    path = folder / name
    # Where case does not count, Lab10.ipynb may be the lab10.ipynb that was just written.
    if not any(path.samefile(folder / other) for other in kept):
        path.unlink()
    for parent in path.parents[: len(Path(name).parts) - 1]:
        shutil.rmtree(parent / "__pycache__", ignore_errors=True)
        with suppress(OSError):
            parent.rmdir()
