"""What goes back to the LMS: marks.csv and feedback.zip, for the rows that are final."""

import csv
import html
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.core.course import Sheet
from autograder.core.lms import Form, Lms, Unfit
from autograder.core.roster import Roster, Student, Table
from autograder.core.rows import Row
from autograder.core.submission import LmsKey
from w2vlab import LabError
from w2vlab._support.files import replacing

MARKS, FEEDBACK = "marks.csv", "feedback.zip"
_NOT_FINAL = {
    "review": "in review",
    "unreadable": "the upload is unreadable",
    "missing": "nothing was handed in",
}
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
class _Address:
    """A final row, and whom the LMS and the roster take it for."""

    row: Row
    key: LmsKey | None
    listed: Student | None

    @property
    def student_id(self) -> str:
        return self.row.submission.student_id


def write_returns(
    folder: Path,
    rows: list[Row],
    roster: Roster,
    sheet: Sheet,
    lms: Lms,
    feedback: Callable[[str, str], bytes],
) -> Returned:
    """`feedback` takes a student's id and the ending ".html" or ".ipynb"."""
    returned = Returned(lms.title)
    try:
        for name in (MARKS, FEEDBACK):  # first, so that no failure leaves old marks to upload
            (folder / name).unlink(missing_ok=True)
        final = _addresses(rows, roster, lms, returned)
        if marks := _marks(final, roster, sheet, lms, returned):
            with replacing(folder / MARKS) as scratch:
                scratch.write_bytes(marks)
            returned.files.append(MARKS)
            returned.steps += lms.marks_steps
        if paths := _feedback_paths(final, lms, returned):
            with (
                replacing(folder / FEEDBACK) as scratch,
                zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            ):
                for student_id, path in paths.items():
                    archive.writestr(path, feedback(student_id, lms.feedback_ending))
            returned.files.append(FEEDBACK)
            returned.steps += lms.feedback_steps
    except PermissionError as error:
        raise LabError(f"Cannot write {error.filename}. Close it, and run this again.") from None
    if lms.late_policy and any(address.row.late_penalty for address in final):
        returned.warnings.append(
            f"The marks already have the late penalty taken off. If {lms.title} has one too "
            f"({lms.late_policy}), switch it off, or lateness counts twice."
        )
    return returned


def _addresses(rows: list[Row], roster: Roster, lms: Lms, returned: Returned) -> list[_Address]:
    """The final rows that lead to one person each, whom no other final row leads to."""
    numbers = {student: number for number, student in roster.lms_numbers.items()}
    found = []
    for row in rows:
        submission = row.submission
        if row.status != "graded" or row.total is None:
            returned.left_out.append(
                (submission.student_id, _NOT_FINAL.get(row.status, row.status))
            )
            continue
        key = lms.key(submission)
        filed = roster.with_key(key) if key else None
        listed = roster.entry(replace(submission, lms=key)) or filed
        number = (
            numbers.get(listed.student_id, "") if listed and roster.system == lms.system else ""
        )
        if (filed and filed is not listed) or (
            key and key.user.isdigit() and number not in ("", key.user)
        ):
            why = f"{lms.title} has this upload under someone else than the roster does"
            returned.left_out.append((submission.student_id, why))
            continue
        if number and not (key and key.user):
            key = LmsKey(lms.system, number)
        found.append(_Address(row, key, listed))

    def claims(address: _Address) -> list[tuple[str, str]]:
        user = address.key.user if address.key else ""
        entry = address.listed.student_id if address.listed else ""
        return [claim for claim in (("user", user), ("entry", entry)) if claim[1]]

    counts = Counter(claim for address in found for claim in claims(address))
    alone = []
    for address in found:
        if any(counts[claim] > 1 for claim in claims(address)):
            returned.left_out.append((address.student_id, "another row is the same person's"))
        else:
            alone.append(address)
    return alone


def _feedback_paths(final: list[_Address], lms: Lms, returned: Returned) -> dict[str, str]:
    paths = {}
    for address in final:
        student = Student(address.student_id, address.row.submission.name)
        if path := lms.feedback_path(address.key, student):
            paths[address.student_id] = path
        else:
            why = f"no feedback file: the upload has no name that {lms.title} gave it"
            returned.left_out.append((address.student_id, why))
    return paths


