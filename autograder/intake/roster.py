"""Read the class list: a CSV with student ids, or an LMS's own export."""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

from autograder.core.roster import Roster, RosterTable, Student, plain_header
from autograder.dates import day_comes_first, parse_time
from autograder.intake.lms import systems
from autograder.intake.lms.base import Lms
from w2vlab import LabError

MAX_BYTES = 10_000_000
# Headers are compared without case, spaces or punctuation. Earlier spellings win, and an LMS's
# own come before these.
HEADERS = {
    "id": "studentid 學號 学号 idnumber sisuserid studentnumber studentno "
    "idnummer matrikelnummer matrikelnr 帳號 id",
    "name": "name fullname studentname 姓名 全名 vollständigername student",
    "time": "submittedat lastmodifiedsubmission submissiontime submitted timestamp 繳交時間 提交时间",
    "lms": "identifier id",
    "login": "sisloginid username login benutzername anmeldename 帳號",
    "email": "emailaddress email emailadresse 電子郵件信箱 電子郵件 電子信箱 电子邮件地址",
    "first": "firstname givenname vorname",
    "last": "lastname surname familyname nachname",
}
NO_TIME = {"", "-", "—", "–", "n/a", "na", "none", "null", "未繳交"}
_ID = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)
_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}

_Rows = list[tuple[int, tuple[str, ...]]]  # with their line numbers


def read_roster(path: Path) -> Roster:
    table, lines, columns, lms = _table(path)
    roster = Roster(system=lms.system, table=table)
    people = [
        (line, row, cells)
        for line, row in zip(lines, table.rows, strict=True)
        if lms.is_student(cells := _cells(row, columns))
    ]
    day_first = day_comes_first([cells["time"] for _, _, cells in people])
    wanted = Counter((cells["id"] or _stand_in(cells)).casefold() for _, _, cells in people)
    for line, row, cells in people:
        student_id, number = (
            _repaired(cells["id"], path, line),
            re.findall(r"\d+", cells["lms"])[:1],
        )
        # An LMS lists people who have no id. In a list made by hand, such a row is a slip.
        if stand_in := not student_id and bool(lms.system or "id" not in columns):
            student_id = _stand_in(cells)
            if number and (not student_id or wanted[student_id.casefold()] > 1):
                student_id = f"{student_id[:25] or lms.system}-{number[0]}"
        heading = plain_header(student_id) in (*HEADERS["id"].split(), "username", "total")
        remark = row[0].startswith("#") and (" " in row[0].strip() or not lms.system)
        if not student_id or (heading and not stand_in) or remark or row == table.header:
            roster.warnings.append(f"{path.name}, line {line}: skipped, as it has no student id.")
            continue
        if not _ID.fullmatch(student_id):
            if sum(map(bool, row)) == 1 and " " in student_id and len(columns) > 1:
                roster.warnings.append(f"{path.name}, line {line}: skipped as a remark.")
                continue
            raise LabError(
                f"{path}, line {line}: {student_id!r} is not an id (letters and digits)."
            )
        try:
            untimed = cells["time"].lower() in NO_TIME
            moment = None if untimed else parse_time(cells["time"], day_first=day_first)
        except ValueError as error:
            raise LabError(f"{path}, line {line}: {error}.") from None
        student = Student(
            student_id, cells["name"], moment, stand_in=stand_in, logins=_logins(cells), cells=row
        )
        if roster.students.setdefault(student_id.casefold(), student) != student:
            raise LabError(
                f"{path}, line {line}: {student_id} is listed twice, with other details."
            )
        roster.lms_numbers.update(dict.fromkeys(number, student_id))
    if not roster.students:
        raise LabError(f"{path} lists no student.")
    return roster


def _cells(row: tuple[str, ...], columns: dict[str, int]) -> dict[str, str]:
    cells = dict.fromkeys(HEADERS, "")
    for kind, place in columns.items():
        cells[kind] = unicodedata.normalize("NFKC", row[place]).strip()
    for kind in ("id", "login"):
        # An id is kept as text by writing '0123, ="0123" or #0123.
        cells[kind] = cells[kind].lstrip("='#").strip('"')
    if "first" in columns and ("last" in columns or "name" in columns):
        cells["name"] = f"{cells['first']} {cells['last'] or cells['name']}".strip()
    if "email" not in columns:  # under a header in a language that we do not know
        cells["email"] = next((c for c in row if re.fullmatch(r"[\w.+-]+@[\w.-]+", c)), "")
    return cells


