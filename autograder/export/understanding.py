"""What the class did not understand, and whether its TAs marked alike."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from autograder.core.marks import NOT_RUN, Mark
from autograder.core.rows import Row
from autograder.core.rubric import Given, Item
from autograder.core.rules import Rules
from autograder.export.feedback import section_for
from labcheck.checks import NOT_MEASURED

_FEW = 5  # marks, below which a mean says too little


@dataclass
class PassRate:
    column: str
    item: Item
    passed: int = 0
    attempted: int = 0

    @property
    def share(self) -> float:
        return self.passed / self.attempted


@dataclass
class Slip:
    text: str
    section: str
    columns: dict[str, None] = field(default_factory=dict)
    rows: dict[str, Row] = field(default_factory=dict)


@dataclass
class Mean:
    column: str
    who: str
    count: int
    mean: float
    stands_out: str  # "lower" or "higher" than the others, by more than chance explains


def pass_rates(rows: list[Row], rules: Rules) -> list[PassRate]:
    """The lowest first. Blank parts are left out, and so are those that a TA has yet to mark."""
    rates: dict[tuple[str, str], PassRate] = {}
    for row in rows:
        for column in (column for column in row.entry.items if column not in row.open_parts):
            passed = _passed(row, column, rules.points[column])
            for item in (
                one for one in row.entry.items[column] if one.expected and one.id in passed
            ):
                rate = rates.setdefault((column, item.id), PassRate(column, item))
                rate.attempted += 1
                rate.passed += passed[item.id]
    return sorted(rates.values(), key=lambda rate: rate.share)


def slips(rows: list[Row], rules: Rules) -> list[Slip]:
    """The commonest first, without blank work and without what a TA has found to be right."""
    found: dict[tuple[str, str], Slip] = {}

    def note(key: str, text: str, section: str, column: str, row: Row) -> None:
        slip = found.setdefault((key, text), Slip(text, section))
        slip.columns[column], slip.rows[row.student_id] = None, row

    for row in rows:
        for column, most in rules.points.items():
            mark = row.result.marks.get(column, Mark())
            for fault in () if mark.blank or row.entry.manual.get(column) == most else mark.faults:
                if fault.key not in (NOT_RUN, NOT_MEASURED):
                    section = section_for(fault, column, mark, rules)
                    note(fault.key, fault.title or fault.text, section, column, row)
            ticked = row.entry.given.get(column, Given()).ticked or ()
            for item in row.entry.items.get(column, []):
                if item.id in ticked and not item.expected:
                    note(item.id, item.text, item.section, column, row)
    return sorted(found.values(), key=lambda slip: (-len(slip.rows), slip.text))


def means(rows: list[Row], rules: Rules) -> list[Mean]:
    """Shares are drawn by chance, so each TA's answers are about as good as the others'."""
    found = []
    for column, most in rules.points.items():
        marks = defaultdict[str, list[float]](list)
        for row in (row for row in rows if column in row.entry.manual):
            marks[row.entry.marked_by[column]].append(row.entry.manual[column])
        for who, own in sorted(marks.items()):
            others = [mark for other, theirs in marks.items() if other != who for mark in theirs]
            found.append(
                Mean(column, who, len(own), statistics.fmean(own), _gap(own, others, most))
            )
    return found


def _gap(own: list[float], others: list[float], most: float) -> str:
    if min(len(own), len(others)) < _FEW:
        return ""
    gap = statistics.fmean(own) - statistics.fmean(others)
    error = sum(statistics.variance(marks) / len(marks) for marks in (own, others)) ** 0.5
    return "" if abs(gap) <= max(2.5 * error, 0.05 * most) else "lower" if gap < 0 else "higher"


def _passed(row: Row, column: str, most: float) -> dict[str, bool]:
    """By the item's id, where that is known."""
    mark, given = row.result.marks.get(column, Mark(blank=True)), row.entry.given.get(column)
    every, points = [item.id for item in row.entry.items[column]], row.entry.manual.get(column)
    if mark.blank and not points:
        return {}
    if given and given.ticked is not None:
        return {key: key in given.ticked for key in every}
    if mark.checks and points in (None, mark.points(most)):
        return {check.key: check.passed for check in mark.checks if check.credit or check.faults}
    points = mark.points(most) if points is None else points
    return dict.fromkeys(every, points > 0) if points in (0, most) else {}
