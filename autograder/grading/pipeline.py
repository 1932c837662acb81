"""The TA's one command: the stages in order, from a download to what goes back to the LMS."""

import functools
import hashlib
from collections.abc import Collection
from pathlib import Path

from autograder.core.rows import Row
from autograder.core.submission import Progress
from autograder.course.course import Course
from autograder.course.markers import marker_of
from autograder.export.summary import print_summary
from autograder.grading import batch
from autograder.grading.folder import GradingFolder, opened
from autograder.intake.choice import Intake
from autograder.intake.roster import read_roster
from autograder.intake.uploads import Unpacker
from autograder.isolation.sandbox import NOT_CONFINED, Sandbox
from autograder.marking import marker as marking
from w2vlab import LabError


def grade(
    source: Path,
    out: Path,
    course: Course,
    roster_file: Path | None = None,
    jobs: int | None = None,
    force: bool = False,
    students: Collection[str] = (),
    unconfined: bool = False,
) -> list[Row]:
    """`force` marks everyone again, and `students` those ids, even if nothing has changed."""
    if source.resolve() == out.resolve():
        raise LabError("The output folder must not be the submissions folder itself.")
    sandbox = Sandbox([*course.private, source, out, *filter(None, [roster_file])], unconfined)
    mechanism = sandbox.choose()  # first, so that a refusal changes nothing
    marker = marker_of(course, sandbox.run)
    with opened(out, course, marker) as folder:
        workspace, tests = folder.workspace, marker.fingerprint()
        roster = folder.roster = read_roster(roster_file) if roster_file else folder.kept_roster()
        progress = functools.partial(_progress, course, workspace.progress(tests))
        uploads = Unpacker(workspace.store, course.settings.limits).unpack(source, skip=out)
        intake = Intake(
            uploads,
            workspace.store,
            course.name,
            course.calendar,
            roster,
            progress,
            workspace.submissions,
        )
        if not intake.submissions:
            reasons = "".join(f"\n  {path}: {reason}" for path, reason in intake.ignored[:20])
            raise LabError(f"{source} has no submission.{reasons}")
        folder.history.add(intake.submissions, roster, progress)
        workspace.ignored, workspace.tests = intake.ignored, tests

        again = workspace.submissions if force else map(workspace.find, students)
        todo = batch.unmarked(workspace, {submission.student_id for submission in again})
        if todo:
            sandbox.rehearse(marker.limits)
            confined = f"Students' code is confined by {mechanism.name}."
            print(confined if sandbox.confines else NOT_CONFINED, flush=True)
            workspace.note_isolation(sandbox.confines, todo)
        if roster_file:
            folder.keep_roster(roster_file)
        folder.store()
        folder.mark(todo, jobs)
        return _publish(folder)


def refresh(out: Path, course: Course) -> list[Row]:
    """Rewrite the tables and the pages from the gradebook, without marking anything."""
    with opened(out, course, marker_of(course)) as folder:
        return _publish(folder)


def _progress(course: Course, known: dict[str, Progress], content: bytes) -> Progress:
    digest = hashlib.sha256(content).hexdigest()
    return known[digest] if digest in known else marking.progress(course.tasks, content)


def _publish(folder: GradingFolder) -> list[Row]:
    rows, returned = folder.publish()
    print_summary(rows, folder.warnings(), returned, folder.workspace.folder)
    return rows
