"""What intake and export need to know of an LMS. Each file in intake/lms/ fills this in."""

import re
from dataclasses import dataclass, field
from typing import ClassVar

from autograder.core.roster import RosterTable, Student, plain_header
from autograder.core.submission import LmsKey, Submission


@dataclass(frozen=True)
class Label:
    """What an LMS wrote into a file's path."""

    key: LmsKey
    own: tuple[str, ...]  # the rest of the path, which the student chose
    name: str = ""
    logins: tuple[str, ...] = ()  # the likeliest first
    student_id: str = ""  # where the LMS shows one
    serial: str = ""  # the LMS's number for the file
    time: str = ""
    zone: str = ""  # of `time`, as the LMS abbreviates it
    late: bool = False


@dataclass(frozen=True)
class Form:
    """Which columns of an LMS's export go back, and where the mark and the comment belong."""

    keep: tuple[int, ...]
    mark: int
    maximum: str  # as the export writes it; empty if it does not say
    comment: int | None = None
    defaults: dict[int, str] = field(default_factory=dict)  # for cells that the export left empty
    untouchable: tuple[str, ...] = ()  # marks that must stay, such as "excused"
    capped: bool = False  # the import drops a mark above the maximum
    quote_all: bool = False


class Unfit(Exception):
    """Why a roster cannot carry the marks back, and what to do about it."""


class Lms:
    """By itself, this stands for a download from no LMS that we know."""

    system = ""
    title = ""

    # Its download.
    lookalike = False  # people give files such names too, so the whole download must bear it out
    numbers_groups = False  # a group's number may equal some student's

    def label(self, parts: tuple[str, ...]) -> Label | None:
        """Read a path whose first part this LMS may have named."""
        return None

    def with_receipt(self, label: Label, text: str) -> Label:
        """Add what the LMS's receipt says: the file that has the label and the own name ''."""
        return label

    # Its export, as a roster. For each kind of column, the plain headers that it may have.
    headers: ClassVar[dict[str, str]] = {}

    def exported(self, headers: list[str]) -> bool:
        return False

    def is_student(self, cells: dict[str, str]) -> bool:
        """`cells` has a row's value for each kind of column."""
        return True

    # The way back.
    export = ""  # which export its import starts from; empty if it imports no marks
    feedback_ending = ".html"
    excused = "excused"  # in place of a mark; empty if its import has no word for that
    how_to_excuse = ""
    late_policy = ""  # where its own late penalty is set
    marks_steps: tuple[str, ...] = ("Enter the marks from marks.csv.",)
    feedback_steps: tuple[str, ...] = ("Give each student their own folder of feedback.zip.",)

    def form(self, table: RosterTable, lab: str) -> Form:
        raise self.no_export()

    def no_export(self) -> Unfit:
        return Unfit(f"Download {self.export}, and grade again with it as the roster.")

    def feedback_path(self, key: LmsKey | None, student: Student) -> str:
        """The place in feedback.zip that reaches this student; empty if there is none."""
        return f"{student.student_id}/feedback.html"

    def key(self, submission: Submission) -> LmsKey | None:
        return submission.lms if submission.lms and submission.lms.system == self.system else None


def column(table: RosterTable, spellings: str) -> int | None:
    """Where the first of these plain headers is."""
    headers = [plain_header(header) for header in table.header]
    return next((headers.index(name) for name in spellings.split() if name in headers), None)


def lab_column(table: RosterTable, titles: dict[int, str], lab: str, export: str) -> int:
    """Which of a gradebook's assignments is this lab. A wrong guess would overwrite marks."""
    pieces = [piece.lstrip("0") or "0" for piece in re.findall(r"\d+|[A-Za-z]+", lab)]
    pattern = re.compile(r"(?<![a-z\d])" + r"[\W_]*0*".join(pieces) + r"(?!\.?\d)", re.IGNORECASE)
    exact = [place for place, title in titles.items() if pattern.fullmatch(title.strip())]
    found = exact or [place for place, title in titles.items() if pattern.search(title)]
    if not found and len(titles) == 1:
        ((place, title),) = titles.items()
        people = [row for row in table.rows if row[1]]  # a row of points has no key
        marked = any(re.search(r"\d", row[place]) for row in people)
        if not marked and not re.search(r"\d(?![A-Za-z])", title):
            found = [place]
    if len(found) == 1:
        return found[0]
    if found:
        raise Unfit(
            f"Several columns of the roster may be {lab}: {', '.join(titles[i] for i in found)}. "
            "Delete the others from the file, and grade again."
        )
    raise Unfit(
        f"No column of the roster is named {lab}. Put {lab} in the assignment's title, download "
        f"{export}, and grade again with it as the roster."
    )
