"""Fill the marks into the LMS's own export."""

import csv
import html
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.core.roster import Roster, RosterTable, Student
from autograder.core.rows import Row
from autograder.core.rules import Rules
from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Form, Lms, Unfit, is_blank

MARKS = "marks.csv"
_COMMENT_LENGTH = 1000
_TOO_LONG = "The comments are in your feedback file."
_FORMULA = re.compile(r"\s*[=+@-]\s*\S")


@dataclass
class Returned:
    """What was written, for the class page."""

    lms: str = ""  # empty if none was recognised
    files: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # a student's id, and why


@dataclass(frozen=True)
class Address:
    """A final row, and whom the LMS and the roster take it for."""

    row: Row
    key: LmsKey | None
    listed: Student | None

    @property
    def student_id(self) -> str:
        return self.row.submission.student_id


@dataclass(frozen=True)
class Published:
    """What we may have sent to the LMS before. Anything else in a student's cells is a person's."""

    totals: tuple[float, ...] = ()
    comments: tuple[str, ...] = ()


def marks_file(
    final: list[Address],
    roster: Roster,
    rules: Rules,
    lms: Lms,
    returned: Returned,
    earlier: Callable[[str], Published],
) -> bytes:
    """Empty if no mark can go back."""
    if not lms.export:
        lines = [
            [one.student_id, lms.excused if one.row.total is None else _number(one.row.total)]
            for one in final
        ]
        like = RosterTable(byte_order_mark=True)
        return _csv([["student_id", "mark"], *lines], like) if lines else b""
    try:
        if roster.system != lms.system:
            raise lms.no_export()
        column = _Column(roster, rules, lms, returned)
    except Unfit as reason:
        returned.warnings.append(f"There is no {MARKS} for {lms.title}. {reason}")
        return b""

    table, form, lines = roster.table, column.form, []
    for address in final:
        if not address.listed:
            returned.left_out.append((address.student_id, "no mark: not in the LMS's export"))
        elif why := column.why_it_stays(address.listed, address.row, earlier(address.student_id)):
            returned.left_out.append((address.student_id, f"no mark: {why}"))
        else:
            lines.append(column.filled(address.listed, address.row, earlier(address.student_id)))
    if lines and table.separator != ",":
        separator = "tab" if table.separator == "\t" else table.separator
        returned.warnings.append(f"{MARKS} has the roster's separator ({separator}), not a comma.")
    if lines and not form.capped:
        returned.steps.append(f'The marks go into the column "{table.header[form.mark]}".')
    header = [table.header[place] for place in form.keep]
    return _csv([header, *lines], table, form.quote_all) if lines else b""


class _Column:
    """The lab's column of an export, with its own scale and its own way to write a number."""

    def __init__(self, roster: Roster, rules: Rules, lms: Lms, returned: Returned) -> None:
        self.rules, self.lms, self.returned = rules, lms, returned
        self.form = form = lms.form(roster, rules.name)
        self.keys = {roster.columns.get(kind) for kind in ("id", "login", "lms")}
        cells = roster.table.column(form.mark)
        self.sign = "%" if any(cell.endswith("%") for cell in cells) else ""
        self.ours = sum(rules.points.values())
        maximum = _read_maximum(form, self.ours)
        self.theirs = 100 if form.in_percent or self.sign else maximum or self.ours
        is_grouped = maximum >= 1_000 and re.search(r"[.,]\d{3}$", form.maximum)
        numbers = cells if is_grouped else [form.maximum, *cells]
        self.has_comma = any(re.search(r"\d,\d+\s*%?$", number) for number in numbers)
        if form.in_percent or self.sign:
            returned.warnings.append(f"The column shows percentages, so {MARKS} has percentages.")
        elif not maximum:
            returned.warnings.append(
                f"The roster gives no maximum for {rules.name}. "
                f"Check that it is {self.ours:g} in {lms.title}."
            )
        elif maximum != self.ours:
            returned.warnings.append(
                f"{lms.title}'s maximum is {maximum:g} and ours is {self.ours:g}, so the marks in "
                f"{MARKS} are scaled to {maximum:g}."
            )

    def why_it_stays(self, student: Student, row: Row, earlier: Published) -> str:
        """Empty if the cell may be written."""
        cell, title = student.cells[self.form.mark].strip(), self.lms.title
        if row.status == "excused" and cell == self.lms.excused:
            return ""
        if why := self.form.untouchable.get(cell.upper()):
            return f"{title} has {cell}, so {why}"
        if is_blank(cell) or (len(cell) > 5 and not re.search(r"\d", cell)):  # "Needs Grading"
            return ""
        if number := re.fullmatch(r"(\d+)(?:[.,](\d+))?\s*%?", cell):
            shown, last_digit = (
                float(f"{number[1]}.{number[2] or 0}"),
                10 ** -min(len(number[2] or ""), 2),
            )
            ours = map(self._scaled, [*earlier.totals, *filter(None, [row.total])])
            if any(abs(shown - mark) <= 0.51 * last_digit for mark in ours) or shown == row.total:
                return ""
        return (
            f"{title} has {cell[:20]}, which is not a mark that this folder gave. To replace it, "
            "empty that cell in the roster, and grade again"
        )

    def filled(self, student: Student, row: Row, earlier: Published) -> list[str]:
        form = self.form
        cells = [
            (cell if place in self.keys else _as_text(cell)) or form.defaults.get(place, "")
            for place, cell in enumerate(student.cells)
        ]
        cells[form.mark] = self.lms.excused if row.total is None else self._written(row)
        if form.comment is not None:
            cells[form.comment] = _with_our_comment(
                student.cells[form.comment], row, self.rules, earlier
            )
        return [cells[place] for place in form.keep]

    def _scaled(self, total: float) -> float:
        mark = max(total, 0) * self.theirs / (self.ours or 1)
        return min(mark, self.theirs) if self.form.capped else mark

    def _written(self, row: Row) -> str:
        if self.form.capped and (row.total or 0) > self.ours:
            self.returned.warnings.append(
                f"{row.student_id} is cut to the maximum, {self.theirs:g}."
            )
        return (
            _number(self._scaled(row.total or 0)).replace(".", "," if self.has_comma else ".")
            + self.sign
        )


