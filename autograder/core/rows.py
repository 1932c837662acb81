"""One student's row. Its status follows from what is still open, part by part."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import datetime

from autograder.core.decisions import Decision
from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.core.rubric import Given, Item
from autograder.core.rules import Rules
from autograder.core.submission import Submission

_NOT_MARKED = Cause(
    "not_marked", Concern.BY_EYE, "it has no automatic mark: grade again, or give a mark"
)
_NO_FILE = Cause("no_file", Concern.BY_EYE, "there is no file, so a TA gives the mark")
_OTHER_MAXIMUM = Cause(
    "other_maximum",
    Concern.CONTRADICTION,
    "the TA's {:g} was out of {:g}, and the part now has {:g} points",
)
_ABOVE_MAXIMUM = Cause(
    "above_maximum", Concern.CONTRADICTION, "the TA's {:g} is above the maximum of {:g}"
)
_ENCLOSED = Cause(
    "enclosed", Concern.BY_EYE, "the notebook has no answer, but another file of the download may"
)
PASSED_ON = Cause("passed_on", Concern.BY_EYE, "passed to the instructor: {}")
_UNREADABLE = Cause("unreadable", Concern.BY_EYE, "{}")
_LATE_WITHOUT_TIME = Cause(
    "late_without_time", Concern.LATENESS, "the LMS marked it late, but the hand-in time is unknown"
)


@dataclass
class Entry:
    """One student's marks, by column, with what TAs have entered."""

    scores: dict[str, float] = field(default_factory=dict)  # with any extra credit
    manual: dict[str, float] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)
    flagged: bool = False
    _: KW_ONLY
    out_of: dict[str, float] = field(default_factory=dict)  # what each manual mark was out of
    given: dict[str, Given] = field(default_factory=dict)  # what each manual mark is made of
    marked_by: dict[str, str] = field(default_factory=dict)
    items: dict[str, list[Item]] = field(default_factory=dict)  # of each part, as it was marked
    outdated: list[str] = field(
        default_factory=list
    )  # parts whose changed items would move the mark
    held: dict[str, list[Reason]] = field(default_factory=dict)  # open, whatever the mark
    passed_on: dict[str, str] = field(default_factory=dict)  # the note; "" is the whole case
    extra: dict[str, float] = field(default_factory=dict)
    comments_on: dict[str, list[str]] = field(default_factory=dict)
    settled: list[str] = field(default_factory=list)  # the keys of doubts
    excused: bool = False
    without_file: bool = False
    adjustment: float = 0  # for this student alone, after any late penalty


@dataclass(frozen=True)
class Conflict:
    """Decisions that a TA must choose between, or those that were made for an earlier upload."""

    title: str
    options: tuple[Decision, ...]
    is_dispute: bool

    @property
    def text(self) -> str:
        given = " or ".join(
            f"{shorten(one.in_words, 80) or 'none'} ({one.who})" for one in self.options
        )
        if self.is_dispute:
            return f"TAs differ on {self.title}: {given}"
        return f"{self.title} was for an EARLIER upload, and is held back: {given}"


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
    result: Result = field(default_factory=Result)
    late_days: int = 0
    late_percent: float = 0
    open_parts: dict[str, list[Reason]] = field(default_factory=dict)  # each is settled by a mark
    doubts: list[Reason] = field(default_factory=list)  # each is settled by an action of its own
    settled: list[Reason] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    group: tuple[str, ...] = ()  # every member's id, where several made the work
    work_key: str = ""  # stands for the student or the group where names are hidden
    is_given: bool = False  # the upload came under another student's id

    @property
    def student_id(self) -> str:
        return self.submission.student_id

    @property
    def can_be_marked(self) -> bool:
        return bool(self.submission.file or self.entry.without_file)

    @property
    def is_final(self) -> bool:
        return self.status in ("graded", "excused")

    def mark_so_far(self, column: str) -> float | None:
        """None where the part is open, and nobody has given it any points yet."""
        score = self.entry.scores.get(column)
        return (
            score if score or column in self.entry.manual or column not in self.open_parts else None
        )

    @property
    def outcome(self) -> str:
        """The total if it is final, and else the status."""
        return f"{self.total:g}" if self.status == "graded" else self.status

    def for_the_group(self) -> "Row":
        """What every member may read: nothing that is this member's alone."""
        earned = round(sum(self.entry.scores.values()), 2)
        return replace(
            self,
            submission=replace(
                self.submission, student_id=" and ".join(self.group) or self.student_id
            ),
            entry=replace(self.entry, adjustment=0),
            total=earned,
            late_penalty=0,
        )


