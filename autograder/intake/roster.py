"""Read the class list: a CSV with student ids, and perhaps names and hand-in times."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from autograder.core.times import day_comes_first, parse_time
from w2vlab import LabError

MAX_BYTES = 10_000_000
# Headers are compared without case, spaces or punctuation. Earlier spellings win.
HEADERS = {
    "id": "studentid 學號 学号 idnumber sisuserid studentnumber studentno sisloginid 帳號 id username",
    "name": "name fullname studentname 姓名 student",
    "time": "submittedat lastmodifiedsubmission submissiontime submitted timestamp 繳交時間 提交时间",
    "lms": "identifier id",
}
NO_TIME = {"", "-", "—", "–", "n/a", "na", "none", "null", "未繳交"}


@dataclass(frozen=True)
class Student:
    student_id: str
    name: str = ""
    submitted_at: datetime | None = None


@dataclass
class Roster:
    students: dict[str, Student] = field(default_factory=dict)  # by id in lower case
    lms_numbers: dict[str, str] = field(default_factory=dict)  # the LMS's own number -> student id
    warnings: list[str] = field(default_factory=list)

    def find(self, student_id: str) -> Student | None:
        """Also matches when a spreadsheet has dropped the id's leading zeros."""
        key = student_id.casefold()
        return self.students.get(key) or self._without_zeros.get(key.lstrip("0"))

    def key(self, student_id: str) -> str:
        """The same for every spelling of one student's id."""
        return (student.student_id if (student := self.find(student_id)) else student_id).casefold()

    @cached_property
    def _without_zeros(self) -> dict[str, Student | None]:
        found: dict[str, Student | None] = {}
        for key, student in self.students.items():
            found[key.lstrip("0")] = None if key.lstrip("0") in found else student
        return found


def read_roster(path: Path) -> Roster:
    rows, columns = _table(path)
    roster = Roster()

    def value(row: list[str], column: str) -> str:
        return row[columns[column]] if columns.get(column, len(row)) < len(row) else ""

    day_first = day_comes_first([value(row, "time") for _, row in rows])
    for line, row in rows:
        # Spreadsheets keep an id as text by writing '0123 or ="0123", or else turn it into 123.0.
        student_id = re.sub(r"(?<=\d)[.,]0{1,2}$", "", value(row, "id").lstrip("='").strip('"'))
        if re.fullmatch(r"\d[.,]\d+e\+?\d+", student_id, re.IGNORECASE):
            raise LabError(
                f"{path}, line {line}: a spreadsheet has rounded the id to {student_id}. "
                "Format the column as text and export it again."
            )
        if re.fullmatch(r"\d{1,3}([,.' ]\d{3})+", student_id):
            student_id = re.sub(r"\D", "", student_id)
        if (
            not student_id
            or _plain(student_id) in (*HEADERS["id"].split(), "total")
            or row[0][:1] == "#"
        ):
            roster.warnings.append(f"{path.name}, line {line}: skipped, as it has no student id.")
            continue
        if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,39}", student_id, re.ASCII):
            if sum(map(bool, row)) == 1 and " " in student_id and len(columns) > 1:
                roster.warnings.append(f"{path.name}, line {line}: skipped as a remark.")
                continue
            raise LabError(
                f"{path}, line {line}: {student_id!r} is not an id (letters and digits)."
            )
        written = value(row, "time")
        try:
            moment = (
                None if written.lower() in NO_TIME else parse_time(written, day_first=day_first)
            )
        except ValueError as error:
            raise LabError(f"{path}, line {line}: {error}.") from None
        student = Student(student_id, value(row, "name"), moment)
        if roster.students.setdefault(student_id.casefold(), student) != student:
            raise LabError(
                f"{path}, line {line}: {student_id} is listed twice, with other details."
            )
        if number := re.search(r"\d+", value(row, "lms")):
            roster.lms_numbers[number[0]] = student_id
    if not roster.students:
        raise LabError(f"{path} lists no student.")
    return roster


def _plain(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


def _table(path: Path) -> tuple[list[tuple[int, list[str]]], dict[str, int]]:
    """The numbered rows below the header, and where each known column is."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise LabError(f"{path} is larger than a roster may be ({MAX_BYTES / 1e6:g} MB).")
        text = path.read_text(encoding="utf-8-sig")
        tables = [_rows(text, separator) for separator in ",;\t|"]
    except UnicodeDecodeError:
        raise LabError(f"{path} is not UTF-8. In Excel, save it as 'CSV UTF-8'.") from None
    except (OSError, csv.Error) as error:
        raise LabError(f"{path} cannot be read: {error}") from None
    headers = [
        (rows[index + 1 :], columns)
        for rows in tables
        for index, (_, row) in enumerate(rows[:30])
        if "id" in (columns := _columns(row))
    ]
    if headers:
        return max(headers, key=lambda header: len(header[1]))
    if all(re.fullmatch(r"\w*\d\w*", " ".join(row).strip()) for _, row in tables[0]):
        return tables[0], {"id": 0}  # a bare list of ids
    raise LabError(f"{path} has no column of student ids. Give that column the header student_id.")


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = (
        (reader.line_num, [unicodedata.normalize("NFKC", c).strip() for c in row]) for row in reader
    )
    return [(line, row) for line, row in rows if any(row)]


def _columns(row: list[str]) -> dict[str, int]:
    headers, columns = [_plain(cell) for cell in row], dict[str, int]()
    for column, spellings in HEADERS.items():
        places = [headers.index(name) for name in spellings.split() if name in headers]
        if free := [place for place in places if place not in columns.values()]:
            columns[column] = free[0]
    return columns
