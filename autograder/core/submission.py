"""One student's work, from intake to export."""

from dataclasses import KW_ONLY, dataclass, field
from enum import IntEnum

from autograder.core.reasons import Reason


class Progress(IntEnum):
    """How much of an answer a file is. Of one student's files, the highest is marked."""

    NOT_A_NOTEBOOK = 0
    NO_ANSWER = 1
    BLANK = 2
    UNREADABLE = 3
    OTHER_ANSWER = 4  # to another task, or under another name
    ANSWERED = 5


@dataclass(frozen=True)
class LmsKey:
    """What an LMS knows a submission by."""

    system: str
    user: str = ""  # its own number or login for the student
    prefix: str = ""  # what the download puts before this student's files
    group: str = ""  # its name, if the LMS passes what is returned under this key to every member


@dataclass
class Submission:
    student_id: str
    name: str = ""
    file: str = ""  # empty for a student on the roster who handed in nothing
    digest: str = ""
    problem: str = ""
    submitted_at: str = ""
    marked_late: bool = False
    doubts: list[Reason] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _: KW_ONLY
    lms: LmsKey | None = None
    progress: Progress | None = None
    modules: dict[str, str] = field(default_factory=dict)  # digests of the .py files beside it
    enclosed: list[str] = field(default_factory=list)  # documents and photos that came with it
    partners: list[str] = field(default_factory=list)  # the other members of the group
    signed: str = ""  # in a group's work: the ids that the notebook was run with

    @property
    def marked_as(self) -> str:
        """The id that the notebook's runs and its choice of task must fit."""
        return self.signed or self.student_id

    @property
    def content(self) -> object:
        """The same for two submissions with the same files."""
        return (self.digest, sorted(self.modules.items())) if self.digest else self.file
