"""The TA's one command: the stages in order, from a download to what goes back to the LMS."""

import copy
import functools
import hashlib
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from pathlib import Path

from autograder.core.decisions import Decision, Decisions
from autograder.core.roster import Roster
from autograder.core.rows import Row
from autograder.core.rules import Rulebook
from autograder.core.submission import Progress
from autograder.course.course import Course
from autograder.course.markers import marker_of
from autograder.export.summary import print_summary
from autograder.grading import batch, outputs, rulebooks
from autograder.grading.adopting import adopt
from autograder.grading.folder import GradingFolder, opened
from autograder.intake.choice import Intake
from autograder.intake.columns import read_choices
from autograder.intake.listing import Upload
from autograder.intake.roster import renewed_roster
from autograder.intake.uploads import Unpacker
from autograder.isolation.sandbox import NOT_CONFINED, Sandbox
from autograder.marking import marker as marking
from autograder.store.gradebook_edits import found_again
from autograder.store.history import History
from autograder.store.lateness import judge_times
from autograder.store.ledger import Ledger
from autograder.store.state import State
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
    accept: bool = False,
    columns: Sequence[str] = (),
) -> list[Row]:
    """`force` marks everyone again, and `students` those ids. `accept` lets final marks move.

    Each of `columns` names one of the roster's, as in "time=Uploaded".
    """
    named = read_choices(columns)
    if source.resolve() == out.resolve():
        raise LabError("The output folder must not be the submissions folder itself.")
    sandbox = Sandbox([*course.private, source, out, *filter(None, [roster_file])], unconfined)
    mechanism = sandbox.choose()  # first, so that a refusal changes nothing
    marker = marker_of(course, sandbox.run)
    today = rulebooks.rulebook_of(course, marker)
    with opened(out, course) as folder:
        workspace, before = folder.workspace, folder.ledger
        rulebooks.refuse_another_term(before.rules, today.rules, out, any_deadline=accept)
        roster = renewed_roster(folder.state.roster, roster_file, course.calendar.deadline(), named)
        uploads = Unpacker(workspace.store, course.settings.limits).unpack(source, skip=out)
        progress = functools.partial(_progress, course, _known_progress(folder.state, today.tests))
        take_in = functools.partial(_take_in, folder, source, uploads, roster, progress)
        ours = rulebooks.with_extensions(today if folder.is_new else folder.state.rulebook, today)
        kept, proposed = take_in(ours), take_in(today)
        if roster == folder.state.roster:
            _keep_lateness(kept, folder.state)
        ledger = Ledger(proposed, folder.decisions)
        if batch.to_mark(ledger).keys() - batch.to_mark(before).keys():
            rulebooks.refuse_another_term(before.rules, today.rules, out)
        asked_for = ledger.cases.values() if force else map(ledger.find, students)
        again = {ledger.owner(upload) for case in asked_for for upload in case.uploads}
        if todo := batch.unmarked(workspace, ledger, today.tests, again):
            sandbox.rehearse(marker.limits)
            confined = f"Students' code is confined by {mechanism.name}."
            print(confined if sandbox.confines else NOT_CONFINED, flush=True)
            # The class counts as isolated only while every result that it has was made so.
            all_anew = len(todo) == len(batch.to_mark(ledger))
            kept.isolated = proposed.isolated = sandbox.confines and (
                all_anew or kept.isolated is not False
            )
            if not sandbox.confines and not folder.is_new:
                folder.state.isolated = False  # now, as these results outlive a run that is stopped
                folder.commit()
        batch.mark_all(todo, workspace, marker, today.tests, list(course.points), jobs)
        report = adopt(
            folder, kept, proposed, batch.markings(workspace, ledger, marker, today.tests), accept
        )
        rows = _commit(folder, report.why)
        report.print()
        return rows


def refresh(out: Path, course: Course | None = None) -> list[Row]:
    """Write the tables and the pages again. Only a folder of an older format needs `course`."""
    with opened(out, course) as folder:
        return _commit(folder)


def _take_in(
    folder: GradingFolder,
    source: Path,
    uploads: list[Upload],
    roster: Roster,
    progress: Callable[[bytes], Progress],
    rulebook: Rulebook,
) -> State:
    """The folder's state with this download, as it would be under these rules."""
    records, listed = copy.deepcopy(folder.state.students), copy.deepcopy(roster)
    submissions = [upload.submission for record in records for upload in record.uploads]
    for submission in (one for one in submissions if one.progress is None):
        submission.progress = (
            progress(folder.workspace.upload(submission))
            if submission.digest
            else Progress.NOT_A_NOTEBOOK
        )
    calendar = Ledger(
        folder.state.model_copy(update={"rulebook": rulebook}), folder.decisions
    ).rules.calendar
    earlier = [record.uploads[-1].submission for record in records if record.uploads]
    intake = Intake(
        uploads,
        folder.workspace.store,
        rulebook.rules.name,
        calendar,
        listed,
        progress,
        earlier,
        rulebook.rules.group_size,
    )
    if not intake.submissions:
        reasons = "".join(f"\n  {path}: {reason}" for path, reason in intake.ignored[:20])
        raise LabError(f"{source} has no submission.{reasons}")
    history = History(records, listed, calendar, folder.decisions)
    history.add(intake.submissions)
    judge_times(history.records, listed, rulebook.rules.calendar, datetime.now(UTC))
    for old_id, new_id in history.new_ids.items():
        _follow_new_id(folder.decisions, old_id, new_id)
    return State(
        rulebook=rulebook,
        students=history.records,
        roster=roster,
        ignored=intake.ignored,
        isolated=folder.state.isolated,
    )


def _keep_lateness(state: State, before: State) -> None:
    """Where neither the time nor the roster is new, a new doubt is a change to be accepted."""
    known = {upload.id: upload for record in before.students for upload in record.uploads}
    for upload in (upload for record in state.students for upload in record.uploads):
        old = known.get(upload.id)
        if old and old.submission.submitted_at == upload.submission.submitted_at:
            upload.lateness = [doubt for doubt in upload.lateness if doubt in old.lateness]


def _follow_new_id(decisions: Decisions, old_id: str, new_id: str) -> None:
    """What was decided about the student goes with them."""
    for matter in filter(decisions.value, decisions.matters(student=old_id)):
        last = decisions.standing(matter)[-1]
        moved = Decision(
            matter.kind, new_id, "", matter.part, "", last.new, last.who, last.reason, last.out_of
        )
        decisions.add(found_again(moved))
        decisions.decide(
            Decision(matter.kind, old_id, part=matter.part, reason=f"the id is now {new_id}")
        )


def _known_progress(state: State, tests: str) -> dict[str, Progress]:
    submissions = (upload.submission for record in state.students for upload in record.uploads)
    known = {one.digest: one.progress for one in submissions if one.progress is not None}
    return known if tests == state.rulebook.tests else {}


def _progress(course: Course, known: dict[str, Progress], content: bytes) -> Progress:
    digest = hashlib.sha256(content).hexdigest()
    if digest not in known:
        known[digest] = marking.progress(course.tasks, content)
    return known[digest]


def _commit(folder: GradingFolder, why: str = "") -> list[Row]:
    returned = folder.commit(why)
    rows = list(folder.ledger.rows.values())
    print_summary(rows, outputs.warnings(folder.ledger), returned, folder.path)
    return rows
