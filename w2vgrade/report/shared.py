"""Find one run in two submissions, from a few numbers of each. The classes' text plays no part."""

from collections import defaultdict
from contextlib import suppress

from autograder.core.reasons import Cause, Concern, Reason
from labcheck.ids import StudentId
from w2vlab.selfcheck.report import MALFORMED, TRAINED_STRUCTURE, Record
from w2vlab.selfcheck.report_origin import signer

POINTS = 8  # this many losses, to two decimals, tell one run from another
MOST_RECORDS = 50
MOST_PARTNERS = 10  # if a whole class has one run, each is paired with this many of its holders
SHARED_RUN = Cause("shared_run", Concern.SHARED_RUN, "saved results in common with {}")
_EVIDENCE = {
    "curve": "Both curves begin {}",
    "opening": "In both, the losses of the first steps are {}",
    "vectors": "Both show word vectors with the checksum {}",
    "student": "Both have results with the student id {}",
}

Traces = dict[str, dict[str, str]]  # by kind and value: the id that it was saved with, or ""


def traces(results: list[Record]) -> Traces:
    """What `shared_runs` needs of one submission, as plain data."""
    found: Traces = {kind: {} for kind in _EVIDENCE}
    for record in results[-MOST_RECORDS:]:
        if student := signer(record) or "":
            found["student"][student.upper()] = student
        with suppress(*MALFORMED):
            if record["kind"] == "curve":
                found["curve"][_spelled(record["losses"])] = student
                found["opening"][_spelled(record["opening"])] = student
            elif record["structure"] >= TRAINED_STRUCTURE:
                found["vectors"][f"{record['checksum']:08x}"[:16]] = student
    return found


def _spelled(losses: list[float]) -> str:
    # Fewer losses could agree to two decimals by chance, so they must agree in every digit.
    form = ".2f" if len(losses) >= POINTS else ""
    return ", ".join(format(float(loss), form) for loss in losses[:POINTS])[:200]


def shared_runs(everyone: dict[str, Traces]) -> dict[str, list[Reason]]:
    """Both are by student id. Runs without an id all have one seed, so two of those may agree."""
    holders = defaultdict[tuple[str, str], dict[str, str]](dict)
    for student, own in sorted(everyone.items()):
        for kind in _EVIDENCE:
            for value in filter(None, own.get(kind, ())):
                holders[kind, value][student] = own[kind][value]
    evidence = defaultdict[tuple[str, str], dict[str, None]](dict)
    for (kind, value), ids in holders.items():
        # The student whose id it has comes first, so that every holder is shown beside them.
        signed = sorted(filter(ids.get, ids), key=lambda one: not StudentId(one).matches(ids[one]))
        for one, other in ((a, b) for a in signed[:MOST_PARTNERS] for b in ids if a != b):
            line = _EVIDENCE[kind].format(value)
            evidence[one, other][line] = evidence[other, one][line] = None
    doubts = defaultdict[str, list[Reason]](list)
    for (one, other), lines in sorted(evidence.items()):
        doubts[one].append(SHARED_RUN(other, evidence=lines))
    return dict(doubts)
