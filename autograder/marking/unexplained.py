"""A lost mark is final only when a named slip explains the numbers."""

from autograder.core.marks import Mark
from autograder.core.reasons import Cause, Concern
from labcheck.checks import Check, total_credit, unmeasured

_UNEXPLAINED = Cause("unexplained", Concern.BY_EYE, "no formula that we know explains `{}`")
_NOT_MEASURED = Cause("not_measured", Concern.BY_EYE, "a fault is in the way of the other checks")


def mark_of(checks: list[Check], shares: dict[str, float]) -> Mark:
    """What could not be told or measured earns nothing yet, and goes to a TA with the evidence."""
    counted = [check for check in checks if shares[check.key]]
    faults = list(dict.fromkeys(fault for check in counted for fault in check.faults))
    mark = Mark(total_credit(checks, shares), faults, checks=counted)
    for check in counted:
        if check.for_a_ta:
            evidence = filter(None, [check.for_a_ta.text, check.measured])
            mark.review.append(_UNEXPLAINED(check.key, evidence=evidence))
    if hidden := unmeasured(counted):
        mark.review = mark.review or [
            _NOT_MEASURED(evidence=[one.text for one in (*faults, hidden)])
        ]
        mark.faults.append(hidden)
    return mark
