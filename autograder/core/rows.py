"""One student's row. Its status follows from what is still open, part by part."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime

from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.core.record import StudentRecord
from autograder.core.rules import Rules
from autograder.core.submission import Submission
from w2vlab.selfcheck.checks import Finding

LATE_WITHOUT_TIME = Cause(
    "late_without_time", Concern.LATENESS, "the LMS marked it late, but the hand-in time is unknown"
)
TIME_BORROWED = Cause(
    "time_borrowed", Concern.LATENESS, "this upload has no hand-in time but that of the one before"
)
EARNS_LESS = Cause(
    "earns_less",
    Concern.REPLACED,
    "it earns less than the upload that it replaced, and no hand-in time says which is the later",
)
_NOT_MARKED = Cause(
    "not_marked", Concern.BY_EYE, "added after this upload was marked: grade again, or give a mark"
)
_EARLIER_MARK = Cause("earlier_mark", Concern.REPLACED, "the TA's {:g} was for an EARLIER upload")
_ABOVE_MAXIMUM = Cause(
    "above_maximum", Concern.CONTRADICTION, "the TA's {:g} is above today's maximum of {:g}"
)
_UNREADABLE = Cause("unreadable", Concern.BY_EYE, "{}")


@dataclass
class Entry:
    """One student's marks as the gradebook has them, by column."""

    scores: dict[str, float] = field(default_factory=dict)  # with any extra credit
    manual: dict[str, float] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)
    flagged: bool = False
    _: KW_ONLY
    extra: dict[str, float] = field(default_factory=dict)
    comments_on: dict[str, list[str]] = field(default_factory=dict)

    @property
    def by_hand(self) -> dict[str, float]:
        """What a TA's own numbers add up to in each column."""
        return {c: self.manual.get(c, 0) + self.extra.get(c, 0) for c in self.manual | self.extra}


@dataclass
class Row:
    submission: Submission
    status: str
    entry: Entry
    total: float | None = None  # None is not 0: nothing could be marked
    late_penalty: float = 0
    review: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _: KW_ONLY
    late_days: int = 0
    late_percent: float = 0
    open_parts: dict[str, list[Reason]] = field(default_factory=dict)  # each is settled by a mark
    doubts: list[Reason] = field(default_factory=list)  # each is settled by an action of its own
    settled: list[Reason] = field(default_factory=list)
    faults_in: dict[str, list[Finding]] = field(default_factory=dict)


def make_row(
    submission: Submission,
    result: Result,
    entry: Entry,
    rules: Rules,
    record: StudentRecord | None = None,
    class_doubts: Iterable[Reason] = (),
) -> Row:
    record = record or StudentRecord()
    submission = record.dated(submission)
    row = Row(submission, "missing", entry, notes=[*submission.notes, *record.notes, *result.notes])
    if not submission.file:
        return row

    for doubt in dict.fromkeys([*_doubts(submission, result, record), *class_doubts]):
        (row.settled if doubt.key in record.settled else row.doubts).append(doubt)
    row.notes += [f"settled: {doubt.text}" for doubt in row.settled]
    row.faults_in = {column: mark.faults for column, mark in result.marks.items()}
    for column, most in rules.points.items():
        if reasons := _why_open(column, most, submission, result, entry):
            row.open_parts[column] = reasons
    if result.unreadable and not entry.manual.keys() >= rules.points.keys():
        row.status, row.review = (
            "unreadable",
            [result.unreadable, *(doubt.text for doubt in row.doubts)],
        )
        return row

    columns_of = defaultdict[str, list[str]](list)
    for column, reasons in row.open_parts.items():
        for reason in reasons:
            columns_of[reason.text].append(column)
    row.review = [f"{'/'.join(columns)}: {reason}" for reason, columns in columns_of.items()]
    row.review += [doubt.text for doubt in row.doubts]
    if entry.flagged:
        row.review.append("flagged in the formgrader")
    row.status = "review" if row.review else "graded"
    row.notes += [f"{column} was set by a TA" for column in entry.manual]
    row.notes += [f"{column} has {extra:g} extra credit" for column, extra in entry.extra.items()]

    earned = sum(entry.scores.values())
    if submission.submitted_at:
        when = submission.student_id, datetime.fromisoformat(submission.submitted_at)
        row.late_days = rules.calendar.late_days(*when)
        row.late_percent = rules.calendar.late_percent(*when)
        row.late_penalty = round(max(earned, 0) * row.late_percent / 100, 2)
    row.total = round(earned - row.late_penalty, 2)
    return row


def _doubts(submission: Submission, result: Result, record: StudentRecord) -> list[Reason]:
    """Those that belong to no part."""
    doubts = [*submission.doubts, *record.doubts]
    if submission.marked_late and not submission.submitted_at:
        doubts.append(LATE_WITHOUT_TIME())
    if record.time_borrowed and not record.handed_in:
        doubts.append(TIME_BORROWED())
    if result.credit < (record.credit_before or 0):
        doubts.append(EARNS_LESS())
    return doubts


def _why_open(
    column: str, most: float, submission: Submission, result: Result, entry: Entry
) -> list[Reason]:
    reasons = []
    given = entry.by_hand.get(column)
    if given is not None and given == submission.earlier_marks.get(column):
        reasons.append(_EARLIER_MARK(given))
    if column in entry.manual:
        if entry.manual[column] > most:
            reasons.append(_ABOVE_MAXIMUM(entry.manual[column], most))
    elif result.unreadable:
        reasons.append(_UNREADABLE(result.unreadable))
    elif column not in result.marks:
        reasons.append(_NOT_MARKED())
    else:
        reasons += result.marks[column].review
    return reasons
