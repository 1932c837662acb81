"""Mark the one submission under Gradescope's folder, and write results.json."""

import json
import os
import time
import traceback
from dataclasses import replace
from pathlib import Path

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt, Mark, Result
from autograder.core.rows import Entry, make_row
from autograder.core.submission import Submission
from autograder.core.task import Task
from autograder.gradescope._metadata import Metadata
from autograder.gradescope._protection import protected_marker, scratch_folder
from autograder.gradescope._results import Findings, results_json, staff_text
from autograder.gradescope._self_check import SelfCheck
from autograder.gradescope._timing import OutOfTime, Timed, half_of_the_time
from autograder.gradescope._upload import HandedIn, read_upload
from autograder.marking import Marker
from autograder.tasks import load_course
from w2vlab import LabError
from w2vlab._support.files import replacing
from w2vlab._support.saved import read_cells

SECONDS = 520  # of Gradescope's default 600; run_autograder gives up at 560
_UNPROTECTED = Doubt("the code was not isolated, so it could reach the answers", Concern.CANNOT_RUN)


def run(root: Path) -> None:
    began, course = time.monotonic(), load_course(root / "source")
    metadata = Metadata.read(root / "submission_metadata.json")
    handed_in = HandedIn(Submission(next(iter(metadata.student_ids), "")))
    with scratch_folder() as private, scratch_folder() as shared:
        os.environ["W2VLAB_CACHE"] = private
        try:
            with half_of_the_time(began + SECONDS):
                ids = metadata.student_ids
                handed_in = read_upload(root / "submission", Path(private), course, ids)
            found = _mark(handed_in, course, root, Path(shared), began + SECONDS)
        except (Exception, OutOfTime) as error:
            found = _failed(course, error)

    submission, result = handed_in.submission, found.result
    sheet = replace(course.sheet, calendar=metadata.date(submission, course.calendar))
    if found.failure and not submission.file:
        submission.file = "the upload"  # or it would count as missing
    scores = {c: mark.points(sheet.points[c]) for c, mark in result.marks.items()}
    row = make_row(submission, result, Entry(scores), sheet)
    results = results_json(
        row, found, sheet, course.settings.gradescope.students_see == "everything"
    )
    results["execution_time"] = round(time.monotonic() - began)
    with replacing(root / "results" / "results.json") as scratch:
        scratch.write_text(json.dumps(results, indent=1, allow_nan=False), encoding="ascii")
    print(staff_text(row, found))


def check(root: Path) -> None:
    """Raises a LabError unless students' code can be run here."""
    with scratch_folder() as shared:
        marker = protected_marker(load_course(root / "source"), root, Path(shared))
    print(f"The autograder is ready. Students' code is confined by {marker.sandbox.choose().name}.")


def mark_in_time(
    marker: Marker, handed_in: HandedIn, columns: list[str], end: float, *more: Task
) -> Findings:
    """`more` runs after the marker's own tasks."""
    tasks, limits = marker.tasks, marker.limits
    timed = [Timed(task, marker, end) for task in (*tasks, *more)]
    marker.tasks = list(timed)
    try:
        result = marker.mark(handed_in.content, handed_in.submission.student_id, handed_in.modules)
    finally:
        marker.tasks, marker.limits = tasks, limits
    for one in timed[: len(tasks)]:
        for column in (one.task.columns or columns) if one.failure else ():
            told = f"We could not mark this part, because {one.failure}."
            result.marks.setdefault(column, Mark(0, [told], one.failure or ""))

    found, cells = Findings(result), read_cells(handed_in.content)
    for one in (one for one in timed if not one.failure):
        try:
            with half_of_the_time(end):
                found.exhibits += one.task.explain(cells, result)
        except (Exception, OutOfTime):
            found.warnings.append(f"Some feedback is left out:\n{traceback.format_exc()}")
    return found


def _mark(handed_in: HandedIn, course: Course, root: Path, shared: Path, end: float) -> Findings:
    submission = handed_in.submission
    if not submission.digest:
        return Findings(Result(unreadable=submission.problem))
    try:
        read_cells(handed_in.content)
    except LabError as error:
        return Findings(Result(unreadable=str(error)))

    with half_of_the_time(end):
        marker = protected_marker(course, root, shared)
    if not marker.sandbox.confines:
        submission.doubts.append(_UNPROTECTED)
    checks = [SelfCheck(course, marker.seed)] * (
        course.settings.gradescope.students_see == "self-check"
    )
    found = mark_in_time(marker, handed_in, list(course.points), end, *checks)
    found.warnings.append(f"The student's code was confined by {marker.sandbox.choose().name}.")
    found.self_check = checks[0].checked if checks else None
    if found.result.provisional:
        found.warnings.append("Some code ran out of time. Run it again with more CPU.")
    return found


def _failed(course: Course, error: BaseException) -> Findings:
    why = (
        str(error) if isinstance(error, LabError) else f"the grader failed ({type(error).__name__})"
    )
    doubt = Doubt(why, Concern.OUR_ERROR, "".join(traceback.format_exception(error)))
    return Findings(
        Result({column: Mark(0, review=doubt) for column in course.points}), failure=why
    )
