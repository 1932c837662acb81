"""Fill the marks into the LMS's own export."""

import csv
import html
import io
import re
from dataclasses import dataclass

from autograder.core.decisions import Decision, Kind
from autograder.core.roster import Roster, RosterTable, Student
from autograder.core.rows import Row
from autograder.core.rules import Rules
from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Form, Lms, Unfit
from autograder.store.ledger import Ledger

_COMMENT_LENGTH = 1000
_TOO_LONG = "The comments are in your feedback file."
_FORMULA = re.compile(r"\s*[=+@-]\s*\S")


@dataclass(eq=False)
class Address:
    """A final row, and whom the LMS and the roster take it for."""

    row: Row
    key: LmsKey | None
    listed: Student | None

    @property
    def student_id(self) -> str:
        return self.row.student_id

    @property
    def claims(self) -> list[tuple[str, str]]:
        """No two addresses may have one of these in common."""
        user = self.key.user if self.key and not self.key.group else ""
        named = {"user": user, "entry": self.listed.student_id if self.listed else ""}
        return [claim for claim in named.items() if claim[1]]


class MarksFile:
    """`content` is empty if no mark can go back. Whoever is not in it is added to `left_out`."""

    def __init__(
        self, final: list[Address], ledger: Ledger, lms: Lms, left_out: list[tuple[str, str]]
    ) -> None:
        self.content, self.written, self.warnings, self.step = b"", list[Address](), list[str](), ""
        self._lms, self._column, roster = lms, None, ledger.roster
        if not lms.export:
            lines = [
                ["student_id", "mark"],
                *([one.student_id, self.mark(one.row)] for one in final),
            ]
            self.written, self.content = final, _csv(lines, RosterTable(byte_order_mark=True))
            return
        try:
            if roster.system != lms.system:
                raise lms.no_export()
            column = self._column = _Column(roster, ledger.rules, lms, self.warnings)
        except Unfit as reason:
            self.warnings.append(f"There is no marks.csv for {lms.title}. {reason}")
            return
        table, form = roster.table, column.form
        lines = [[table.header[place] for place in form.keep]]
        for address in final:
            # Anything in the student's cells that is not in their history is a person's.
            history = ledger.history(ledger.cases[address.student_id])
            if not address.listed:
                left_out.append((address.student_id, "no mark: not in the LMS's export"))
            elif why := column.why_it_stays(address.listed, address.row, history):
                left_out.append((address.student_id, f"no mark: {why}"))
            else:
                lines.append(column.filled(address.listed, address.row, history))
                self.written.append(address)
        self.content = _csv(lines, table, form.quote_all)
        if self.content and table.separator != ",":
            separator = "tab" if table.separator == "\t" else table.separator
            self.warnings.append(
                f"marks.csv has the roster's separator ({separator}), not a comma."
            )
        self.step = (
            "" if form.capped else f'The marks go into the column "{table.header[form.mark]}".'
        )

    def mark(self, row: Row) -> str:
        """On the LMS's scale."""
        if row.total is None:
            return self._lms.excused
        return _number(self._column.scaled(row.total) if self._column else row.total)


