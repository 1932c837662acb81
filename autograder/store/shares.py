"""The work that is open, in one shuffled order, and which TA has each piece of it."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel

from autograder.core.decisions import Decisions, Kind, Topic
from autograder.core.rows import Row

INSTRUCTOR = "Instructor"
By = Literal["question", "student"]


def shuffled(rows: Iterable[Row]) -> dict[str, Row]:
    """Those that can be marked, by key, with one row for each group."""
    kept = {row.work_key: row for row in rows if row.can_be_marked and not row.entry.excused}
    return dict(sorted(kept.items()))


@dataclass(frozen=True)
class Todo:
    """A part to mark, or with no column, whatever else is open for a student."""

    row: Row
    column: str = ""

    @property
    def is_passed_on(self) -> bool:
        return bool({"", self.column} & self.row.entry.passed_on.keys())

    def place(self, by: By) -> str:
        return f"{self.column} {self.row.work_key}" if by == "question" else self.row.work_key


def todos(rows: Iterable[Row]) -> list[Todo]:
    found = {}
    for row in rows:
        is_unreadable = row.status == "unreadable"  # that is one thing to do, not one for each part
        for column in () if is_unreadable else row.open_parts:
            found[row.work_key, column] = Todo(row, column)
        if (
            is_unreadable
            or row.doubts
            or row.conflicts
            or row.entry.flagged
            or "" in row.entry.passed_on
        ):
            found[row.work_key, f" {row.student_id}"] = Todo(row)
    return [found[key] for key in sorted(found)]


class Shares(BaseModel, frozen=True):
    """The order is cut into even stretches. Nothing moves as work is done, and late work has a place."""

    tas: list[str] = []
    by: By = "question"
    cuts: list[str] = []  # where each share but the first begins

    @classmethod
    def of(cls, decisions: Decisions) -> Self:
        return cls.model_validate_json(decisions.value(Topic(Kind.SHARES)) or "{}")

    @classmethod
    def among(cls, tas: list[str], by: By, work: list[Todo]) -> Self:
        places = sorted(todo.place(by) for todo in work if not todo.is_passed_on) or [""]
        cuts = [places[len(places) * number // len(tas)] for number in range(1, len(tas))]
        return cls(tas=tas, by=by, cuts=cuts)

    def owner(self, todo: Todo) -> str:
        """Empty while the work is not shared out."""
        if todo.is_passed_on:
            return INSTRUCTOR
        return self.tas[bisect.bisect(self.cuts, todo.place(self.by))] if self.tas else ""

    def share_of(self, who: str) -> str:
        """Empty for somebody who has none."""
        return next((ta for ta in [*self.tas, INSTRUCTOR] if ta.casefold() == who.casefold()), "")
