"""The feedback page of each student, and the page about the whole class."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder import display
from autograder.course import Course
from autograder.marks import Result
from autograder.report_marks import REPORT_MARGIN, results_in
from autograder.retraining import CURVE_MARGIN, widened
from autograder.rows import Row
from autograder.sources import RUBRIC
from autograder.workspace import write_text
from w2vlab._support.figures import BLUE, ORANGE, RESULT_TYPE, new_figure, png_text
from w2vlab._support.saved import Cell
from w2vlab.plots import curve_axes

SHOWN_WORDS = ["three", "june", "north", "could"]
_TEMPLATES = Environment(
    loader=PackageLoader("autograder"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["number"] = lambda value: "–" if value is None else f"{value:g}"
# Odd pieces lie between backticks. The template escapes every piece.
_TEMPLATES.filters["pieces"] = lambda text: re.split("`([^`]+)`", text)


def feedback_page(
    row: Row, result: Result, cells: list[Cell], course: Course, bands: dict[str, Any], cache: Path
) -> str:
    """`cache` is a path stem for this result's figures, which are slow to draw."""
    outputs = [output for cell in cells for output in cell.outputs]
    lists = [
        o
        for o in outputs
        if isinstance(r := o.get(RESULT_TYPE), dict) and r.get("kind") == "neighbors"
    ]
    if not lists:
        lists = [
            o
            for o in outputs
            if re.search("nearest|neighbo", o.get("text/plain", ""), re.IGNORECASE)
        ]
    figures = cache.with_suffix(".figures")
    if result.marks and not figures.exists():
        write_text(figures, "\n".join(_curve_figures(result, cells, bands)))
    ours, own = figures.read_text().split("\n") if result.marks else ("", "")
    return _TEMPLATES.get_template("feedback.html").render(
        row=row,
        result=result,
        course=course,
        rubric=RUBRIC,
        our_curve=ours,
        own_curve=own,
        our_neighbors={w: result.neighbors[w] for w in SHOWN_WORDS if w in result.neighbors},
        own_lists=[display.printed_text(output) for output in lists[-6:]],
        pictures=list(filter(None, map(display.picture, outputs)))[-display.MAX_PICTURES :],
    )


def class_page(
    rows: list[Row], ignored: list[tuple[str, str]], course: Course, warnings: list[str]
) -> str:
    totals = [row.total for row in rows if row.total is not None]
    mistakes = Counter(kind for row in rows for kind in set(map(_kind_of, row.faults)))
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


def _kind_of(fault: str) -> str:
    """A diagnosis's first sentence, without the numbers that are one student's."""
    return re.sub(r"\b\d+([.,]\d+)*\b", "N", re.split(r"(?<=[.:])\s", fault)[0]).rstrip(".:")


def _curve_figures(result: Result, cells: list[Cell], bands: dict[str, Any]) -> list[str]:
    ours = own = ""
    if result.losses:
        title, band = "Your class in our short run (corpus: sample)", bands["grading"]
        ours = _over_band(title, band["steps"], result.losses, band, CURVE_MARGIN)
    for record in reversed(results_in(cells)):
        if record.get("kind") == "curve" and (
            band := bands["corpora"].get(str(record.get("corpus")))
        ):
            title = f"Your own run (corpus: {record['corpus']})"
            try:
                own = _over_band(title, record["steps"], record["losses"], band, REPORT_MARGIN)
                break
            except (LookupError, TypeError, ValueError, ArithmeticError):
                continue  # the report mark has already sent a malformed record to review
    return [ours, own]


def _over_band(title: str, steps: Any, losses: Any, band: dict[str, Any], margin: float) -> str:
    figure, axes = curve_axes(title)
    steps, losses = np.array(steps, float), np.array(losses, float).clip(-1e30, 1e30)
    if not (losses > 0).all():
        axes.set(yscale="linear", ylabel="mean loss")
    label = "accepted band"
    axes.fill_between(
        band["steps"], *widened(band, margin), color=ORANGE, alpha=0.4, lw=0, label=label
    )
    axes.plot(steps[:5_000], losses[:5_000], "o-", color=BLUE, markersize=3, label="yours")
    axes.legend()
    return png_text(figure)


def _histogram(totals: list[float], most: float) -> str:
    figure, axes = new_figure(7, 3)
    bins = np.linspace(min(0, *totals), max(most, 1, *totals), 21)
    axes.hist(totals, bins, color=BLUE, edgecolor="white")
    axes.set(xlabel="total mark", ylabel="students")
    axes.yaxis.get_major_locator().set_params(integer=True)
    return png_text(figure)
