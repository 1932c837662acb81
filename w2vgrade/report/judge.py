"""The `report` mark. Its checks are in the helper, so that hand-in can say what they will give."""

from autograder.core.marks import Mark
from autograder.core.reasons import Cause, Concern, Reason
from labcheck.checks import Check, total_credit

_NO_RECORD = Cause("no_record", Concern.BY_EYE, "judge {} by eye, as the helper saved no record")


def report_mark(checks: list[Check], shares: dict[str, float], attempted: bool) -> Mark:
    """If the student `attempted` the lab, a missing part may be there in a form we cannot read."""
    reasons = [
        Reason(c.for_a_ta.key, Concern.BY_EYE, c.for_a_ta.text) for c in checks if c.for_a_ta
    ]
    absent = [check.key for check in checks if not (check.credit or check.for_a_ta)]
    if attempted and absent:
        reasons.append(_NO_RECORD("/".join(absent)))
    is_blank = len(absent) == len(checks) and not attempted
    faults = [fault for check in checks for fault in check.faults]
    return Mark(total_credit(checks, shares), faults, reasons, checks=checks, blank=is_blank)
