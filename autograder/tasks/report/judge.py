"""The `report` mark. Its checks are in the helper, so that hand-in can say what they will give."""

from typing import Any

from autograder.core.marks import Concern, Doubt, Mark
from w2vlab.selfcheck.report import MISSING as MISSING
from w2vlab.selfcheck.report import REPORT_MARGIN as REPORT_MARGIN
from w2vlab.selfcheck.report import SHARES, Record, judge_parts, total_credit
from w2vlab.selfcheck.report import TRAINED_STRUCTURE as TRAINED_STRUCTURE
from w2vlab.selfcheck.report import results_in as results_in


def judge_report(
    results: list[Record],
    bands: dict[str, Any],
    attempted: bool,
    shares: dict[str, float] | None = None,
) -> Mark:
    """If the student `attempted` the lab, a missing part may be there in a form we cannot read."""
    shares = shares or SHARES
    parts = judge_parts(results, bands, shares)
    doubts = [part.doubt for part in parts.values() if part.doubt]
    if attempted and (absent := [kind for kind, part in parts.items() if part.absent]):
        doubts.append(f"judge {'/'.join(absent)} by eye, as the helper saved no record")
    faults = [part.fault for part in parts.values() if part.fault]
    review = Doubt(", ".join(doubts), Concern.BY_EYE) if doubts else ""
    return Mark(total_credit(parts, shares), faults, review)
