"""One student's row of grades.csv, and the files that hold the rows."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.course import Course
from autograder.gradebook import Entry
from autograder.intake import Submission
from autograder.marks import Result
from w2vlab import LabError
from w2vlab._support.files import replacing

Value = str | float | None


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


def make_row(submission: Submission, result: Result, entry: Entry, course: Course) -> Row:
    row = Row(submission, "graded", entry, notes=[*submission.notes, *result.notes])
    if not submission.file:
        row.status = "missing"
        return row
    if result.unreadable and not entry.manual.keys() >= course.points.keys():
        row.status, row.review = "unreadable", [result.unreadable]
        return row

    row.faults = result.marks["model"].faults if result.marks else []
    reasons: dict[str, list[str]] = {}
    for column, mark in result.marks.items():
        if mark.review and column not in entry.manual:
            reasons.setdefault(mark.review, []).append(column)
    row.review = [f"{'/'.join(columns)}: {reason}" for reason, columns in reasons.items()]
    doubts = list(submission.doubts)
    if submission.marked_late and not submission.submitted_at:
        doubts.append("the LMS marked it late, but the hand-in time is unknown")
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
        percent = course.late_percent(submission.student_id, handed_in)
        row.late_penalty = round(max(earned, 0) * percent / 100, 2)
    row.total = round(earned - row.late_penalty, 2)
    return row


def grade_table(rows: list[Row], course: Course) -> list[list[Value]]:
    header = ["student_id", "status", "total", *course.points]
    header += ["late_penalty", "submitted_at", "review", "notes", "comments", "name", "file"]
    table: list[list[Value]] = [list(header)]
    for row in rows:
        submission, marked = row.submission, row.total is not None
        table.append(
            [
                submission.student_id,
                row.status,
                row.total,
                *(row.entry.scores.get(column) for column in course.points),
                row.late_penalty if marked else None,
                submission.submitted_at or ("unknown" if submission.file else ""),
                "; ".join(row.review),
                "; ".join(row.notes),
                "\n".join(row.entry.comments),
                submission.name,
                submission.file,
            ]
        )
    return table


def write_csv(path: Path, table: Sequence[Sequence[Value]]) -> None:
    try:
        # Excel reads a CSV as UTF-8 only if it starts with a byte order mark.
        with (
            replacing(path) as scratch,
            scratch.open("w", encoding="utf-8-sig", newline="") as file,
        ):
            csv.writer(file).writerows([_csv_text(value) for value in row] for row in table)
    except PermissionError:
        raise LabError(f"Cannot write {path}. Close it in Excel, and run this again.") from None


def write_xlsx(path: Path, table: list[list[Value]]) -> None:
    """The same table with typed cells: Excel drops an id's leading zeros from any CSV."""
    from xlsxwriter import Workbook

    as_text = {"strings_to_formulas": False, "strings_to_urls": False}
    with replacing(path) as scratch, Workbook(scratch, as_text) as workbook:
        sheet = workbook.add_worksheet("grades")
        for number, row in enumerate(table):
            # write_row would still take {=...} for a formula.
            for column, value in enumerate(row):
                (sheet.write_string if isinstance(value, str) else sheet.write)(
                    number, column, value
                )
        sheet.freeze_panes(1, 1)
        sheet.autofit()


def _csv_text(value: Value) -> str:
    if value is None or not isinstance(value, str):
        return "" if value is None else f"{value:g}"
    # A quote stops a formula, also after a semicolon, where some regions' Excel splits a line.
    return re.sub(r"(^|[;\t\r\n])(?=\s*[=+\-@])", r"\1'", value.replace("\0", ""))
