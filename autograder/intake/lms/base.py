"""What intake and export need to know of an LMS. Each file in intake/lms/ fills this in."""

import re
from dataclasses import dataclass, field
from typing import ClassVar

from autograder.core.roster import Roster, RosterTable, Student, plain_header
from autograder.core.submission import LmsKey, Submission

_BLANKS = {"", "-", "--", "—", "–", "n/a", "na", "none", "null", "no submission", "未繳交", "未交"}
_OTHER_WORK = re.compile(
    r"(?i)quiz|\bpre|\bpost|bonus|extra|survey|attend|review|exam|test|part|late"
)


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
    members: tuple[str, ...] = ()  # of its group, by the export


@dataclass(frozen=True)
class Form:
    """Which columns of an LMS's export go back, and where the mark and the comment belong."""

    keep: tuple[int, ...]
    mark: int
    maximum: str  # as the export writes it; empty if it does not say
    comment: int | None = None
    defaults: dict[int, str] = field(default_factory=dict)  # for cells that the export left empty
    untouchable: dict[str, str] = field(
        default_factory=dict
    )  # the LMS's own words, and why each stays
    placeholders: tuple[str, ...] = ()  # what the LMS itself writes where there is no mark yet
    in_percent: bool = False  # the column shows percentages, whatever its maximum
    groups_thousands: bool = True  # so 1,000 may be a thousand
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

    def times_in(self, sheet: RosterTable) -> dict[str, str]:
        """By login: the hand-in times in a spreadsheet that the LMS puts beside the work."""
        return {}

    def group_of(self, label: Label, roster: Roster) -> tuple[LmsKey, list[Student]]:
        """The label's key as a group's, and the members, as far as this LMS's export shows them."""
        return label.key, []

    # Its export, as a roster. For each kind of column, the plain headers that it may have.
    headers: ClassVar[dict[str, str]] = {}

    def exported(self, headers: list[str]) -> bool:
        return False

    def layout(self, table: RosterTable) -> dict[str, int]:
        """The columns that their places give away, in any language. Empty for another's table."""
        return {}

    def unclear(self, table: RosterTable, columns: dict[str, int]) -> list[str]:
        """A warning for each column that may matter, and that only a TA can name."""
        return []

    def extension(self, cells: dict[str, str]) -> str:
        """The end of this student's extension, as the export writes it."""
        return ""

    def is_draft(self, cells: dict[str, str]) -> bool:
        return False

    def is_unread(self, status: str, usual: str) -> bool:
        """Whether a status may say more than we can tell. `usual` is that of most who handed in."""
        return False

    def is_student(self, cells: dict[str, str]) -> bool:
        """`cells` has a row's value for each kind of column."""
        return True

    # The way back.
    export = ""  # which export its import starts from; empty if it imports no marks
    feedback_ending = ".html"
    excused = "excused"  # in place of a mark; empty if its import has no word for that
    how_to_excuse = ""
    group_setting = ""  # what must be on, or its import gives all of a group one member's mark
    late_policy = ""  # where its own late penalty is set
    marks_steps: tuple[str, ...] = ("Enter the marks from marks.csv.",)
    feedback_steps: tuple[str, ...] = ("Give each student their own folder of feedback.zip.",)

    def form(self, roster: Roster, lab: str) -> Form:
        raise self.no_export()

    def no_export(self) -> Unfit:
        return Unfit(f"Download {self.export}, and grade again with it as the roster.")

    def feedback_path(self, key: LmsKey | None, student: Student) -> str:
        """The place in feedback.zip that reaches this student; empty if there is none."""
        return f"{student.student_id}/feedback.html"

    def key(self, submission: Submission) -> LmsKey | None:
        return submission.lms if submission.lms and submission.lms.system == self.system else None


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in _BLANKS


def lab_column(roster: Roster, titles: dict[int, str], lab: str) -> int:
    """Which of a gradebook's assignments is this lab. A wrong guess would overwrite marks."""
    if named := roster.chosen.get("mark"):
        headers = roster.table.header
        found = [p for p in titles if plain_header(named) == plain_header(headers[p])]
        found = found or [p for p in titles if plain_header(named) == plain_header(titles[p])]
    else:
        # "Lab 10: Word2Vec" is the lab's own title. "Lab 10 Quiz" and "Pre-Lab 10" are not.
        pieces = [piece.lstrip("0") or "0" for piece in re.findall(r"\d+|[A-Za-z]+", lab)]
        name = r"[\W_]*0*".join(pieces)
        found = [p for p in titles if re.fullmatch(name, titles[p].strip(), re.IGNORECASE)]
        subtitled = re.compile(rf"(?i){name}\s*[:：(–—-]\s*(?P<rest>\D.*)")
        found = found or [
            place
            for place in titles
            if (title := subtitled.fullmatch(titles[place].strip()))
            and not _OTHER_WORK.search(title["rest"])
        ]
    if len(found) == 1:
        return found[0]
    choices = "; ".join(roster.table.header[place] for place in found or titles)
    raise Unfit(
        f"{'Several columns of the roster are' if found else 'No column of the roster is'} named "
        f'{named or lab}. Grade again with --column mark="its title". These can take marks: '
        f"{choices or 'none'}."
    )
