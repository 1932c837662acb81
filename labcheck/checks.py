"""The result of one check, as a student and the grader both get it."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from labcheck import LabError

NOT_MEASURED = "not_measured"
COULD_NOT_TELL = (
    "The self-check could not tell whether your answer is right. Read the advice under each ?. "
    "If you find no mistake, go on, and hand it in anyway: a TA will mark this part."
)


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong. Code decides on `key`, which never changes; the rest is for people."""

    key: str
    text: str
    title: str = ""  # for a list of the class's mistakes, if `text` has this student's own numbers

    def within(self, context: str) -> "Finding":
        return Finding(self.key, f"{context}: {self.text}", self.title or self.text)


@dataclass
class Check:
    """Credit needs proof, so it starts at 0. With no fault either, it could not be checked."""

    key: str  # its name under [shares] in course.toml
    credit: float = 0.0  # from 0 to 1
    faults: list[Finding] = field(default_factory=list)
    title: str = ""  # if the key will not do
    measured: str = ""
    for_a_ta: Finding | None = None  # why this check alone cannot settle the mark
    is_unsure: bool = False  # its "fault" only says that we could not tell

    @property
    def passed(self) -> bool:
        return self.credit == 1

    def settle(self, faults: list[Finding], credit_if_wrong: float = 0.0) -> None:
        self.faults, self.credit = faults, credit_if_wrong if faults else 1.0

    def cannot_tell(self, why: Finding) -> None:
        """No known formula, right or wrong, explains the numbers. Nothing is lost for good."""
        self.credit, self.faults, self.for_a_ta, self.is_unsure = 0.0, [why], why, True


def total_credit(checks: Iterable[Check], shares: Mapping[str, float]) -> float:
    return round(sum(shares[check.key] * check.credit for check in checks), 6)


def unmeasured(checks: Iterable[Check]) -> Finding | None:
    """Says which checks another fault was in the way of. They are for a TA, and not lost."""
    hidden = [(c.title or c.key).lower() for c in checks if not (c.credit or c.faults)]
    text = (
        f"We could not check {', '.join(hidden)}: the fault above is in the way. A TA decides that."
    )
    return Finding(NOT_MEASURED, text, "Some checks could not be made") if hidden else None


def points_for(credit: float, out_of: float) -> float:
    """Rounded down, so that a fault never rounds up to full marks."""
    if credit >= 1:
        return float(out_of)
    return math.floor(out_of * max(credit, 0) * 100 + 1e-6) / 100


def print_checks(checks: Iterable[Check]) -> None:
    for check in checks:
        name = check.title or check.key
        if check.passed:
            print(f"✓ {name}")
        elif check.is_unsure:
            print(f"? {name}")
        elif check.faults:
            print(f"✗ {name}")
        else:
            print(f"○ {name} (not checked: mend the other lines first)")
        for fault in check.faults:
            print(textwrap.indent(fault.text, "    "))


def report(checks: list[Check]) -> None:
    """Print every check, and raise unless all of them passed."""
    print_checks(checks)
    if any(c.is_unsure for c in checks) and all(c.is_unsure or not c.faults for c in checks):
        raise LabError(COULD_NOT_TELL)
    if any(check.credit < 1 for check in checks):
        raise LabError("Mend the first ✗. Then run your answer's cell, and this one again.")
    print("Your answer passes the self-check.")
