"""The rows as grades.csv and grades.xlsx."""

import csv
import io
import re
from collections.abc import Sequence

from autograder.core.rows import Row
from autograder.core.rules import Rules

Value = str | float | None
_FORMULA, _ANY_FORMULA = (re.compile(rf"({at})(?=\s*[=+\-@])") for at in ("^", "^|[;\t\r\n]"))


class _Prose(str):
    """A TA's own text, whose lists and formulas must stay as they were typed."""


def grade_table(rows: list[Row], course: Rules) -> list[list[Value]]:
    header = ["student_id", "status", "total", *course.points]
    header += [
        "late_penalty",
        "submitted_at",
        "review",
        "notes",
        "comments",
        "name",
        "file",
        "extra credit",  # with a space, so that no graded cell can have this name
        "group members",
        "own adjustment",
    ]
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
                _Prose("\n".join(row.entry.comments)),
                submission.name,
                submission.file,
                sum(row.entry.extra.values()) if marked else None,
                " ".join(row.group),
                row.entry.adjustment if marked else None,
            ]
        )
    return table


def as_csv(table: Sequence[Sequence[Value]]) -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text).writerows([_csv_text(value) for value in row] for row in table)
    return text.getvalue().encode("utf-8-sig")  # or Excel does not read it as UTF-8


def as_xlsx(table: list[list[Value]]) -> bytes:
    """The same table with typed cells: Excel drops an id's leading zeros from any CSV."""
    from xlsxwriter import Workbook

    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with Workbook(content := io.BytesIO(), options) as workbook:
        sheet = workbook.add_worksheet("grades")
        for number, row in enumerate(table):
            # write_row would still take {=...} for a formula.
            for column, value in enumerate(row):
                write = sheet.write_string if isinstance(value, str) else sheet.write
                write(number, column, value)
        sheet.freeze_panes(1, 1)
        sheet.autofit()
    return content.getvalue()


def _csv_text(value: Value) -> str:
    if value is None or not isinstance(value, str):
        return "" if value is None else f"{value:g}"
    # A quote stops a formula, also after a semicolon, where some regions' Excel splits a line.
    formula = _FORMULA if isinstance(value, _Prose) else _ANY_FORMULA
    return formula.sub(r"\1'", value.replace("\0", ""))