class _Column:
    """The lab's column of an export, with its own scale and its own way to write a number."""

    def __init__(self, roster: Roster, rules: Rules, lms: Lms, warnings: list[str]) -> None:
        self.rules, self.lms, self.warnings = rules, lms, warnings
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
            warnings.append("The column shows percentages, so marks.csv has percentages.")
        elif not maximum:
            warnings.append(
                f"The roster gives no maximum for {rules.name}. "
                f"Check that it is {self.ours:g} in {lms.title}."
            )
        elif maximum != self.ours:
            warnings.append(
                f"{lms.title}'s maximum is {maximum:g} and ours is {self.ours:g}, so the marks in "
                f"marks.csv are scaled to {maximum:g}."
            )

    def why_it_stays(self, student: Student, row: Row, history: list[Decision]) -> str:
        """Empty if the cell may be written. A word in it is never written over."""
        cell, title = student.cells[self.form.mark].strip(), self.lms.title
        if row.status == "excused" and cell == self.lms.excused:
            return ""
        if why := self.form.untouchable.get(cell.upper()):
            return f"{title} has {cell}, so {why}"
        if not cell.strip("-–—") or cell.casefold() in self.form.placeholders:
            return ""
        if number := re.fullmatch(r"(\d+)(?:[.,](\d+))?\s*%?", cell):
            shown, last_digit = (
                float(f"{number[1]}.{number[2] or 0}"),
                10 ** -min(len(number[2] or ""), 2),
            )
            finals = [
                one
                for one in history
                if one.kind in (Kind.TOTAL, Kind.SENT) and one.new[-1:].isdigit()
            ]
            ours = (
                float(one.new) if one.kind is Kind.SENT else self.scaled(float(one.new))
                for one in finals
            )
            if any(abs(shown - mark) <= 0.51 * last_digit for mark in ours) or shown == row.total:
                return ""
        return (
            f"{title} has {cell[:20]}, which is not a mark that this folder gave. To replace it, "
            "empty that cell in the roster, and grade again"
        )

    def filled(self, student: Student, row: Row, history: list[Decision]) -> list[str]:
        form = self.form
        cells = [
            (cell if place in self.keys else _as_text(cell)) or form.defaults.get(place, "")
            for place, cell in enumerate(student.cells)
        ]
        cells[form.mark] = self.lms.excused if row.total is None else self._written(row)
        if form.comment is not None:
            cells[form.comment] = _with_our_comment(
                student.cells[form.comment], row, self.rules, history
            )
        return [cells[place] for place in form.keep]

    def scaled(self, total: float) -> float:
        mark = max(total, 0) * self.theirs / (self.ours or 1)
        return min(mark, self.theirs) if self.form.capped else mark

    def _written(self, row: Row) -> str:
        if self.form.capped and (row.total or 0) > self.ours:
            self.warnings.append(f"{row.student_id} is cut to the maximum, {self.theirs:g}.")
        return (
            _number(self.scaled(row.total or 0)).replace(".", "," if self.has_comma else ".")
            + self.sign
        )


def _as_text(cell: str) -> str:
    """A TA may open the file in a spreadsheet. No import reads these cells."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _with_our_comment(cell: str, row: Row, rules: Rules, history: list[Decision]) -> str:
    """What a person typed into the LMS stays. Ours from an earlier upload is replaced."""
    ours = re.escape(rules.name) + r": [\d.-]+ of [\d.]+ \([^()]*\)\."
    before, *after = re.split(ours, cell)
    rest = " ".join(after)
    sent = {_TOO_LONG, *(one.new for one in history if one.kind is Kind.COMMENT and one.new)}
    for text in sorted(sent, key=len, reverse=True):
        # The LMS may have changed its spaces, line breaks and escapes.
        words = (f"(?:{re.escape(_as_html(word))}|{re.escape(word)})" for word in text.split())
        spelling = r"(?:\s|<br ?/?>)*".join(words)
        rest = re.sub(rf"(?<!\S){spelling}(?![^\s<])", "", rest, count=1)
    pieces = [before.strip(), _comment(row, rules), rest.strip()]
    if _FORMULA.match(pieces[0]):
        pieces[:2] = pieces[1], pieces[0]
    return " ".join(filter(None, pieces))


def _comment(row: Row, rules: Rules) -> str:
    parts = [
        f"{name} {row.entry.scores.get(name, 0):g}/{rules.points[name]:g}" for name in rules.marked
    ]
    if row.late_penalty:
        parts.append(f"late penalty {row.late_penalty:g}")
    if row.entry.adjustment:
        parts.append(f"adjustment {row.entry.adjustment:+g}")
    total = f"{_number(row.total or 0)} of {_number(sum(rules.points.values()))}"
    marks = f"{rules.name}: {total} ({', '.join(parts)})."
    text = " ".join([marks, *map(_as_html, row.entry.comments)])
    return text if len(text) <= _COMMENT_LENGTH else f"{marks} {_TOO_LONG}"


def _as_html(text: str) -> str:
    lines = html.escape(text.replace("\0", "").strip(), quote=False).splitlines()
    return "<br>".join(" ".join(line.split()) for line in lines)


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
    """Empty if there is only the header."""
    text = io.StringIO(newline="")
    if like.byte_order_mark:
        text.write("\ufeff")
    csv.writer(
        text, delimiter=like.separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerows(lines)
    return text.getvalue().encode(like.encoding) if lines[1:] else b""
