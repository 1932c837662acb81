"""One student's row: their marks, and what is still open."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.core.course import Sheet
from autograder.core.marks import Concern, Doubt, Result
from autograder.core.submission import Submission


@dataclass
class Entry:
    """One student's marks as the gradebook has them."""

    scores: dict[str, float] = field(default_factory=dict)
    manual: dict[str, float] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)
    flagged: bool = False


@dataclass
class Row:
    submission: Submission
    status: str
    entry: Entry
    total: float | None = None  # None is not 0: nothing could be marked
    late_penalty: float = 0
    review: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def make_row(submission: Submission, result: Result, entry: Entry, course: Sheet) -> Row:
    row = Row(submission, "graded", entry, notes=[*submission.notes, *result.notes])
    if not submission.file:
        row.status = "missing"
        return row
    if result.unreadable and not entry.manual.keys() >= course.points.keys():
        row.status, row.review = "unreadable", [result.unreadable]
        return row

    row.faults = [fault for mark in result.marks.values() for fault in mark.faults]
    reasons: dict[str, list[str]] = {}
    for column, mark in result.marks.items():
        if mark.review and column not in entry.manual:
            reasons.setdefault(mark.review, []).append(column)
    row.review = [f"{'/'.join(columns)}: {reason}" for reason, columns in reasons.items()]
    doubts = list(submission.doubts)
    if submission.marked_late and not submission.submitted_at:
        doubts.append(
            Doubt("the LMS marked it late, but the hand-in time is unknown", Concern.LATENESS)
        )
    # These belong to no column, so a comment is how a TA says that they have looked.
    (row.notes if entry.comments else row.review).extend(doubts)
    if entry.flagged:
        row.review.append("flagged in the formgrader")
    row.status = "review" if row.review else "graded"

    for column, score in entry.manual.items():
        old = " for an EARLIER upload" * (submission.earlier_marks.get(column) == score)
        row.notes.append(f"{column} was set by a TA{old}")
    earned = sum(entry.scores.values())
    if submission.submitted_at:
        handed_in = datetime.fromisoformat(submission.submitted_at)
        percent = course.calendar.late_percent(submission.student_id, handed_in)
        row.late_penalty = round(max(earned, 0) * percent / 100, 2)
    row.total = round(earned - row.late_penalty, 2)
    return row
