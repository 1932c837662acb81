"""Fill the marks into the LMS's own export."""

import csv
import html
import io
import re
from dataclasses import dataclass, field

from autograder.core.roster import Roster, RosterTable, Student
from autograder.core.rows import Row
from autograder.core.rules import Rules
from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Form, Lms, Unfit

MARKS = "marks.csv"
_COMMENT_LENGTH = 1000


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


def marks_file(
    final: list[Address], roster: Roster, rules: Rules, lms: Lms, returned: Returned
) -> bytes:
    """Empty if no mark can go back."""
    if not lms.export:
        lines = [
            [one.student_id, lms.excused if one.row.total is None else _number(one.row.total)]
            for one in final
        ]
        return (
            _csv([["student_id", "mark"], *lines], RosterTable(byte_order_mark=True))
            if lines
            else b""
        )
    try:
        if roster.system != lms.system:
            raise lms.no_export()
        form = lms.form(roster.table, rules.name)
    except Unfit as reason:
        returned.warnings.append(f"There is no {MARKS} for {lms.title}. {reason}")
        return b""
    table, ours = roster.table, sum(rules.points.values())
    theirs = _read_number(form.maximum) or ours
    if not _read_number(form.maximum):
        returned.warnings.append(
            f"The roster gives no maximum for {rules.name}. Check that it is {ours:g} in {lms.title}."
        )
    elif theirs != ours:
        returned.warnings.append(
            f"{lms.title}'s maximum is {theirs:g} and ours is {ours:g}, so the marks in {MARKS} "
            f"are scaled to {theirs:g}."
        )
    comma = bool(re.search(r",\d\d?$", form.maximum))
    lines = []
    for address in final:
        if not address.listed:
            returned.left_out.append((address.student_id, "no mark: not in the LMS's export"))
        elif address.row.status == "excused":
            lines.append(_filled(address.listed, form, lms.excused, address.row, rules))
        elif (old := address.listed.cells[form.mark].strip()).upper() in form.untouchable:
            returned.left_out.append((address.student_id, f"no mark: {lms.title} has {old}"))
        else:
            mark = max(address.row.total or 0, 0) * theirs / (ours or 1)
            if form.capped and round(mark, 2) > theirs:
                mark = theirs
                returned.warnings.append(f"{address.student_id} is cut to the maximum, {mark:g}.")
            written = _number(mark).replace(".", "," if comma else ".")
            lines.append(_filled(address.listed, form, written, address.row, rules))
    if lines and table.separator != ",":
        separator = "tab" if table.separator == "\t" else table.separator
        returned.warnings.append(f"{MARKS} has the roster's separator ({separator}), not a comma.")
    if lines and not form.capped:
        returned.steps.append(f'The marks go into the column "{table.header[form.mark]}".')
    header = [table.header[place] for place in form.keep]
    return _csv([header, *lines], table, form.quote_all) if lines else b""


def _filled(student: Student, form: Form, mark: str, row: Row, rules: Rules) -> list[str]:
    cells = [cell or form.defaults.get(place, "") for place, cell in enumerate(student.cells)]
    cells[form.mark] = mark
    if form.comment is not None:
        # A comment typed into the LMS stays. Ours from an earlier upload is replaced.
        ours = re.escape(rules.name) + r": [\d.-]+ of [\d.]+ \("
        typed = re.split(ours, cells[form.comment], maxsplit=1)[0].rstrip()
        cells[form.comment] = f"{typed} {html.escape(_comment(row, rules), quote=False)}".lstrip()
    return [cells[place] for place in form.keep]


def _comment(row: Row, rules: Rules) -> str:
    parts = [
        f"{name} {row.entry.scores.get(name, 0):g}/{most:g}" for name, most in rules.points.items()
    ]
    if row.late_penalty:
        parts.append(f"late penalty {row.late_penalty:g}")
    total = f"{_number(row.total or 0)} of {_number(sum(rules.points.values()))}"
    text = " ".join([f"{rules.name}: {total} ({', '.join(parts)}).", *row.entry.comments])
    text = " ".join(text.replace("\0", "").split())
    return text if len(text) <= _COMMENT_LENGTH else text[: _COMMENT_LENGTH - 3] + "..."


def _number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _read_number(text: str) -> float:
    """An LMS writes at most two decimals, so 1,000.00 and 1.000,00 are both a thousand."""
    found = re.fullmatch(r"(\d[\d.,' ]*?)(?:[.,](\d\d?|0{4,}))?", text.strip())
    return float(f"{re.sub(r'[^0-9]', '', found[1])}.{found[2] or 0}") if found else 0


def _csv(lines: list[list[str]], like: RosterTable, quote_all: bool = False) -> bytes:
    text = io.StringIO(newline="")
    if like.byte_order_mark:
        text.write("\ufeff")
    csv.writer(
        text, delimiter=like.separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerows(lines)
    return text.getvalue().encode(like.encoding)
