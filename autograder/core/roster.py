"""The class list, and the table that it was read from."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import datetime
from functools import cached_property

from autograder.core.submission import LmsKey, Submission
from labcheck.ids import KnownIds, StudentId


@dataclass(frozen=True)
class Timing:
    """What the roster says of one student's hand-in, besides its time."""

    problem: str = ""  # why a cell with a time could not be read
    day_only: bool = False  # the cell has no time of day, so the day's end stands in
    unclear: tuple[tuple[str, datetime], ...] = ()  # by header: other cells that may be the time
    due: datetime | None = None  # the LMS's deadline for this student
    is_extension: bool = False  # that deadline is theirs alone
    is_draft: bool = False
    unread_status: str = ""  # the LMS's, where we cannot tell what it says


@dataclass(frozen=True)
class Student:
    student_id: str
    name: str = ""
    submitted_at: datetime | None = None
    _: KW_ONLY
    # The list has no id for them, so a login or an address stands in until their file gives one.
    stand_in: bool = field(default=False, compare=False)
    logins: tuple[str, ...] = field(default=(), compare=False)
    cells: tuple[str, ...] = field(default=(), compare=False, repr=False)  # their row, as written
    timing: Timing = field(default=Timing(), compare=False)
    group: str = field(default="", compare=False)  # the LMS's name for it
    problem: str = field(default="", compare=False)  # what is wrong with their row's id


@dataclass(frozen=True)
class RosterTable:
    """A table's cells, and what it takes to write one like it."""

    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()  # each as long as the header
    separator: str = ","
    encoding: str = "utf-8"
    byte_order_mark: bool = False
    name: str = "the roster"
    lines: tuple[int, ...] = ()  # where each row is in the file

    def column(self, place: int) -> list[str]:
        return [row[place].strip() for row in self.rows]

    def find(self, spellings: str) -> int | None:
        """Where the first of these plain headers is."""
        headers = [plain_header(header) for header in self.header]
        wanted = map(plain_header, spellings.split())
        return next((headers.index(name) for name in wanted if name in headers), None)


@dataclass
class Roster:
    students: dict[str, Student] = field(default_factory=dict)  # by StudentId.key
    lms_numbers: dict[str, str] = field(default_factory=dict)  # the LMS's own number -> student id
    warnings: list[str] = field(default_factory=list)
    _: KW_ONLY
    system: str = ""  # the LMS whose export this is
    table: RosterTable = RosterTable()
    columns: dict[str, int] = field(default_factory=dict)  # where each kind of column is
    chosen: dict[str, str] = field(default_factory=dict)  # by kind: the header that a TA named
    adopted: set[str] = field(default_factory=set)  # keys of the stand-ins that have their last id

    def find(self, student_id: str) -> Student | None:
        """Also matches when a spreadsheet has dropped the id's leading zeros."""
        return self.students.get(StudentId(student_id).key) or self.students.get(
            self._ids.find(student_id)
        )

    def key(self, student_id: str) -> str:
        """The same for every spelling of one student's id."""
        student = self.find(student_id)
        return StudentId(student.student_id if student else student_id).key

    def same(self, one: str, other: str) -> bool:
        """Ids that only look alike are two students', if the shorter one is on the list."""
        shorter, longer = sorted((self.key(one), self.key(other)), key=len)
        return shorter == longer or (StudentId(shorter).matches(longer) and not self.find(shorter))

    def with_login(self, login: str) -> Student | None:
        return self._index.get(("login", login.casefold()))

    def named(self, name: str) -> Student | None:
        """The one student of that name, whether the family name comes first or last."""
        return self._index.get(("name", "".join(name_words(name))))

    def has_name(self, name: str) -> bool:
        return ("name", "".join(name_words(name))) in self._index

    def with_key(self, key: LmsKey) -> Student | None:
        """The student whom this list, if it is that LMS's export, has under the LMS's key."""
        if key.system != self.system or not key.user:
            return None
        if self.lms_numbers:
            return self.find(self.lms_numbers[key.user]) if key.user in self.lms_numbers else None
        return None if key.user.isdigit() else self.with_login(key.user)

    def in_group(self, name: str) -> list[Student]:
        return self._groups.get(name, [])

    def group_in_folder(self, folder: str) -> list[Student]:
        """The members of the one group whose name an LMS would make into this folder's."""
        found = [
            one for name, one in self._groups.items() if _as_folder(name) == _as_folder(folder)
        ]
        return found[0] if len(found) == 1 else []

    def account(self, student: Student) -> str:
        """What the LMS knows them by, which stays when their id is corrected. It may be empty."""
        return self._numbers.get(student.student_id) or "".join(student.logins[:1]).casefold()

    def entry(self, submission: Submission) -> Student | None:
        """The student whose work this is, even if the list knows them by a stand-in."""
        if student := self.find(submission.student_id):
            return student
        key = submission.lms
        student = (self.with_key(key) or self.with_login(key.user)) if key else None
        student = student or (self.named(submission.name) if key else None)
        return student if student and student.stand_in else None

    def recall(self, submissions: Iterable[Submission]) -> None:
        """Give the stand-ins the ids that their stored submissions have."""
        found = [(self.entry(one), one.student_id) for one in submissions if one.file]
        self.adopt({old.student_id: new for old, new in found if old and old.stand_in})

    def adopt(self, ids: dict[str, str]) -> None:
        """`ids` leads from a stand-in to the id that takes its place."""
        for old, new in ids.items():
            self.students[new.casefold()] = replace(
                self.students.pop(old.casefold()), student_id=new
            )
            self.adopted.add(new.casefold())
        self.lms_numbers = {number: ids.get(old, old) for number, old in self.lms_numbers.items()}
        for stale in ("_index", "_ids", "_groups", "_numbers"):
            self.__dict__.pop(stale, None)

    @cached_property
    def _ids(self) -> KnownIds:
        return KnownIds(self.students)

    @cached_property
    def _numbers(self) -> dict[str, str]:
        return {student_id: number for number, student_id in self.lms_numbers.items()}

    @cached_property
    def _groups(self) -> dict[str, list[Student]]:
        found: dict[str, list[Student]] = {}
        for student in self.students.values():
            if student.group:
                found.setdefault(student.group, []).append(student)
        return found

    @cached_property
    def _index(self) -> dict[tuple[str, str], Student | None]:
        """None where two students share a spelling."""
        found: dict[tuple[str, str], Student | None] = {}
        for student in self.students.values():
            words = name_words(student.name)[:12]
            spellings = {("name", "".join(words[i:] + words[:i])) for i in range(len(words))}
            spellings |= {("login", login.casefold()) for login in student.logins}
            for spelling in spellings:
                if spelling[1]:
                    found[spelling] = None if spelling in found else student
        return found


def name_words(name: str) -> list[str]:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _as_folder(name: str) -> str:
    """Without what Moodle takes out of a file's name. Other punctuation tells two groups apart."""
    plain = re.sub(r"""[&<>"`|':\\/]""", "", unicodedata.normalize("NFC", name))
    return " ".join(plain.replace("_", " ").split())


def plain_header(header: str) -> str:
    """Headers are compared without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header)).casefold()


def names_agree(one: str, other: str) -> bool:
    """An LMS may join a name's words, turn them round or add to them."""
    short, long = sorted((name_words(one), name_words(other)), key=len)
    return all(w in "".join(long) for w in short) or all(w in "".join(short) for w in long)
