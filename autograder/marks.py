"""What the judges give back."""

import math
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass
class Mark:
    credit: float = 0.0  # the share of the column's points, so that points can change later
    faults: list[str] = field(default_factory=list)  # for the student
    review: str = ""  # for the TA: why a person must look

    def points(self, out_of: float) -> float:
        # Rounded down, so that a fault never rounds up to full marks.
        if self.credit >= 1:
            return float(out_of)
        return math.floor(out_of * max(self.credit, 0) * 100 + 1e-6) / 100


@dataclass
class Result:
    """All that automatic marking found for one upload."""

    marks: dict[str, Mark] = field(default_factory=dict)
    unreadable: str = ""
    notes: list[str] = field(default_factory=list)
    class_cell: int | None = None
    losses: list[float] = field(default_factory=list)  # of our retraining
    neighbors: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Result":
        marks = {column: Mark(**mark) for column, mark in saved["marks"].items()}
        return replace(cls(**saved), marks=marks)