def make_row(
    submission: Submission,
    result: Result,
    entry: Entry,
    rules: Rules,
    conflicts: Sequence[Conflict] = (),
) -> Row:
    notes = [*submission.notes, *result.notes]
    row = Row(submission, "missing", entry, notes=notes, result=result, conflicts=list(conflicts))
    if entry.excused:
        row.status = "excused"
    elif row.can_be_marked:
        _find_what_is_open(row, rules)
        _add_up(row, rules)
    else:
        _sort_doubts(row)
        row.review += [doubt.text for doubt in row.doubts]
    row.review += [conflict.text for conflict in conflicts]
    if note := entry.passed_on.get(""):
        row.review.append(PASSED_ON(note).text)
    if entry.flagged:
        row.review.append("flagged in the formgrader")
    if row.review and row.status != "unreadable":
        row.status = "review"
    return row


def _sort_doubts(row: Row) -> None:
    submission, entry = row.submission, row.entry
    doubts = list(submission.doubts)
    if submission.marked_late and not submission.submitted_at:
        doubts.append(_LATE_WITHOUT_TIME())
    for doubt in dict.fromkeys(doubts):
        (row.settled if doubt.key in entry.settled else row.doubts).append(doubt)
    row.notes += [f"settled: {doubt.text}" for doubt in row.settled]


def _find_what_is_open(row: Row, rules: Rules) -> None:
    entry = row.entry
    _sort_doubts(row)
    columns_of = defaultdict[str, list[str]](list)
    for column in rules.marked:
        passed_on = [PASSED_ON(note)] if (note := entry.passed_on.get(column)) else []
        for reason in [*_why_open(row, column, rules), *entry.held.get(column, []), *passed_on]:
            row.open_parts.setdefault(column, []).append(reason)
            columns_of[reason.text].append(column)
    if row.result.unreadable and not entry.manual.keys() >= set(rules.marked):
        row.status, row.review = "unreadable", [row.result.unreadable]
    else:
        row.status = "graded"
        row.review = [f"{'/'.join(columns)}: {reason}" for reason, columns in columns_of.items()]
    row.review += [doubt.text for doubt in row.doubts]


def _why_open(row: Row, column: str, rules: Rules) -> list[Reason]:
    most = rules.points[column]
    if (given := row.entry.manual.get(column)) is not None:
        if (then := row.entry.out_of.get(column, most)) != most:
            return [_OTHER_MAXIMUM(given, then, most)]
        return [_ABOVE_MAXIMUM(given, most)] if given > most else []
    if not row.submission.file:
        return [_NO_FILE()]
    if row.result.unreadable:
        return [_UNREADABLE(row.result.unreadable)]
    if not (mark := row.result.marks.get(column)):
        return [_NOT_MARKED()]
    if mark.blank and row.submission.enclosed and column not in rules.checks:
        return [_ENCLOSED(evidence=row.submission.enclosed)]
    return mark.review


def _add_up(row: Row, rules: Rules) -> None:
    entry, submission = row.entry, row.submission
    for column, most in rules.points.items():
        mark = row.result.marks.get(column)
        score = entry.manual.get(column, mark.points(most) if mark else None)
        if score is not None:
            entry.scores[column] = round(score + entry.extra.get(column, 0), 2)
    if row.status == "unreadable":
        return
    row.notes += [f"{column} was set by a TA" for column in entry.manual]
    row.notes += [f"{column} has {extra:g} extra credit" for column, extra in entry.extra.items()]
    earned = sum(entry.scores.values())
    if submission.submitted_at:
        when = submission.student_id, datetime.fromisoformat(submission.submitted_at)
        row.late_days = rules.calendar.late_days(*when)
        row.late_percent = rules.calendar.late_percent(*when)
        row.late_penalty = round(max(earned, 0) * row.late_percent / 100, 2)
    row.total = max(round(earned - row.late_penalty + entry.adjustment, 2), 0.0)


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