def _marks(
    final: list[_Address], roster: Roster, sheet: Sheet, lms: Lms, returned: Returned
) -> bytes:
    """Empty if no mark can go back."""
    if not lms.export:
        lines = [[one.student_id, _number(one.row.total or 0)] for one in final]
        return _csv([["student_id", "mark"], *lines], Table(byte_order_mark=True)) if lines else b""
    try:
        if roster.system != lms.system:
            raise lms.no_export()
        form = lms.form(roster.table, sheet.name)
    except Unfit as reason:
        returned.warnings.append(f"There is no {MARKS} for {lms.title}. {reason}")
        return b""
    table, ours = roster.table, sum(sheet.points.values())
    theirs = _read_number(form.maximum) or ours
    if not _read_number(form.maximum):
        returned.warnings.append(
            f"The roster gives no maximum for {sheet.name}. Check that it is {ours:g} in {lms.title}."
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
        elif (old := address.listed.cells[form.mark].strip()).upper() in form.untouchable:
            returned.left_out.append((address.student_id, f"no mark: {lms.title} has {old}"))
        else:
            mark = max(address.row.total or 0, 0) * theirs / (ours or 1)
            if form.capped and round(mark, 2) > theirs:
                mark = theirs
                returned.warnings.append(f"{address.student_id} is cut to the maximum, {mark:g}.")
            written = _number(mark).replace(".", "," if comma else ".")
            lines.append(_filled(address.listed, form, written, address.row, sheet))
    if lines and table.separator != ",":
        separator = "tab" if table.separator == "\t" else table.separator
        returned.warnings.append(f"{MARKS} has the roster's separator ({separator}), not a comma.")
    if lines and not form.capped:
        returned.steps.append(f'The marks go into the column "{table.header[form.mark]}".')
    header = [table.header[place] for place in form.keep]
    return _csv([header, *lines], table, form.quote_all) if lines else b""


def _filled(student: Student, form: Form, mark: str, row: Row, sheet: Sheet) -> list[str]:
    cells = [cell or form.defaults.get(place, "") for place, cell in enumerate(student.cells)]
    cells[form.mark] = mark
    if form.comment is not None:
        # A comment typed into the LMS stays. Ours from an earlier upload is replaced.
        ours = re.escape(sheet.name) + r": [\d.-]+ of [\d.]+ \("
        typed = re.split(ours, cells[form.comment], maxsplit=1)[0].rstrip()
        cells[form.comment] = f"{typed} {html.escape(_comment(row, sheet), quote=False)}".lstrip()
    return [cells[place] for place in form.keep]


def _comment(row: Row, sheet: Sheet) -> str:
    parts = [
        f"{name} {row.entry.scores.get(name, 0):g}/{most:g}" for name, most in sheet.points.items()
    ]
    parts += [f"late penalty {row.late_penalty:g}"] * bool(row.late_penalty)
    total = f"{_number(row.total or 0)} of {_number(sum(sheet.points.values()))}"
    text = " ".join([f"{sheet.name}: {total} ({', '.join(parts)}).", *row.entry.comments])
    text = " ".join(text.replace("\0", "").split())
    return text if len(text) <= _COMMENT_LENGTH else text[: _COMMENT_LENGTH - 3] + "..."


def _number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _read_number(text: str) -> float:
    """An LMS writes at most two decimals, so 1,000.00 and 1.000,00 are both a thousand."""
    found = re.fullmatch(r"(\d[\d.,' ]*?)(?:[.,](\d\d?|0{4,}))?", text.strip())
    return float(f"{re.sub(r'[^0-9]', '', found[1])}.{found[2] or 0}") if found else 0


def _csv(lines: list[list[str]], like: Table, quote_all: bool = False) -> bytes:
    text = io.StringIO("\ufeff" * like.byte_order_mark, newline="")
    text.seek(0, io.SEEK_END)
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=like.separator, quoting=quoting).writerows(lines)
    return text.getvalue().encode(like.encoding)