def _as_text(cell: str) -> str:
    """A TA may open the file in a spreadsheet. No import reads these cells."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _with_our_comment(cell: str, row: Row, rules: Rules, earlier: Published) -> str:
    """What a person typed into the LMS stays. Ours from an earlier upload is replaced."""
    ours = re.escape(rules.name) + r": [\d.-]+ of [\d.]+ \([^()]*\)\."
    before, *after = re.split(ours, cell)
    rest = " ".join(after)
    sent = {_one_line(text) for text in (*earlier.comments, *row.entry.comments, _TOO_LONG)}
    for text in sorted(sent, key=len, reverse=True):
        spellings = "|".join(map(re.escape, [html.escape(text, quote=False), text]))
        rest = re.sub(rf"(?<!\S)(?:{spellings})(?![^\s<])", "", rest, count=1)
    pieces = [before.strip(), html.escape(_comment(row, rules), quote=False), rest.strip()]
    if _FORMULA.match(pieces[0]):
        pieces[:2] = pieces[1], pieces[0]
    return " ".join(filter(None, pieces))


def _comment(row: Row, rules: Rules) -> str:
    parts = [
        f"{name} {row.entry.scores.get(name, 0):g}/{most:g}" for name, most in rules.points.items()
    ]
    if row.late_penalty:
        parts.append(f"late penalty {row.late_penalty:g}")
    if row.entry.adjustment:
        parts.append(f"adjustment {row.entry.adjustment:+g}")
    total = f"{_number(row.total or 0)} of {_number(sum(rules.points.values()))}"
    marks = f"{rules.name}: {total} ({', '.join(parts)})."
    text = _one_line(" ".join([marks, *row.entry.comments]))
    return text if len(text) <= _COMMENT_LENGTH else f"{marks} {_TOO_LONG}"


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def _number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _read_maximum(form: Form, ours: float) -> float:
    """0 if the export has none. The last separator is the decimal one, unless it may be neither."""
    text = re.sub(r"[\s'’]", "", form.maximum)
    if not (found := re.fullmatch(r"(\d[\d.,]*?)(?:[.,](\d+))?", text)):
        return 0
    number = float(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}")
    if form.groups_thousands and re.fullmatch(r"[1-9][.,]\d{3}", text) and number != ours:
        if number * 1_000 != ours:
            raise Unfit(
                f"Its maximum, {text}, may be {number:g} or {number * 1_000:g}. Write it plainly in "
                "the roster, and grade again."
            )
        return ours
    return number


def _csv(lines: list[list[str]], like: RosterTable, quote_all: bool = False) -> bytes:
    text = io.StringIO(newline="")
    if like.byte_order_mark:
        text.write("\ufeff")
    csv.writer(
        text, delimiter=like.separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerows(lines)
    return text.getvalue().encode(like.encoding)
