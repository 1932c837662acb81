"""What the judges give back."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from autograder.core.reasons import Concern, Reason
from labcheck.checks import Check, Finding, points_for

NOT_RUN = "not_run"  # the key of a fault that only points to the one in another column


@dataclass
class Mark:
    credit: float = 0.0  # the share of the column's points, so that points can change later
    faults: list[Finding] = field(default_factory=list)
    review: list[Reason] = field(default_factory=list)  # if there is one, a TA must look
    _: KW_ONLY
    checks: list[Check] = field(default_factory=list, compare=False)  # what the credit is made of
    blank: bool = False  # nothing was attempted, so its fault is no misunderstanding

    def points(self, out_of: float) -> float:
        return points_for(self.credit, out_of)

    def has(self, concern: Concern) -> bool:
        return any(reason.concern == concern for reason in self.review)


@dataclass
class Illustration:
    """One piece of evidence for a column's mark: a picture, a table or printed text."""

    column: str
    title: str
    picture: str = ""  # a data: address
    alt: str = ""
    table: list[list[str]] = field(default_factory=list)  # the header first
    text: str = ""


@dataclass
class Result:
    """All that automatic marking found for one upload."""

    marks: dict[str, Mark] = field(default_factory=dict)
    unreadable: str = ""
    notes: list[str] = field(default_factory=list)
    _: KW_ONLY
    answer_cells: dict[str, int] = field(default_factory=dict)  # by id: the cell that was marked
    evidence: dict[str, Any] = field(default_factory=dict)  # each task's own plain numbers
    versions: dict[str, str] = field(default_factory=dict)  # of each part, in the student's handout
    attempted: bool = False
    provisional: bool = False  # another try may do better, so it is marked again on the next run
    timed_out: bool = False  # it is not run again until it changes, or a TA asks

    @property
    def credit(self) -> float:
        return round(sum(mark.credit for mark in self.marks.values()), 6)

    @property
    def is_full(self) -> bool:
        return all(mark.credit >= 1 for mark in self.marks.values())

    def add(self, other: "Result") -> None:
        self.marks |= other.marks
        self.notes += other.notes
        self.answer_cells |= other.answer_cells
        self.evidence |= other.evidence
        self.attempted |= other.attempted
        self.provisional |= other.provisional
        self.timed_out |= other.timed_out
