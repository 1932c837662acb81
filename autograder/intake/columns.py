"""Find a roster's header, and which of its columns holds what."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from autograder.core.roster import RosterTable, plain_header
from autograder.core.settings import did_you_mean
from autograder.dates import looks_like_a_date
from autograder.intake.lms import systems
from autograder.intake.lms.base import Lms, is_blank
from autograder.intake.sheets import MAX_CELLS
from labcheck import LabError

# Headers are compared without case, spaces or punctuation. Earlier spellings win, and an LMS's
# own come before these.
HEADERS = {
    "id": "studentid 學號 学号 idnumber sisuserid sid studentnumber studentno idnummer "
    "matrikelnummer matrikelnr numérodidentification númerodeid 学籍番号 idナンバー 학번 帳號 id",
    "name": "name fullname studentname 姓名 全名 vollständigername nomcomplet nombrecompleto 氏名 "
    "이름 student",
    "time": "submittedat lastmodifiedsubmission submissiontime submitted timestamp 繳交時間 提交时间",
    "lms": "identifier id",
    "login": "sisloginid username login benutzername anmeldename 帳號",
    "email": "emailaddress email emailadresse 電子郵件信箱 電子郵件 電子信箱 电子邮件地址",
    "first": "firstname givenname vorname prénom",
    "last": "lastname surname familyname nachname nom",
    "role": "role",
}
CHOOSABLE = ("id", "name", "login", "email", "time", "due", "group", "mark")
NO_COLUMN = "none"
_ADDRESS = re.compile(r"[\w.+'-]+@[\w.-]+")
_HAND_IN_WORDS = re.compile(
    "submi|handin|handedin|upload|turnedin|received|abgabe|abgegeben|eingereicht|remis|dépôt|rendu"
    "|entrega|envío|繳交|上傳|提交|上传|提出|제출|時間戳"
)
_OTHER_TIME_WORDS = re.compile(
    "due|deadline|cutoff|exten|access|login|birth|enrol|grad|frist|zugriff|limit|截止|期限|生日|登入"
)
_HEADER_ROWS, _SAMPLE_ROWS = 30, 50


def table_with_header(sheets: list[RosterTable], chosen: dict[str, str]) -> RosterTable:
    """Of all the rows that may be a header, the one with the most columns that we know."""
    best, most = None, 0
    for sheet in (sheet for sheet in sheets if sheet.rows):
        for start in range(-1, min(len(sheet.rows), _HEADER_ROWS)):
            columns, lms = find_columns(_from_row(sheet, start, _SAMPLE_ROWS), chosen)
            if (lms.system or columns.keys() & {"id", "login", "email"}) and len(columns) > most:
                best, most = (sheet, start), len(columns)
    if best:
        return _from_row(*best)
    for sheet in (sheet for sheet in sheets[:1] if sheet.rows):
        if all(re.fullmatch(r"[\w-]*\d\w*", " ".join(row).strip()) for row in sheet.rows):
            return replace(_from_row(sheet, -1), header=("student_id",))  # a bare list of ids
    raise LabError(
        "it has no column of student ids that we know. Name that column with "
        '--column id="its header"'
    )


def find_columns(table: RosterTable, chosen: dict[str, str]) -> tuple[dict[str, int], Lms]:
    """Where each kind of column is, and whose export this is. `chosen` comes first."""
    headers = [plain_header(cell) for cell in table.header]
    known = (lms for lms in systems().values() if lms.exported(headers) or lms.layout(table))
    lms = next(known, Lms())
    named = ((kind, table.find(plain_header(header))) for kind, header in chosen.items())
    spelled = (
        (kind, table.find(spelling))
        for kind, spellings in (*lms.headers.items(), *HEADERS.items())
        for spelling in spellings.split()
        if spelling in headers
    )
    columns: dict[str, int] = {}
    for kind, place in (*named, *lms.layout(table).items(), *spelled):
        if place is not None and place not in columns.values() and chosen.get(kind) != NO_COLUMN:
            columns.setdefault(kind, place)
    for kind, place in _by_their_cells(table, columns):
        if chosen.get(kind) != NO_COLUMN:
            columns.setdefault(kind, place)
    return columns, lms


def possible_times(table: RosterTable, columns: dict[str, int]) -> list[int]:
    """The columns of dates that we know no use for, unless their header gives another."""
    return [
        place
        for place, header in enumerate(table.header)
        if place not in columns.values()
        and not _OTHER_TIME_WORDS.search(plain_header(header))
        and (cells := [cell for cell in table.column(place) if not is_blank(cell)])
        and 2 * sum(map(looks_like_a_date, cells)) >= len(cells)
    ]


def read_choices(typed: Iterable[str]) -> dict[str, str]:
    """From each `--column KIND=HEADER`."""
    chosen = {}
    for kind, sign, header in (one.partition("=") for one in typed):
        if not sign or (kind := kind.strip().lower()) not in CHOOSABLE:
            raise LabError(
                f"Write --column KIND=HEADER, where KIND is one of {', '.join(CHOOSABLE)}."
            )
        chosen[kind] = NO_COLUMN if header.strip().lower() == NO_COLUMN else header.strip(" \"'")
    return chosen


def check_choices(table: RosterTable, chosen: dict[str, str]) -> None:
    """The column of marks is looked for later, by its LMS's rules."""
    for kind, header in chosen.items():
        if kind != "mark" and header != NO_COLUMN and table.find(plain_header(header)) is None:
            hint = did_you_mean(header, table.header) or f" It has: {', '.join(table.header[:30])}."
            raise LabError(f"{table.name} has no column {header}.{hint}")


def _by_their_cells(table: RosterTable, columns: dict[str, int]) -> Iterator[tuple[str, int]]:
    """For headers in words that we do not know."""
    free = [place for place in range(len(table.header)) if place not in columns.values()]
    for place in free:
        first = "".join(table.column(place)[:1])
        if _ADDRESS.fullmatch(first) and "@" not in table.header[place]:
            yield "email", place
            if len(table.header) == len(free) == 2:
                yield "name", 1 - place
    likely = [
        place
        for place in possible_times(table, columns)
        if _HAND_IN_WORDS.search(plain_header(table.header[place]))
    ]
    if len(likely) == 1:
        yield "time", likely[0]


def _from_row(sheet: RosterTable, start: int, count: int | None = None) -> RosterTable:
    """With that row as its header, or with an empty one if `start` is -1."""
    header = sheet.rows[start] if start >= 0 else ("",) * len(sheet.rows[0])
    rows = sheet.rows[start + 1 :][:count]
    if len(header) * len(rows) > MAX_CELLS:
        raise LabError(f"it has more cells than a roster may have ({MAX_CELLS:,})")
    filled = tuple((*row, *[""] * (len(header) - len(row)))[: len(header)] for row in rows)
    return replace(sheet, header=header, rows=filled, lines=sheet.lines[start + 1 :][:count])
