"""Join a new download to the earlier ones, so that it never makes things worse by accident."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from autograder.core.calendar import Calendar
from autograder.core.reasons import Cause, Concern
from autograder.core.record import StudentRecord
from autograder.core.roster import Roster
from autograder.core.rows import LATE_WITHOUT_TIME
from autograder.core.submission import Progress, Submission
from autograder.store.gradebook import Gradebook
from autograder.store.state import FORMAT_VERSION
from autograder.store.workspace import Workspace

NOT_IN_UPLOAD = "not in the latest upload; kept from an earlier one"
NOT_ON_ROSTER = Cause("not_on_roster", Concern.NOT_ON_ROSTER, "the id is not on the roster")
_ID_GIVEN_AWAY = Cause(
    "id_given_away", Concern.IDENTITY, "the roster now gives this id to another row"
)
_TWO_SENDERS = Cause(
    "two_senders", Concern.IDENTITY, "another LMS user handed in the same file with this id: {}"
)
_REPLACES_ANOTHERS = Cause(
    "replaces_anothers", Concern.IDENTITY, "it replaces {}, which another LMS user handed in"
)
_ALSO_ANOTHERS = Cause("also_anothers", Concern.IDENTITY, "the same file is now also {}'s")
_PASSED_OVER = Cause(
    "passed_over", Concern.REPLACED, "a later download has {} ({}); the marks are still for {}"
)
_DATED_AGAIN = Cause(
    "dated_again",
    Concern.LATENESS,
    "the same file was dated {} before, and is now dated {}; the first counts",
)
_ABOUT_THE_OWNER = {Concern.IDENTITY, Concern.NOT_ON_ROSTER}


def settle_format_1(workspace: Workspace, book: Gradebook) -> None:
    """It took any comment as settling all of a student's doubts."""
    if workspace.format_version == 1:
        for submission in workspace.submissions:
            if book.entry(submission.student_id).comments:
                doubts = [*submission.doubts, LATE_WITHOUT_TIME()]
                workspace.records[submission.student_id].settled = [doubt.key for doubt in doubts]
        workspace.format_version = FORMAT_VERSION


