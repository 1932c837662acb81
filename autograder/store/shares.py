"""The work that is open, in one shuffled order, and which TA has each piece of it."""

import bisect
import functools
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel

from autograder.core.decisions import Decisions, Kind, Matter
from autograder.core.rows import Row

INSTRUCTOR = "Instructor"
DEAL = Matter(Kind.DEAL)
By = Literal["question", "student"]


@functools.lru_cache(20_000)
def _scrambled(student_id: str) -> str:
    return hashlib.sha256(student_id.encode()).hexdigest()[:12]


def ticket(row: Row) -> str:
    """Stands for a student or group where names are hidden, and gives their place in the order."""
    return _scrambled(min(row.group, default=row.student_id))


def shuffled(rows: Iterable[Row]) -> dict[str, Row]:
    """Those that can be marked, by ticket, with one row for each group."""
    kept = {ticket(row): row for row in rows if row.can_be_marked and not row.entry.excused}
    return dict(sorted(kept.items()))


@dataclass(frozen=True)
class Piece:
    """One thing to do: a part to mark, or with no column, whatever else is open for a student."""

    row: Row
    column: str = ""

    @property
    def is_passed_on(self) -> bool:
        return bool({"", self.column} & self.row.entry.passed_on.keys())

    def place(self, by: By) -> str:
        return f"{self.column} {ticket(self.row)}" if by == "question" else ticket(self.row)


def open_pieces(rows: Iterable[Row]) -> list[Piece]:
    pieces = {}
    for row in rows:
        for column in row.open_parts:
            pieces[ticket(row), column] = Piece(row, column)
        if row.doubts or row.choices or row.entry.flagged or "" in row.entry.passed_on:
            pieces[ticket(row), f" {row.student_id}"] = Piece(row)
    return [pieces[key] for key in sorted(pieces)]


class Deal(BaseModel, frozen=True):
    """The order is cut into even stretches. Nothing moves as work is done, and late work has a place."""

    tas: list[str] = []
    by: By = "question"
    cuts: list[str] = []  # where each share but the first begins

    @classmethod
    def of(cls, decisions: Decisions) -> Self:
        return cls.model_validate_json(decisions.value(DEAL) or "{}")

    @classmethod
    def among(cls, tas: list[str], by: By, pieces: list[Piece]) -> Self:
        places = sorted(piece.place(by) for piece in pieces if not piece.is_passed_on) or [""]
        cuts = [places[len(places) * number // len(tas)] for number in range(1, len(tas))]
        return cls(tas=tas, by=by, cuts=cuts)

    def owner(self, piece: Piece) -> str:
        """Empty while nothing is dealt."""
        if piece.is_passed_on:
            return INSTRUCTOR
        return self.tas[bisect.bisect(self.cuts, piece.place(self.by))] if self.tas else ""

    def share_of(self, who: str) -> str:
        """Empty for somebody who has none."""
        return next((ta for ta in [*self.tas, INSTRUCTOR] if ta.casefold() == who.casefold()), "")
