"""The feedback page of each student, and the page about the whole class."""

import re
from collections import Counter

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.core.course import Sheet
from autograder.core.marks import Exhibit, Result
from autograder.core.rows import Row
from w2vlab._support.figures import BLUE, new_figure, png_text
from w2vlab.selfcheck.findings import Finding

_TEMPLATES = Environment(
    loader=PackageLoader("autograder.export"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["number"] = lambda value: "–" if value is None else f"{value:g}"
# Odd pieces lie between backticks. The template escapes every piece.
_TEMPLATES.filters["pieces"] = lambda text: re.split("`([^`]+)`", text)


def feedback_page(row: Row, result: Result, exhibits: list[Exhibit], sheet: Sheet) -> str:
    page = _TEMPLATES.get_template("feedback.html")
    return page.render(row=row, result=result, exhibits=exhibits, course=sheet)


def class_page(
    rows: list[Row], ignored: list[tuple[str, str]], course: Sheet, warnings: list[str]
) -> str:
    totals = [row.total for row in rows if row.total is not None]
    mistakes = Counter(kind for row in rows for kind in {Finding(f).kind for f in row.faults})
    return _TEMPLATES.get_template("class.html").render(
        course=course,
        rows=rows,
        warnings=warnings,
        statuses=Counter(row.status for row in rows),
        median=float(np.median(totals)) if totals else None,
        histogram=_histogram(totals, sum(course.points.values())) if totals else "",
        mistakes=sorted(mistakes.items(), key=lambda pair: (-pair[1], pair[0]))[:12],
        ignored=ignored,
    )


def _histogram(totals: list[float], most: float) -> str:
    figure, axes = new_figure(7, 3)
    bins = np.linspace(min(0, *totals), max(most, 1, *totals), 21)
    axes.hist(totals, bins, color=BLUE, edgecolor="white")
    axes.set(xlabel="total mark", ylabel="students")
    axes.yaxis.get_major_locator().set_params(integer=True)
    return png_text(figure)
