"""One student's row. Its status follows from what is still open, part by part."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime

from autograder.core.course import Sheet
from autograder.core.docket import Docket
from autograder.core.marks import Concern, Doubt, Result
from autograder.core.submission import Submission

LATE_WITHOUT_TIME = Doubt(
    "the LMS marked it late, but the hand-in time is unknown", Concern.LATENESS
)
_TIME_BORROWED = Doubt(
    "this upload has no hand-in time but that of the one before", Concern.LATENESS
)
_EARNS_LESS = Doubt(
    "it earns less than the upload that it replaced, and no hand-in time says which is the later",
    Concern.REPLACED,
)
_NOT_MARKED = Doubt(
    "added after this upload was marked: grade again, or give a mark", Concern.BY_EYE
)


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
    faults: list[str] = field(default_factory=list)
    _: KW_ONLY
    late_days: int = 0
    late_percent: float = 0
    open_parts: dict[str, list[str]] = field(default_factory=dict)  # each is settled by a mark
    doubts: list[Doubt] = field(default_factory=list)  # each is settled by an action of its own
    settled: list[Doubt] = field(default_factory=list)
    faults_in: dict[str, list[str]] = field(default_factory=dict)


def make_row(
    submission: Submission,
    result: Result,
    entry: Entry,
    sheet: Sheet,
    docket: Docket | None = None,
    class_doubts: Iterable[Doubt] = (),
) -> Row:
    docket = docket or Docket()
    submission = docket.dated(submission)
    row = Row(submission, "missing", entry, notes=[*submission.notes, *docket.notes, *result.notes])
    if not submission.file:
        return row

    for doubt in dict.fromkeys([*_doubts(submission, result, docket), *class_doubts]):
        (row.settled if doubt in docket.settled else row.doubts).append(doubt)
    row.notes += [f"settled: {doubt}" for doubt in row.settled]
    row.faults_in = {column: mark.faults for column, mark in result.marks.items()}
    row.faults = [fault for faults in row.faults_in.values() for fault in faults]
    for column, most in sheet.points.items():
        if reasons := _why_open(column, most, submission, result, entry):
            row.open_parts[column] = reasons
    if result.unreadable and not entry.manual.keys() >= sheet.points.keys():
        row.status, row.review = "unreadable", [result.unreadable, *row.doubts]
        return row

    columns_of = defaultdict[str, list[str]](list)
    for column, reasons in row.open_parts.items():
        for reason in reasons:
            columns_of[reason].append(column)
    row.review = [f"{'/'.join(columns)}: {reason}" for reason, columns in columns_of.items()]
    row.review += [*row.doubts, *["flagged in the formgrader"] * entry.flagged]
    row.status = "review" if row.review else "graded"
    row.notes += [f"{column} was set by a TA" for column in entry.manual]
    row.notes += [f"{column} has {extra:g} extra credit" for column, extra in entry.extra.items()]

    earned = sum(entry.scores.values())
    if submission.submitted_at:
        when = submission.student_id, datetime.fromisoformat(submission.submitted_at)
        row.late_days = sheet.calendar.late_days(*when)
        row.late_percent = sheet.calendar.late_percent(*when)
        row.late_penalty = round(max(earned, 0) * row.late_percent / 100, 2)
    row.total = round(earned - row.late_penalty, 2)
    return row


def credit_of(result: Result) -> float:
    return round(sum(mark.credit for mark in result.marks.values()), 6)


def _doubts(submission: Submission, result: Result, docket: Docket) -> list[Doubt]:
    """Those that belong to no part."""
    doubts = [*submission.doubts, *docket.doubts]
    if submission.marked_late and not submission.submitted_at:
        doubts.append(LATE_WITHOUT_TIME)
    if docket.time_borrowed and not docket.handed_in:
        doubts.append(_TIME_BORROWED)
    if credit_of(result) < (docket.credit_before or 0):
        doubts.append(_EARNS_LESS)
    return doubts


def _why_open(
    column: str, most: float, submission: Submission, result: Result, entry: Entry
) -> list[str]:
    reasons: list[str] = []
    given = entry.by_hand.get(column)
    if given is not None and given == submission.earlier_marks.get(column):
        reasons.append(Doubt(f"the TA's {given:g} was for an EARLIER upload", Concern.REPLACED))
    if column in entry.manual:
        if entry.manual[column] > most:
            text = f"the TA's {entry.manual[column]:g} is above today's maximum of {most:g}"
            reasons.append(Doubt(text, Concern.CONTRADICTION))
    elif result.unreadable:
        reasons.append(Doubt(result.unreadable, Concern.BY_EYE))
    elif column not in result.marks:
        reasons.append(_NOT_MARKED)
    elif result.marks[column].review:
        reasons.append(result.marks[column].review)
    return reasons
