"""What the extra tasks' checks share. The self-checks and the grader both run this file."""

import json
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import resources
from typing import Any

import numpy as np

from w2vlab import LabError
from w2vlab.selfcheck.findings import Finding

Seen = dict[str, Any]  # what a probe recorded: numbers, strings and lists only
TOLERANCE = 3e-4  # of the largest expected number
UNFINISHED = "The answer is not finished. Replace each `raise NotImplementedError()` with code."


@dataclass
class Check:
    """Credit needs proof, so it starts at 0. With no fault either, it could not be checked."""

    name: str
    credit: float = 0.0
    faults: list[str] = field(default_factory=list)


@dataclass
class Formula:
    """What one formula, right or mistaken, gives in each case. It holds numbers and no code."""

    advice: str
    credit: float
    results: dict[str, dict[str, Any]]

    def fits(self, seen: Seen, case: str, quantity: str) -> bool:
        return close(seen[case].get(quantity), self.results[case][quantity])


def formula_behind(key: Seen, seen: Seen, cases: list[str], quantity: str) -> Formula | None:
    """The first of the key's formulas that gives what was seen. The very first is the right one."""
    formulas = (Formula(**formula) for formula in key["formulas"])
    return next((f for f in formulas if all(f.fits(seen, c, quantity) for c in cases)), None)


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


def mismatch(what: str, yours: Any, expected: Any, hint: str) -> Finding:
    return Finding(f"{what}\n{side_by_side(yours, expected)}\nHint: {hint}", hint)


def crashed(seen: Seen) -> str:
    if seen.get("unanswered"):
        return UNFINISHED
    return Finding(f"Your code raised an error. {seen['error']!s:.700}", "The code raised an error")


def plain(value: Any) -> Any:
    """A tensor, an array or a list, as lists of floats."""
    if hasattr(value, "to_dense"):
        value = value.detach().to_dense().cpu().double()
    return np.asarray(value).astype(float).tolist()


def gathered(messages: Iterable[Seen]) -> Seen:
    return {name: value for message in messages for name, value in message.items()}


def shipped_key(package: str) -> Seen:
    """The self-check's inputs and expected numbers, which the release wrote."""
    return json.loads((resources.files(package) / "key.json").read_text(encoding="utf-8"))


def report(checks: list[Check]) -> None:
    """Print every check, and raise unless all of them passed."""
    for check in checks:
        sign = "✓" if check.credit == 1 else "✗" if check.faults else "○"
        print(f"{sign} {check.name}{' (not checked yet)' * (sign == '○')}")
        for fault in check.faults:
            print(textwrap.indent(fault, "    "))
    if any(check.credit < 1 for check in checks):
        raise LabError("Mend the first ✗. Then run your answer's cell, and this one again.")
    print("Your answer passes the self-check.")


def _numbers(values: np.ndarray) -> str:
    text = " ".join(f"{value:z8.4f}" for value in values.ravel())
    return f"[{text}]" if values.ndim else text.strip()
