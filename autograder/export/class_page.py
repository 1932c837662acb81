"""The page about the whole class. It opens on what needs doing."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from autograder.core.decisions import Kind
from autograder.core.rows import Row
from autograder.core.submission import Progress
from autograder.export import understanding
from autograder.export.returns import Returns
from autograder.store.shares import shuffled

_BARS = 10


def class_facts(returns: Returns) -> dict[str, Any]:
    """What class.html shows of the rows."""
    ledger = returns.ledger
    rows, rules = list(ledger.rows.values()), ledger.rules
    totals = [row.total for row in rows if row.total is not None]
    handed_in = [row for row in rows if row.submission.file]
    groups = {
        "Nothing handed in": [row for row in rows if row.status == "missing"],
        "The blank handout": [r for r in handed_in if r.submission.progress == Progress.BLANK],
        "Hand-in time unknown, so no late penalty": [
            r for r in handed_in if not r.submission.submitted_at
        ],
        "Excused": [row for row in rows if row.status == "excused"],
        "Late": [row for row in rows if row.late_days],
    }
    works = list(shuffled(rows).values())
    return {
        "course": rules,
        "state": ledger.state,
        "rows": rows,
        "queue": by_reason(rows),
        "statuses": Counter(row.status for row in rows),
        "median": round(statistics.median(totals), 2) if totals else None,
        "bars": _bars(totals, sum(rules.points.values()) or 1) if totals else [],
        "groups": {title: members for title, members in groups.items() if members},
        "rates": understanding.pass_rates(works, rules),
        "slips": understanding.slips(works, rules)[:15],
        "means": understanding.means(works, rules),
        "returns": returns,
        "has_sent": bool(ledger.decisions.current_of(Kind.SENT)),
        "changes": returns.changes(),
    }


def by_reason(rows: Iterable[Row]) -> list[tuple[str, list[Row]]]:
    """Each reason for a review, once, with everyone whom it holds. The commonest comes first."""
    held = defaultdict[str, list[Row]](list)
    for row in rows:
        for line in row.review:
            held[line].append(row)
    return sorted(held.items(), key=lambda one: -len(one[1]))


def _bars(totals: list[float], most: float) -> list[tuple[float, int]]:
    """Where each tenth of the points starts, and how many totals lie in it."""
    counts = Counter(min(max(int(total / most * _BARS + 1e-9), 0), _BARS - 1) for total in totals)
    return [(round(bar * most / _BARS, 2), counts[bar]) for bar in range(_BARS)]
