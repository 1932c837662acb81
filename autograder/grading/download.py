"""A download and a roster, joined to what a grading folder holds already."""

import copy
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from autograder.core.rules import Rulebook
from autograder.core.submission import Progress
from autograder.course.course import Course
from autograder.course.markers import progress_in
from autograder.grading import rulebooks
from autograder.grading.folder import GradingFolder
from autograder.intake.choice import Intake
from autograder.intake.columns import read_choices
from autograder.intake.roster import renewed_roster
from autograder.intake.uploads import Unpacker
from autograder.store.history import History
from autograder.store.lateness import judge_times
from autograder.store.ledger import Ledger
from autograder.store.state import State
from labcheck import LabError


class Download:
    """Each of `columns` names one of the roster's, as in "time=Uploaded"."""

    def __init__(
        self,
        source: Path,
        roster_file: Path | None,
        columns: Sequence[str],
        folder: GradingFolder,
        course: Course,
        today: Rulebook,
    ) -> None:
        state, workspace, self._today = folder.state, folder.workspace, today
        self._find_progress = progress_in(course)
        self._source, deadline = source, course.calendar.deadline()
        self._roster = renewed_roster(state.roster, roster_file, deadline, read_choices(columns))
        unpacker = Unpacker(workspace.store, course.settings.limits, workspace.keep_upload)
        self._uploads = unpacker.unpack(source, skip=folder.path)
        known = state.uploads if today.marker_hash == state.rulebook.marker_hash else []
        self._progress = {one.submission.digest: one.submission.progress for one in known}

    def states(self, folder: GradingFolder) -> tuple[State, State]:
        """The folder with this download: under its own rules, and under today's."""
        ours = rulebooks.with_extensions(
            self._today if folder.is_new else folder.state.rulebook, self._today
        )
        kept = self._joined(folder, ours)
        if self._roster == folder.state.roster:
            _keep_lateness(kept, folder.state)
        return kept, self._joined(folder, self._today)

    def _joined(self, folder: GradingFolder, rulebook: Rulebook) -> State:
        state = copy.deepcopy(
            folder.state.model_copy(update={"rulebook": rulebook, "roster": self._roster})
        )
        decisions, workspace, listed = (
            folder.journal.decisions,
            folder.workspace,
            copy.deepcopy(self._roster),
        )
        for submission in (
            one.submission for one in state.uploads if one.submission.progress is None
        ):
            submission.progress = Progress.NOT_A_NOTEBOOK
            with suppress(LabError):
                submission.progress = self._progress_of(workspace.upload(submission))
        calendar = Ledger(
            folder.state.model_copy(update={"rulebook": rulebook}), decisions
        ).rules.calendar
        earlier = [record.uploads[-1].submission for record in state.students if record.uploads]
        rules = rulebook.rules
        intake = Intake(
            self._uploads,
            workspace.store,
            rules.name,
            calendar,
            listed,
            self._progress_of,
            earlier,
            rules.group_size,
        )
        if not intake.submissions:
            reasons = "".join(f"\n  {path}: {reason}" for path, reason in intake.ignored[:20])
            raise LabError(f"{self._source} has no submission.{reasons}")
        history = History(state.students, listed, calendar, decisions)
        history.add(intake.submissions)
        state.students, state.ignored, state.waiting = history.records, intake.ignored, []
        judge_times(state.students, listed, rules.calendar, datetime.now(UTC))
        return state

    def _progress_of(self, content: bytes) -> Progress:
        digest = hashlib.sha256(content).hexdigest()
        if (progress := self._progress.get(digest)) is None:
            progress = self._progress[digest] = self._find_progress(content)
        return progress


def _keep_lateness(state: State, before: State) -> None:
    """Where neither the time nor the roster is new, a new doubt is a change to be accepted."""
    known = {upload.id: upload for upload in before.uploads}
    for upload in state.uploads:
        old = known.get(upload.id)
        if old and old.submission.submitted_at == upload.submission.submitted_at:
            upload.lateness = [doubt for doubt in upload.lateness if doubt in old.lateness]