class History:
    def __init__(self, workspace: Workspace, book: Gradebook, calendar: Calendar) -> None:
        self.workspace, self.book, self.calendar = workspace, book, calendar

    def add(
        self, new: dict[str, Submission], roster: Roster, progress: Callable[[bytes], Progress]
    ) -> None:
        """`new` is by roster key. Afterwards the workspace has one submission for each student."""
        earlier = [old for old in self.workspace.submissions if old.file]
        held = {(roster.key(old.student_id), old.digest) for old in earlier}
        arrived = {
            s.digest: s for key, s in new.items() if s.digest and (key, s.digest) not in held
        }
        new = self._joined_by_lms_user(earlier, new, roster)
        merged, joined = dict(new), set[str]()
        for old in earlier:
            key = roster.key(old.student_id)
            if key in joined:  # two rows that only today's roster shows to be one student's
                key = old.student_id
                old.doubts.append(_ID_GIVEN_AWAY())
            joined.add(key)
            if old.progress is None:
                stored = old.digest and self.workspace.upload(old.digest)
                old.progress = progress(stored) if stored else Progress.NOT_A_NOTEBOOK
            if key in new:
                merged[key] = self._choose(old, replace(new[key], student_id=old.student_id))
            elif self._was_renamed(old, arrived.get(old.digest)):
                arrived[old.digest].notes.append(f"this file was listed as {old.student_id} before")
                self.book.forget(old.student_id)
                self.workspace.records.pop(old.student_id, None)
            else:
                listed = (student := roster.find(key)) and student.submitted_at
                moment = self.calendar.local(listed).isoformat() if listed else ""
                notes = list(dict.fromkeys([*old.notes, NOT_IN_UPLOAD]))
                merged[key] = self._again(old, replace(old, submitted_at=moment, notes=notes))
        for key, submission in merged.items():
            submission.doubts = [
                d for d in dict.fromkeys(submission.doubts) if not NOT_ON_ROSTER.gave(d)
            ]
            if roster.students and key not in roster.students:
                submission.doubts.append(NOT_ON_ROSTER())
        for key, student in roster.students.items():
            merged.setdefault(key, Submission(student.student_id, student.name))
        self.workspace.submissions = [merged[key] for key in sorted(merged)]

    def switch(self, old: Submission, new: Submission) -> Submission:
        """Put `new` in the place of `old`, which is kept."""
        before = self.workspace.records[old.student_id]
        others = [other for other in before.others if _content(other) != _content(new)]
        kept = before.dated(old)
        record = StudentRecord(before.by_hand, [*others, kept], notes=[f"replaces {_named(kept)}"])
        self.workspace.records[old.student_id] = record
        return replace(new, earlier_marks=self.book.entry(old.student_id).by_hand)

    def _joined_by_lms_user(
        self, earlier: list[Submission], new: dict[str, Submission], roster: Roster
    ) -> dict[str, Submission]:
        """One LMS user is one row, even if the downloads lead to two ids. The surer id stays."""
        by_user = {_sender(old): old for old in earlier if _sender(old)}
        taken, joined = {roster.key(old.student_id) for old in earlier}, dict(new)
        for key, submission in new.items():
            old = by_user.pop(_sender(submission), None)
            if not old or key in taken or roster.key(old.student_id) in new:
                continue
            if any(doubt.concern == Concern.IDENTITY for doubt in submission.doubts):
                joined[roster.key(old.student_id)] = joined.pop(key)
                continue
            record = self.workspace.records[old.student_id]
            record.notes.append(f"listed as {old.student_id} before")
            self.book.write_by_hand(submission.student_id, record.by_hand)
            self.book.forget(old.student_id)
            self.workspace.records[submission.student_id] = self.workspace.records.pop(
                old.student_id
            )
            old.doubts = [doubt for doubt in old.doubts if doubt.concern != Concern.IDENTITY]
            for one in (old, *record.others):
                one.student_id = submission.student_id
        return joined

    def _choose(self, old: Submission, new: Submission) -> Submission:
        record = self.workspace.records[old.student_id]
        same_sender = _same_sender(old, new)
        if _content(new) == _content(old):
            if not same_sender:
                _add_once(record.doubts, _TWO_SENDERS(new.file))
            return self._again(old, new)
        order = _order(new.submitted_at, old.submitted_at)
        seen = [other for other in record.others if _content(other) == _content(new)]
        # A roster has one time for each student, so it dates an old download like the newest.
        if seen and (order <= 0 or seen[0].submitted_at == new.submitted_at):
            if order == 0 and new.progress == old.progress:
                note = f"a later download has the replaced {new.file} again; it does not count"
                _add_once(record.notes, note)
            return old
        if (new.progress or 0) < (old.progress or 0) or order < 0:
            why = "was handed in earlier" if order < 0 else new.problem or "has less of an answer"
            passed_over = _PASSED_OVER(new.file, why, old.file)
            if same_sender and (order < 0 or new.progress == Progress.NOT_A_NOTEBOOK):
                record.notes.append(passed_over.text)
            else:
                record.doubts.append(passed_over)
            record.others = [*(other for other in record.others if other not in seen), new]
            # An LMS takes feedback only under the name of its current upload.
            return replace(old, lms=new.lms or old.lms) if same_sender and order >= 0 else old

        return self._replace(old, new, surely_later=order > 0 and not seen)

    def _replace(self, old: Submission, new: Submission, surely_later: bool) -> Submission:
        result = self.workspace.cached(old)
        new = self.switch(old, new)
        record = self.workspace.records[old.student_id]
        if result and not surely_later:
            record.credit_before = result.credit
        if not _same_sender(old, new):
            record.doubts.append(_REPLACES_ANOTHERS(old.file))
        # A roster that was not renewed gives the new upload the old one's time.
        moment = record.others[-1].submitted_at
        if moment and new.submitted_at in ("", old.submitted_at):
            new.submitted_at = moment
            record.time_borrowed = bool(self.calendar.late.percent_per_day)
        return new

    def _again(self, old: Submission, new: Submission) -> Submission:
        """The same file keeps its hand-in time, unless a download shows that it came earlier."""
        record = self.workspace.records[old.student_id]
        moment = new.submitted_at or old.submitted_at
        order = _order(new.submitted_at, old.submitted_at)
        if order and record.time_borrowed:
            record.time_borrowed = False
        elif order:
            before, now = _shown(old.submitted_at), _shown(moment)
            if order < 0:
                record.notes.append(
                    f"the same file was dated {before} before, and is now dated {now}"
                )
            elif self._percent(new) != self._percent(old):
                _add_once(record.doubts, _DATED_AGAIN(before, now))
            moment = moment if order < 0 else old.submitted_at
        return replace(
            new,
            submitted_at=moment,
            marked_late=old.marked_late or new.marked_late,
            earlier_marks=old.earlier_marks,
            lms=(new.lms or old.lms) if _same_sender(old, new) else old.lms,
        )

    def _percent(self, submission: Submission) -> float:
        moment = datetime.fromisoformat(submission.submitted_at)
        return self.calendar.late_percent(submission.student_id, moment)

    def _was_renamed(self, old: Submission, new: Submission | None) -> bool:
        """Whether a TA has given a file of doubtful ownership to its real owner."""
        doubtful = any(doubt.concern in _ABOUT_THE_OWNER for doubt in old.doubts)
        record = self.workspace.records[old.student_id]
        if not (new and doubtful and _same_sender(old, new)):
            return False
        if record.by_hand or record.settled or record.others:
            _add_once(record.doubts, _ALSO_ANOTHERS(new.student_id))
            return False
        return True


def _add_once(items: list[Any], item: object) -> None:
    if item not in items:
        items.append(item)


def _content(submission: Submission) -> object:
    return (submission.digest, submission.modules) if submission.digest else submission.file


def _sender(submission: Submission) -> tuple[str, str] | None:
    lms = submission.lms
    return (lms.system, lms.user) if lms and lms.user else None


def _same_sender(old: Submission, new: Submission) -> bool:
    one, other = _sender(old), _sender(new)
    return not (one and other) or one == other or one[0] != other[0]


def _order(first: str, second: str) -> int:
    """1 if the first time is the later, -1 if it is the earlier, and else 0."""
    if not (first and second):
        return 0
    one, other = datetime.fromisoformat(first), datetime.fromisoformat(second)
    return (one > other) - (one < other)


def _shown(moment: str) -> str:
    return moment[:16].replace("T", " ")


def _named(submission: Submission) -> str:
    moment = submission.submitted_at
    return f"{submission.file} of {_shown(moment)}" if moment else submission.file