def _repaired(student_id: str, path: Path, line: int) -> str:
    """Undo what a spreadsheet does to a number."""
    student_id = re.sub(r"(?<=\d)[.,]0{1,2}$", "", student_id)
    if re.fullmatch(r"\d[.,]\d+e\+?\d+", student_id, re.IGNORECASE):
        raise LabError(
            f"{path}, line {line}: a spreadsheet has rounded the id to {student_id}. "
            "Format the column as text and export it again."
        )
    grouped = re.fullmatch(r"\d{1,3}([,.' ]\d{3})+", student_id)
    return re.sub(r"\D", "", student_id) if grouped else student_id


def _logins(cells: dict[str, str]) -> tuple[str, ...]:
    written = cells["login"] or cells["email"]
    return tuple(filter(None, dict.fromkeys([written.partition("@")[0], written])))


def _stand_in(cells: dict[str, str]) -> str:
    login = "".join(_logins(cells)[:1])
    return re.sub(r"[^\w-]", "-", login, flags=re.ASCII).strip("_-")[:40]


def _table(path: Path) -> tuple[RosterTable, list[int], dict[str, int], Lms]:
    """The table, its rows' line numbers, where each known column is, and whose export it is."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise LabError(f"{path} is larger than a roster may be ({MAX_BYTES / 1e6:g} MB).")
        content = path.read_bytes()
        encoding = _ENCODINGS.get(content[:2], "utf-8")
        text = content.decode(encoding)
        tables = {mark: _rows(text.removeprefix("\ufeff"), mark) for mark in ",;\t|"}
    except UnicodeDecodeError:
        raise LabError(f"{path} is not UTF-8. In Excel, save it as 'CSV UTF-8'.") from None
    except (OSError, csv.Error) as error:
        raise LabError(f"{path} cannot be read: {error}") from None
    choices = [
        (separator, index, *found)
        for separator, rows in tables.items()
        for index, (_, row) in enumerate(rows[:30])
        if (found := _columns(row))
    ]
    if choices:
        separator, index, columns, lms = max(choices, key=lambda choice: len(choice[2]))
        (_, header), *rows = tables[separator][index:]
    elif all(re.fullmatch(r"[\w-]*\d\w*", " ".join(row).strip()) for _, row in tables[","]):
        separator, columns, lms = ",", {"id": 0}, Lms()  # a bare list of ids
        header, rows = ("student_id",), tables[","]
    else:
        raise LabError(
            f"{path} has no column of student ids. Give that column the header student_id."
        )
    table = RosterTable(header, (), separator, encoding, text.startswith("\ufeff"))
    if len(header) * len(rows) > MAX_BYTES:
        raise LabError(f"{path} has more cells than a roster may have ({MAX_BYTES:,}).")
    cells = tuple((*row, *[""] * len(header))[: len(header)] for _, row in rows)
    return replace(table, rows=cells), [line for line, _ in rows], columns, lms


def _rows(text: str, separator: str) -> _Rows:
    csv.field_size_limit(MAX_BYTES)  # Moodle puts a student's whole typed text into one cell
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return [(reader.line_num, tuple(row)) for row in reader if "".join(row).strip()]


def _columns(row: tuple[str, ...]) -> tuple[dict[str, int], Lms] | None:
    """None unless the row is a header with some way to tell students apart."""
    headers, columns = [plain_header(cell) for cell in row], dict[str, int]()
    lms = next((lms for lms in systems().values() if lms.exported(headers)), Lms())
    for kind, spellings in (*lms.headers.items(), *HEADERS.items()):
        places = [headers.index(name) for name in spellings.split() if name in headers]
        if free := [place for place in places if place not in columns.values()]:
            columns.setdefault(kind, free[0])
    return (columns, lms) if lms.system or columns.keys() & {"id", "login"} else None
