"""What the optional tasks' checks share. The self-checks and the grader both run this file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np

from w2vlab import LabError
from w2vlab.selfcheck import COULD_NOT_TELL
from w2vlab.selfcheck.checks import Check, Finding, print_checks
from w2vlab.selfcheck.failures import Failure

TOLERANCE = 3e-4  # of the largest expected number


@dataclass
class Numbers:
    """An array of any shape, as plain data."""

    shape: list[int]
    flat: list[float]

    @staticmethod
    def of(value: Any) -> "Numbers":
        """From a tensor, an array or a list."""
        if hasattr(value, "to_dense"):
            value = value.detach().to_dense().cpu().double()
        array = np.asarray(value).astype(float)
        return Numbers(list(array.shape), array.ravel().tolist())

    @property
    def array(self) -> np.ndarray:
        return np.reshape(self.flat, self.shape)


@dataclass
class Computed:
    """What an answer gave in one case, by name. With a failure, some are missing."""

    numbers: dict[str, Numbers]
    failure: Failure | None = None

    def get(self, name: str) -> np.ndarray | None:
        return self.numbers[name].array if name in self.numbers else None


@dataclass
class Formula:
    """What one formula, right or mistaken, gives in each case. It holds numbers and no code."""

    key: str
    advice: str
    credit: float
    results: dict[str, dict[str, Any]]

    def fits(self, seen: Mapping[str, Computed], case: str, quantity: str) -> bool:
        return close(seen[case].get(quantity), self.results[case][quantity])


@dataclass
class Key:
    cases: dict[str, dict[str, Any]]  # each case's arguments
    formulas: list[Formula]  # the right one first

    @staticmethod
    def read(stored: dict[str, Any]) -> "Key":
        return Key(stored["cases"], [Formula(**formula) for formula in stored["formulas"]])

    def formula_behind(
        self, seen: Mapping[str, Computed], cases: list[str], quantity: str
    ) -> Formula | None:
        """The first that gives what was seen."""
        return next(
            (f for f in self.formulas if all(f.fits(seen, c, quantity) for c in cases)), None
        )


def close(yours: Any, expected: Any) -> bool:
    if yours is None or np.shape(yours) != np.shape(expected):
        return False
    room = TOLERANCE * np.abs(expected).max(initial=0) + 1e-6
    return bool((np.abs(np.array(yours, float) - expected) <= room).all())


def side_by_side(yours: Any, expected: Any) -> str:
    """Both values. Of a matrix, only the row that differs most."""
    mine, right = np.array(yours, float), np.array(expected, float)
    if mine.shape != right.shape:
        return f"  your shape: {list(mine.shape)}\n  expected:   {list(right.shape)}"
    gaps = np.abs(mine - right)
    lines = []
    if right.ndim == 2 or right.size > 8:
        row = int(np.nan_to_num(gaps, nan=np.inf).reshape(len(gaps), -1).max(1).argmax())
        mine, right, lines = mine[row], right[row], [f"  row {row}"]
    lines += [f"  yours:    {_numbers(mine)}", f"  expected: {_numbers(right)}"]
    return "\n".join([*lines, f"  largest difference: {gaps.max():.4g}"])


def mismatch(key: str, what: str, yours: Any, expected: Any, hint: str) -> Finding:
    return Finding(key, f"{what}\n{side_by_side(yours, expected)}\nHint: {hint}", hint)


def shipped_key(package: str) -> dict[str, Any]:
    """The self-check's inputs and expected numbers, which the release wrote."""
    return json.loads((resources.files(package) / "key.json").read_text(encoding="utf-8"))


def report(checks: list[Check]) -> None:
    """Print every check, and raise unless all of them passed."""
    print_checks(checks)
    if any(c.is_unsure for c in checks) and all(c.is_unsure or not c.faults for c in checks):
        raise LabError(COULD_NOT_TELL)
    if any(check.credit < 1 for check in checks):
        raise LabError("Mend the first ✗. Then run your answer's cell, and this one again.")
    print("Your answer passes the self-check.")


def _numbers(values: np.ndarray) -> str:
    text = " ".join(f"{value:z8.4f}" for value in values.ravel())
    return f"[{text}]" if values.ndim else text.strip()
