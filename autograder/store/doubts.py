"""Why a TA must look at a student's case, besides its parts. What is unknown is never taken as empty."""

from collections.abc import Collection, Iterator
from datetime import datetime

from autograder.core.decisions import Decisions, Kind
from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.core.record import KeptUpload
from autograder.core.roster import Roster
from autograder.core.rules import Rules
from autograder.core.submission import Submission
from autograder.intake.causes import ROSTER_ROW
from autograder.store.cases import Case
from autograder.store.history import SAME_FILE
from autograder.store.state import State

NOT_ON_ROSTER = Cause("not_on_roster", Concern.NOT_ON_ROSTER, "the id is not on the roster")
DAMAGED = Cause(
    "damaged",
    Concern.MISSING,
    "the folder's copy of the upload is damaged, or has not synced yet: grade its download again",
)
_ELSEWHERE = Cause(
    "elsewhere",
    Concern.MISSING,
    "another copy of the folder has an upload that this one lacks, {1}: grade that download here too",
)
_NOT_DOWNLOADED = Cause(
    "not_downloaded",
    Concern.MISSING,
    "the roster has a hand-in of {}, but no download has its file: download the work again",
)
_TIME_BORROWED = Cause(
    "time_borrowed", Concern.LATENESS, "this upload has no hand-in time but that of the one before"
)
_EARNS_LESS = Cause(
    "earns_less",
    Concern.REPLACED,
    "it earns less than the upload that it replaced, and no hand-in time says which is the later",
)
_HAS_OWN_UPLOAD = Cause(
    "has_own_upload", Concern.REPLACED, "a TA gave this upload to the student, who also has {}"
)
_ONE_MEMBERS_EXTENSION = Cause(
    "members_extension", Concern.LATENESS, "an extension covers only some of the group's members"
)
_OTHER_TESTS = Cause(
    "other_tests",
    Concern.CONTRADICTION,
    "it was marked by newer tests than the class: accept those with `grade --accept`",
)


def result_of(upload: KeptUpload) -> Result:
    return upload.marking.result if upload.marking else Result(unreadable=upload.submission.problem)


class Doubts:
    def __init__(
        self,
        state: State,
        decisions: Decisions,
        rules: Rules,
        roster: Roster,
        damaged: Collection[str],
    ) -> None:
        self._decisions, self._rules, self._roster = decisions, rules, roster
        self._damaged, self._marker_hash = damaged, state.rulebook.marker_hash
        here = {key for upload in state.uploads for key in upload.ids}
        self.elsewhere = [
            one for one in decisions.current_of(Kind.UPLOAD) if one.upload not in here
        ]

    def of(self, case: Case, submission: Submission, is_given: bool) -> list[Reason]:
        """`submission` is the upload that counts, as this student's."""
        doubts, listed = list(submission.doubts), self._roster.find(case.student_id)
        if self._decisions.value(case.topic(Kind.MEMBERS)):
            doubts = [doubt for doubt in doubts if doubt.concern != Concern.GROUP]
        if upload := case.upload:
            doubts += [*self._of_upload(case, upload, is_given), *upload.lateness]
            doubts += [_TIME_BORROWED()] if upload.time_borrowed else []
            if self._decisions.value(case.topic(Kind.HANDED_IN)):
                doubts = [doubt for doubt in doubts if doubt.concern != Concern.LATENESS]
            doubts += self._of_extensions(case, submission.submitted_at)
        elif listed and listed.submitted_at and not listed.timing.is_draft:
            is_decided = (
                self._decisions.value(case.topic(kind)) for kind in (Kind.EXCUSED, Kind.NO_FILE)
            )
            if not any(is_decided):
                doubts.append(_NOT_DOWNLOADED(f"{listed.submitted_at:%Y-%m-%d %H:%M}"))
        if listed and listed.problem:
            doubts.append(ROSTER_ROW(listed.problem))
        for one in self.elsewhere:
            if one.student in case.keys or one.student_id == case.student_id:
                doubts.append(_ELSEWHERE(one.upload, one.new))
        return doubts

    def _of_upload(self, case: Case, upload: KeptUpload, is_given: bool) -> Iterator[Reason]:
        others = [one.submission for one in case.uploads[:-1]]
        has_both = any(other.digest == upload.submission.digest for other in others)
        for doubt in upload.doubts:
            # To say whose it is does not explain why somebody else has the same file.
            is_open = any(cause.gave(doubt) for cause in SAME_FILE) and not has_both
            if is_open or not (is_given and doubt.concern == Concern.IDENTITY):
                yield doubt
        if self._roster.students and not self._roster.find(case.student_id):
            yield NOT_ON_ROSTER()
        yield from case.doubts
        for other in case.uploads[:-1] if upload is case.latest else ():
            if other.id == upload.replaced and self._earned(upload) < self._earned(other):
                yield _EARNS_LESS()
            if is_given and other.submission.content != upload.submission.content:
                yield _HAS_OWN_UPLOAD(other.submission.file)
        if upload.id in self._damaged:
            yield DAMAGED()
        if upload.marking:
            yield from upload.marking.class_doubts
            if upload.marking.marker_hash != self._marker_hash:
                yield _OTHER_TESTS()

    def _of_extensions(self, case: Case, handed_in: str) -> Iterator[Reason]:
        if handed_in:
            moment, calendar = datetime.fromisoformat(handed_in), self._rules.calendar
            if len({calendar.late_percent(one.student_id, moment) for one in case.group}) > 1:
                yield _ONE_MEMBERS_EXTENSION()

    def _earned(self, upload: KeptUpload) -> float:
        marks, points = result_of(upload).marks, self._rules.points
        return round(sum(marks[c].points(most) for c, most in points.items() if c in marks), 2)
