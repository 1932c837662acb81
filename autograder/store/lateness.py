"""A penalty, or its absence, needs a time that we are sure of. This finds where we are not."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time

from autograder.core.calendar import Calendar
from autograder.core.reasons import Cause, Concern, Reason
from autograder.core.record import StudentRecord
from autograder.core.roster import Roster, Timing
from autograder.core.submission import Progress, Submission
from autograder.intake.causes import UNREADABLE_TIME

_WHEN = Concern.LATENESS
_NO_TIME = Cause("no_time", _WHEN, "others have a hand-in time, and this upload has none")
_FAR = Cause("far_time", _WHEN, "the hand-in time {} is months from the deadline")
_FUTURE = Cause("future_time", _WHEN, "the hand-in time {} is in the future")
_DAY_ONLY = Cause(
    "day_only", _WHEN, "the roster has only the day, and the penalty depends on the hour"
)
_MAYBE_LATE = Cause("maybe_late", _WHEN, 'it is late if the column "{}" has the hand-in time: {}')
_LATE_FOR_THE_LMS = Cause("late_for_lms", _WHEN, "the LMS marked it late, but its time is not")
_OTHER_DEADLINE = Cause(
    "lms_deadline", _WHEN, "the LMS's deadline for it is {}, and that in course.toml is {}"
)
_STATUS = Cause("unread_status", Concern.REPLACED, "we cannot read the LMS's status for it: {}")
_DRAFT = Cause("draft", Concern.REPLACED, "the LMS has it as a draft, which was never submitted")


def judge_times(
    records: list[StudentRecord], roster: Roster, calendar: Calendar, now: datetime
) -> None:
    """Keep the LMS's extensions in the records, and give each upload that counts its doubts."""
    calendar = calendar.for_class(record.student_id for record in records)
    handed_in = [record.uploads[-1].submission for record in records if record.uploads]
    # One student's timestamp.txt does not make a class with times.
    has_times = (
        any(student.submitted_at for student in roster.students.values())
        or bool(roster.system and "time" in roster.columns)
        or 10 * sum(bool(one.submitted_at) for one in handed_in) >= max(len(handed_in), 1)
    )
    for record in records:
        timing = listed.timing if (listed := roster.find(record.student_id)) else Timing()
        if timing.due and timing.is_extension:
            record.extension = max(
                map(calendar.local, filter(None, [timing.due, record.extension]))
            )
        for upload in record.uploads[-1:]:
            own = _Case(upload.submission, timing, calendar, record.extension)
            upload.lateness = [_DRAFT()] if timing.is_draft else []
            upload.lateness += [_STATUS(timing.unread_status)] if timing.unread_status else []
            can_lose = upload.submission.progress != Progress.BLANK and calendar.late.max_percent
            if can_lose and calendar.late.percent_per_day:
                upload.lateness += own.doubts(has_times, now)


class _Case:
    def __init__(
        self, submission: Submission, timing: Timing, course: Calendar, extension: datetime | None
    ) -> None:
        self.submission, self.timing, self.course = submission, timing, course
        self.id = submission.student_id
        self.calendar = course.extended({self.id: extension} if extension else {})

    def doubts(self, class_has_times: bool, now: datetime) -> Iterator[Reason]:
        submission = self.submission
        is_asked = submission.marked_late or any(d.concern == _WHEN for d in submission.doubts)
        if self.timing.problem:
            yield UNREADABLE_TIME("the roster", self.timing.problem)
        elif submission.submitted_at:
            yield from self._about(datetime.fromisoformat(submission.submitted_at), now)
        elif class_has_times and not is_asked:
            yield _NO_TIME()
        for header, moment in self.timing.unclear:
            if self._percent(moment) and self.calendar.is_near(self.id, moment):
                yield _MAYBE_LATE(header, self._shown(moment))

    def _about(self, moment: datetime, now: datetime) -> Iterator[Reason]:
        calendar, timing, percent = self.calendar, self.timing, self._percent(moment)
        start = (
            datetime.combine(moment.date(), time(), moment.tzinfo) if timing.day_only else moment
        )
        if not calendar.is_near(self.id, moment):
            yield _FAR(self._shown(moment))
        elif percent and start > now:  # before a deadline that is still ahead, any time will do
            yield _FUTURE(self._shown(moment))
        elif percent != self._percent(start):
            yield _DAY_ONLY()
        elif self.submission.marked_late and moment <= calendar.deadline():
            yield _LATE_FOR_THE_LMS()
        # An extension that only one of the two has is no disagreement.
        in_course = self.course.deadline(self.id)
        is_granted = in_course != self.course.deadline()
        is_shorter = timing.due and calendar.local(timing.due) < self.course.deadline()
        if timing.due and (timing.is_extension == is_granted or (is_shorter and not is_granted)):
            by_lms = replace(self.course, due=timing.due, extensions={})
            if by_lms.late_percent("", moment) != self.course.late_percent(self.id, moment):
                yield _OTHER_DEADLINE(self._shown(timing.due), self._shown(in_course))

    def _percent(self, moment: datetime) -> float:
        return self.calendar.late_percent(self.id, moment)

    def _shown(self, moment: datetime) -> str:
        return f"{self.calendar.local(moment):%Y-%m-%d %H:%M}"
