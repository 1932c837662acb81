"""Read the class list: a table with student ids or addresses, or an LMS's own export."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from autograder.core.roster import Roster, RosterTable, Student, plain_header
from autograder.intake.columns import (
    HEADERS,
    NO_COLUMN,
    check_choices,
    find_columns,
    table_with_header,
)
from autograder.intake.lms.base import Lms
from autograder.intake.roster_times import RosterTimes
from autograder.intake.sheets import MAX_BYTES, sheets_in
from labcheck import LabError

_ID = re.compile(r"[A-Za-z0-9](?:[\w-]|\.(?=\w)){0,39}", re.ASCII)
_STAFF = {"instructor", "ta", "teacher", "reader"}


def read_roster(
    path: Path, deadline: datetime | None = None, chosen: dict[str, str] | None = None
) -> Roster:
    """`chosen` has the header that a TA named for each kind of column."""
    try:
        with path.open("rb") as file:
            table = table_with_header(sheets_in(file.read(MAX_BYTES + 1)), chosen or {})
    except (OSError, LabError) as error:
        raise LabError(f"{path} cannot be read: {error}.") from None
    return roster_from(replace(table, name=path.name), deadline, chosen or {})


def renewed_roster(
    kept: Roster, path: Path | None, deadline: datetime, named_now: dict[str, str]
) -> Roster:
    """A column that a TA has named once stays named."""
    if not (path or named_now):
        return kept
    if not (path or kept.table.header):
        raise LabError("--column names a column of the roster. Give the roster with --roster.")
    chosen = kept.chosen | named_now
    roster = (
        read_roster(path, deadline, chosen) if path else roster_from(kept.table, deadline, chosen)
    )
    check_choices(roster.table, named_now)
    return roster


def roster_from(table: RosterTable, deadline: datetime | None, chosen: dict[str, str]) -> Roster:
    columns, lms = find_columns(table, chosen)
    roster = Roster(system=lms.system, table=table, columns=columns, chosen=chosen)
    is_settled = "time" in chosen and ("time" in columns) == (chosen["time"] != NO_COLUMN)
    times = RosterTimes(table, columns, lms, deadline, is_settled)
    roster.warnings += [*times.warnings, *lms.unclear(table, columns)]
    people = [
        (line, row, cells)
        for line, row in zip(table.lines or range(2, len(table.rows) + 2), table.rows, strict=True)
        if lms.is_student(cells := _cells(row, columns)) and cells["role"].lower() not in _STAFF
    ]
    wanted = Counter((cells["id"] or _stand_in(cells)).casefold() for _, _, cells in people)
    for line, row, cells in people:
        where, student_id = f"{table.name}, line {line}", _repaired(cells["id"])
        if _is_remark(row, cells, roster, lms):
            roster.warnings.append(f"{where}: skipped, as it has no student id.")
            continue
        problem, number = _fault_of(student_id), re.findall(r"\d+", cells["lms"])[:1]
        if stand_in := bool(problem or not student_id):
            student_id = _stand_in(cells)
            if not student_id or wanted[student_id.casefold()] > 1:
                student_id = f"{student_id[:25] or lms.system or 'line'}-{[*number, line][0]}"
        handed_in, timing = times.of(row, cells)
        student = Student(
            student_id,
            cells["name"],
            handed_in,
            stand_in=stand_in,
            logins=_logins(cells),
            cells=row,
            timing=timing,
            group=cells["group"],
            problem=problem and f"{where}: {problem}",
        )
        if (first := roster.students.setdefault(student_id.casefold(), student)) != student:
            twice = f"{where}: {student_id} is listed twice, with other details"
            roster.students[student_id.casefold()] = replace(first, problem=twice)
        else:
            roster.lms_numbers.update(dict.fromkeys(number, student_id))
    _refuse_if_unusable(roster)
    return roster


def _refuse_if_unusable(roster: Roster) -> None:
    """Where most ids are spoiled, it is the file that needs mending."""
    if not roster.students:
        raise LabError(f"{roster.table.name} lists no student.")
    spoiled = [one.problem for one in roster.students.values() if one.problem and one.stand_in]
    if 2 * len(spoiled) > len(roster.students):
        raise LabError(f"{spoiled[0]}.")


def _is_remark(row: tuple[str, ...], cells: dict[str, str], roster: Roster, lms: Lms) -> bool:
    """Also a repeated header, a total, or a row that nothing identifies."""
    student_id = cells["id"]
    if not (student_id or _logins(cells) or (lms.system and cells["lms"])):
        return True
    heading = plain_header(student_id) in (*HEADERS["id"].split(), "username", "total")
    comment = row[0].startswith("#") and (" " in row[0].strip() or not lms.system)
    sentence = sum(map(bool, row)) == 1 and " " in _repaired(student_id) and len(roster.columns) > 1
    return (
        heading
        or comment
        or sentence
        or not re.search(r"\w", "".join(row))
        or row == roster.table.header
    )


def _cells(row: tuple[str, ...], columns: dict[str, int]) -> dict[str, str]:
    cells = defaultdict[str, str](str)
    for kind, place in columns.items():
        form: Literal["NFC", "NFKC"] = "NFC" if kind in ("name", "first", "last") else "NFKC"
        cells[kind] = unicodedata.normalize(form, row[place]).strip()
    for kind in ("id", "login"):
        # An id is kept as text by writing '0123, ="0123" or #0123.
        cells[kind] = cells[kind].lstrip("='#").strip('"')
    if "first" in columns or "name" not in columns:
        cells["name"] = f"{cells['first']} {cells['last'] or cells['name']}".strip()
    return cells


def _repaired(student_id: str) -> str:
    """Undo what a spreadsheet does to a number."""
    student_id = re.sub(r"(?<=\d)[.,]0{1,2}$", "", student_id)
    grouped = re.fullmatch(r"\d{1,3}([,.'’ ]\d{3})+", student_id)
    return re.sub(r"\D", "", student_id) if grouped else student_id


def _fault_of(student_id: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?e\+\d+|\d[.,]\d+e\d+", student_id, re.IGNORECASE):
        return (
            f"a spreadsheet has rounded the id to {student_id}. "
            "Format the column as text and export it again"
        )
    if student_id and not _ID.fullmatch(student_id):
        return f"{student_id[:60]!r} is not an id (letters and digits)"
    return ""


def _logins(cells: dict[str, str]) -> tuple[str, ...]:
    written = cells["login"] or cells["email"]
    return tuple(filter(None, dict.fromkeys([written.partition("@")[0], written])))


def _stand_in(cells: dict[str, str]) -> str:
    login = "".join(_logins(cells)[:1])
    return re.sub(r"[^\w-]", "-", login, flags=re.ASCII).strip("_-")[:40]
