"""What Gradescope says of a submission: whose it is, when it came, and when it was due."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from autograder.core.calendar import Calendar
from autograder.core.reasons import Cause, Concern
from autograder.core.submission import Submission
from labcheck import LabError
from labcheck.ids import StudentId

_UNREADABLE = Cause("unreadable_metadata", Concern.LATENESS, "{}")
_OTHER_DEADLINE = Cause(
    "other_deadline",
    Concern.LATENESS,
    "Gradescope's due date was used, and costs {:g}%; the deadline in course.toml would cost {:g}%",
)


class _Assignment(BaseModel):
    due_date: datetime | None = None


class _User(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    sid: str | None = None
    assignment: _Assignment | None = None  # with the student's own extension


class Metadata(BaseModel):
    created_at: datetime | None = None
    assignment: _Assignment | None = None
    users: list[_User] | None = None
    problem: str = ""

    @classmethod
    def read(cls, path: Path) -> "Metadata":
        """Someone who tries the bundle may have no such file."""
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"{part}: " for part in first["loc"])
            return cls(problem=f"{path.name} cannot be read ({where}{first['msg']})")

    @property
    def student_ids(self) -> list[str]:
        """Without any that could not be typed into the notebook, and so can match nothing."""
        ids = []
        for user in self.users or []:
            with suppress(LabError):
                ids.append(StudentId.typed(user.sid or "").text)
        return list(filter(None, ids))

    def date(self, submission: Submission, course: Calendar) -> Calendar:
        """Give the submission its time. The calendar has the due date that the student saw."""
        common = self.assignment.due_date if self.assignment else None
        own = [user.assignment.due_date for user in self.users or [] if user.assignment]
        due = max(map(course.local, filter(None, own)), default=common)
        course = course.for_class([submission.student_id])
        calendar = replace(course, due=due) if due else course
        if self.problem:
            submission.doubts.append(_UNREADABLE(self.problem))
        if not self.created_at:
            submission.notes.append("the hand-in time is unknown, so there is no late penalty")
            return calendar
        submission.submitted_at = course.local(self.created_at).isoformat()
        when = submission.student_id, self.created_at
        extended = bool(common and course.local(common) != course.local(calendar.due))
        if not extended and calendar.late_percent(*when) != course.late_percent(*when):
            submission.doubts.append(
                _OTHER_DEADLINE(calendar.late_percent(*when), course.late_percent(*when))
            )
        return calendar
