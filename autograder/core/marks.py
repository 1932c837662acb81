"""What the judges give back."""

import math
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from w2vlab.selfcheck.findings import Finding


class Concern(StrEnum):
    BY_EYE = "by eye"  # no program can mark it
    CANNOT_RUN = "cannot run"
    CONTRADICTION = "contradiction"
    OUR_ERROR = "our error"
    IDENTITY = "identity"
    NOT_ON_ROSTER = "not on roster"
    LATENESS = "lateness"
    REPLACED = "replaced"
    SHARED_RUN = "shared run"
    UNSORTED = "unsorted"  # from format 1, which kept only the sentence


class Doubt(str):
    """Why a TA must look. Code decides on `concern`; the sentence and `evidence` are for people."""

    concern: Concern
    evidence: tuple[str, ...]

    def __new__(cls, text: str, concern: str = Concern.UNSORTED, *evidence: str) -> Self:
        doubt = super().__new__(cls, text)
        doubt.concern, doubt.evidence = Concern(concern), evidence
        return doubt


def _read(record: Any) -> PlainValidator:
    def read(one: Any) -> Any:
        return record(*one) if type(one) is list else record(one) if type(one) is str else one

    return PlainValidator(read)


def _listed(one: str) -> object:
    if isinstance(one, Doubt):
        return [str(one), one.concern, *one.evidence]
    return [str(one), one.kind] if isinstance(one, Finding) else one


StoredDoubt = Annotated[Doubt, _read(Doubt), PlainSerializer(_listed)]


@dataclass
class Mark:
    credit: float = 0.0  # the share of the column's points, so that points can change later
    faults: list[Annotated[str, _read(Finding), PlainSerializer(_listed)]] = field(
        default_factory=list
    )
    review: Annotated[str, _read(Doubt), PlainSerializer(_listed)] = (
        ""  # a Doubt, if a TA must look
    )

    def points(self, out_of: float) -> float:
        # Rounded down, so that a fault never rounds up to full marks.
        if self.credit >= 1:
            return float(out_of)
        return math.floor(out_of * max(self.credit, 0) * 100 + 1e-6) / 100


@dataclass
class Exhibit:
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
    attempted: bool = False
    provisional: bool = False  # another try may do better, so it is marked again on the next run

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("evidence", ()):
            return self.evidence[name]
        raise AttributeError(name)

    def add(self, other: "Result") -> None:
        self.marks |= other.marks
        self.notes += other.notes
        self.answer_cells |= other.answer_cells
        self.evidence |= other.evidence
        self.attempted |= other.attempted
        self.provisional |= other.provisional

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Result":
        """Format 1 kept the evidence beside the other fields."""
        return RESULT.validate_python({"evidence": saved, **saved})


RESULT = TypeAdapter(Result)
