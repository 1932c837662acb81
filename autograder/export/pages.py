"""The feedback of each student, and the page about the whole class."""

import re
import statistics
import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from nbformat import v4

from autograder.core.decisions import Decision
from autograder.core.marks import Illustration
from autograder.core.rows import Row
from autograder.core.rules import Rules
from autograder.core.submission import Progress
from autograder.export.markup import as_typed, rendered
from autograder.export.returns_marks import Returned
from w2vlab.selfcheck.checks import Finding

TEMPLATES = Environment(
    loader=PackageLoader("autograder.export"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "number": lambda value: "–" if value is None else f"{value:g}",
    # Odd pieces lie between backticks. The template escapes every piece.
    "pieces": lambda text: re.split("`([^`]+)`", text),
    "plain": lambda text: re.sub(r"([\\`*_\[\]<>#|$&~!])", r"\\\1", " ".join(text.split())),
    "markdown": rendered,
    "as_typed": as_typed,
    "local": lambda text, calendar: (
        f"{calendar.local(datetime.fromisoformat(text)):%Y-%m-%d %H:%M}"
    ),
    "moment": lambda text: text[:16].replace("T", " "),
}
_BARS = 10


def feedback_page(row: Row, illustrations: list[Illustration], rules: Rules) -> str:
    page = TEMPLATES.get_template("feedback.html")
    return page.render(row=row, result=row.result, illustrations=illustrations, course=rules)


def feedback_notebook(row: Row, illustrations: list[Illustration], rules: Rules) -> str:
    """The same feedback, for an LMS that shows it under the name of the student's own notebook."""
    # A person's text ends its cell, so that nothing left open in it can swallow what follows.
    new_cell = uuid.uuid4().hex
    text = TEMPLATES.get_template("feedback.md").render(
        row=row, result=row.result, illustrations=illustrations, course=rules, new_cell=new_cell
    )
    pieces = filter(None, map(str.strip, text.split(new_cell)))
    cells = [v4.new_markdown_cell(piece, id=f"feedback-{n}") for n, piece in enumerate(pieces)]
    return v4.writes(v4.new_notebook(cells=cells))


def class_page(
    rows: list[Row],
    ignored: list[tuple[str, str]],
    course: Rules,
    warnings: Sequence[str],
    isolated: bool | None = None,
    returned: Returned | None = None,
    changes: Sequence[Decision] = (),
    waiting: Sequence[str] = (),
) -> str:
    totals = [row.total for row in rows if row.total is not None]
    handed_in = [row for row in rows if row.submission.file]
    groups = {
        "Nothing handed in": [row for row in rows if row.status == "missing"],
        "The blank handout": [r for r in handed_in if r.submission.progress == Progress.BLANK],
        "Hand-in time unknown, so no late penalty": [
            row for row in handed_in if not row.submission.submitted_at
        ],
        "Excused": [row for row in rows if row.status == "excused"],
        "Late": [row for row in rows if row.late_days],
    }
    return TEMPLATES.get_template("class.html").render(
        course=course,
        rows=rows,
        warnings=warnings,
        isolated=isolated,
        statuses=Counter(row.status for row in rows),
        median=round(statistics.median(totals), 2) if totals else None,
        bars=_bars(totals, sum(course.points.values()) or 1) if totals else [],
        groups={title: members for title, members in groups.items() if members},
        mistakes=_mistakes(rows)[:15],
        ignored=ignored,
        returned=returned,
        changes=changes,
        waiting=waiting,
    )


def _mistakes(rows: list[Row]) -> list[tuple[str, list[str], list[Row]]]:
    """Each kind of fault, with the parts that it was found in and who made it."""
    columns = defaultdict[Finding, dict[str, None]](dict)
    students = defaultdict[Finding, dict[str, Row]](dict)
    for row in rows:
        for column, mark in row.result.marks.items():
            for kind in (Finding(fault.key, fault.title or fault.text) for fault in mark.faults):
                columns[kind][column] = None
                students[kind][row.submission.student_id] = row
    kinds = sorted(students, key=lambda kind: (-len(students[kind]), kind.text))
    return [(kind.text, [*columns[kind]], [*students[kind].values()]) for kind in kinds]


def _bars(totals: list[float], most: float) -> list[tuple[float, int]]:
    """Where each tenth of the points starts, and how many totals lie in it."""
    counts = Counter(min(max(int(total / most * _BARS + 1e-9), 0), _BARS - 1) for total in totals)
    return [(round(bar * most / _BARS, 2), counts[bar]) for bar in range(_BARS)]
