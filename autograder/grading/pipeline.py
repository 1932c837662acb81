"""The TA's one command: the stages in order, from a download to what goes back to the LMS."""

import functools
import getpass
from collections.abc import Collection, Sequence
from pathlib import Path

from autograder.core.rows import Row
from autograder.core.submission import Submission
from autograder.course.course import Course
from autograder.course.markers import marker_of
from autograder.grading import batch, rulebooks
from autograder.grading.adopting import adopt
from autograder.grading.download import Download
from autograder.grading.folder import GradingFolder, opened
from autograder.grading.summary import finish
from autograder.isolation.sandbox import NOT_CONFINED, Sandbox
from autograder.store.ledger import Ledger
from autograder.store.state import State
from autograder.store.workspace import Workspace
from labcheck import LabError

_PATIENCE = 600  # seconds to wait for the formgrader, once there are results to store


def grade(
    source: Path,
    out: Path,
    course: Course,
    roster_file: Path | None = None,
    jobs: int | None = None,
    force: bool = False,
    students: Collection[str] = (),
    unconfined: bool = False,
    accept: bool = False,
    columns: Sequence[str] = (),
) -> list[Row]:
    """`force` marks everyone again, and `students` those ids. `accept` lets final marks move."""
    if source.resolve() == out.resolve():
        raise LabError("The output folder must not be the submissions folder itself.")
    sandbox = Sandbox([*course.private, source, out, *filter(None, [roster_file])], unconfined)
    mechanism = sandbox.choose()  # first, so that a refusal changes nothing
    marker = marker_of(course, sandbox.run)
    workspace, today = Workspace(out), rulebooks.rulebook_of(course, marker)

    def store(folder: GradingFolder, kept: State, proposed: State, accept: bool) -> None:
        ledger = Ledger(proposed, folder.journal.decisions)
        markings = batch.markings(workspace, ledger, course, marker, today.marker_hash)
        if todo:  # the class counts as isolated only while every result that it has was made so
            is_all = len(todo) == len(batch.to_mark(workspace, ledger))
            kept.isolated = proposed.isolated = sandbox.confines and (
                is_all or kept.isolated is not False
            )
        adopt(folder, kept, proposed, markings, accept)

    def meanwhile(slow: list[Submission]) -> None:
        with workspace.locked(seconds=_PATIENCE), opened(workspace, course) as folder:
            kept, proposed = download.states(folder)
            store(folder, kept, proposed, accept=False)
            folder.outputs.publish()
        ids = ", ".join(submission.student_id for submission in slow)
        print(
            f"\nThe other results are written, and can be reviewed. Still running: {ids}",
            flush=True,
        )

    def conclude(folder: GradingFolder, kept: State, proposed: State) -> list[Row]:
        store(folder, kept, proposed, accept)
        if accept:
            folder.accept(getpass.getuser())
        finish(folder, "To apply this, run the same command with --accept (ACCEPT=1 with make).")
        return list(folder.ledger.rows.values())

    with workspace.locked("marking"):
        with opened(workspace, course) as folder:
            workspace.files.clear_scratch()
            rulebooks.refuse_another_term(
                folder.ledger.rules, today.rules, out, any_deadline=accept
            )
            download = Download(source, roster_file, columns, folder, course, today)
            kept, proposed = download.states(folder)
            ledger = Ledger(proposed, folder.journal.decisions)
            if batch.to_mark(workspace, ledger).keys() - {
                upload.id for upload in folder.state.uploads
            }:
                rulebooks.refuse_another_term(folder.ledger.rules, today.rules, out)
            asked_for = ledger.cases.values() if force else map(ledger.find, students)
            again = {
                ledger.people.owner[one.id].student_id for case in asked_for for one in case.uploads
            }
            if not (todo := batch.unmarked(workspace, ledger, today.marker_hash, again)):
                return conclude(folder, kept, proposed)
            if not sandbox.confines and not folder.is_new:
                folder.state.isolated = False  # now, as these results outlive a run that is stopped
                folder.commit()
        # TAs can go on marking meanwhile.
        sandbox.rehearse(marker.limits, course.subject.runtime)
        print(
            f"Students' code is confined by {mechanism.name}."
            if sandbox.confines
            else NOT_CONFINED,
            flush=True,
        )
        mark = functools.partial(batch.mark_one, workspace, marker, today.marker_hash)
        batch.mark_all(todo, mark, marker.limits.seconds, meanwhile, jobs)
        with workspace.locked(seconds=_PATIENCE), opened(workspace, course) as folder:
            return conclude(folder, *download.states(folder))


def refresh(out: Path, course: Course | None = None) -> None:
    """Write the tables and the pages again. Only a folder of format 1 or 2 needs `course`."""
    with opened(out, course) as folder:
        folder.commit()
        finish(folder)
