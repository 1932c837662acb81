"""Mark the one submission under Gradescope's folder, and write results.json."""

import json
import os
import time
import traceback
from dataclasses import replace
from pathlib import Path

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Cause, Concern
from autograder.core.rows import Entry, make_row
from autograder.core.submission import Submission
from autograder.course.course import Course
from autograder.gradescope.metadata import Metadata
from autograder.gradescope.protection import protected_marker, scratch_folder
from autograder.gradescope.results import RunReport, results_json, staff_text
from autograder.gradescope.self_check import SelfCheck
from autograder.gradescope.timing import OutOfTime, Timed, half_of_the_time
from autograder.gradescope.upload import HandedIn, read_upload
from autograder.marking.marker import Marker
from autograder.marking.task import Task
from labcheck import LabError
from labcheck.cells import read_cells
from labcheck.checks import Finding
from labcheck.files import replacing

SECONDS = 520  # of Gradescope's default 600; run_autograder gives up at 560
_UNPROTECTED = Cause(
    "unconfined", Concern.CANNOT_RUN, "the code was not isolated, so it could reach the answers"
)
_RUN_FAILED = Cause("run_failed", Concern.OUR_ERROR, "{}")


def run(root: Path, course: Course) -> None:
    began = time.monotonic()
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
    rules = replace(course.rules, calendar=metadata.date(submission, course.calendar))
    if found.failure and not submission.file:
        submission.file = "the upload"  # or it would count as missing
    row = make_row(submission, result, Entry(), rules)
    results = results_json(
        row, found, rules, course.settings.gradescope.students_see == "everything"
    )
    results["execution_time"] = round(time.monotonic() - began)
    with replacing(root / "results" / "results.json") as scratch:
        scratch.write_text(json.dumps(results, indent=1, allow_nan=False), encoding="ascii")
    print(staff_text(row, found))


def check(root: Path, course: Course) -> None:
    """Raises a LabError unless students' code can be run here."""
    with scratch_folder() as shared:
        _, sandbox = protected_marker(course, root, Path(shared))
    print(f"The autograder is ready. Students' code is confined by {sandbox.choose().name}.")


def mark_in_time(
    marker: Marker, handed_in: HandedIn, columns: list[str], end: float, *more: Task
) -> RunReport:
    """`more` runs after the marker's own tasks."""
    tasks, limits = marker.tasks, marker.limits
    timed = [Timed(task, marker, end) for task in (*tasks, *more)]
    marker.tasks = list(timed)
    try:
        result = marker.mark(handed_in.content, handed_in.submission.marked_as, handed_in.modules)
    finally:
        marker.tasks, marker.limits = tasks, limits
    for one in timed[: len(tasks)]:
        if failure := one.failure:
            told = Finding("not_marked", f"We could not mark this part, because {failure.text}.")
            for column in one.task.columns or columns:
                result.marks.setdefault(column, Mark(0, [told], [failure]))

    found, cells = RunReport(result), read_cells(handed_in.content)
    for one in (one for one in timed if not one.failure):
        try:
            with half_of_the_time(end):
                found.illustrations += one.task.explain(cells, result)
        except (Exception, OutOfTime):
            found.warnings.append(f"Some feedback is left out:\n{traceback.format_exc()}")
    return found


def _mark(handed_in: HandedIn, course: Course, root: Path, shared: Path, end: float) -> RunReport:
    submission = handed_in.submission
    if not submission.digest:
        return RunReport(Result(unreadable=submission.problem))
    try:
        read_cells(handed_in.content)
    except LabError as error:
        return RunReport(Result(unreadable=str(error)))

    with half_of_the_time(end):
        marker, sandbox = protected_marker(course, root, shared)
    if not sandbox.confines:
        submission.doubts.append(_UNPROTECTED())
    shows_self_check = course.settings.gradescope.students_see == "self-check"
    checks = [SelfCheck(marker.tasks[0])] if shows_self_check else []
    found = mark_in_time(marker, handed_in, list(course.points), end, *checks)
    found.warnings.append(f"The student's code was confined by {sandbox.choose().name}.")
    found.self_check = checks[0].checked if checks else None
    if found.result.provisional or found.result.timed_out:
        found.warnings.append("Some code ran out of time. Run it again with more CPU.")
    return found


def _failed(course: Course, error: BaseException) -> RunReport:
    why = (
        str(error) if isinstance(error, LabError) else f"the grader failed ({type(error).__name__})"
    )
    doubt = _RUN_FAILED(why, evidence=["".join(traceback.format_exception(error))])
    return RunReport(
        Result({column: Mark(0, review=[doubt]) for column in course.points}), failure=why
    )
