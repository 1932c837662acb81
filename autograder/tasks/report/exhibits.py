"""What the feedback shows for each part of the report. It states facts, and draws no conclusion."""

import re
from contextlib import suppress
from typing import Any

from autograder.core.marks import Exhibit
from autograder.core.outputs import MAX_PICTURES, picture, printed_text
from autograder.tasks._bands import over_band
from autograder.tasks.report.replay import Replay, Verdict
from w2vlab._support.figures import RESULT_TYPE
from w2vlab._support.saved import Cell
from w2vlab.selfcheck.report import MALFORMED, REPORT_MARGIN, TITLES, Part, Record


def parts_table(parts: dict[str, Part], shares: dict[str, float]) -> Exhibit:
    rows = [
        [TITLES[kind], f"{shares[kind]:.0%}", f"{part.credit:.0%}", part.seen or part.fault]
        for kind, part in parts.items()
    ]
    header = ["Part", "Weight", "You earned", "What your notebook has"]
    return Exhibit("report", "Your own results", table=[header, *rows])


def curve_over_band(curves: list[Record], bands: dict[str, Any]) -> list[Exhibit]:
    for record in reversed(curves):
        with suppress(*MALFORMED):  # the mark has already sent such a record to review
            title, band = f"Your own run (corpus: {record['corpus']})", bands[record["corpus"]]
            chart = over_band(title, record["steps"], record["losses"], band, REPORT_MARGIN)
            return [
                Exhibit("report", "", chart, "The loss of your own run, over the accepted band")
            ]
    return []


def start_of_run(again: Replay) -> list[Exhibit]:
    if again.verdict == Verdict.NOT_TRIED:
        return []
    table = [
        ["Loss at step", *map(str, range(1, len(again.saved) + 1))],
        ["Your run", *(f"{loss:.1f}" for loss in again.saved)],
        ["Your class and seed, run by us", *(f"{loss:.1f}" for loss in again.ours)],
    ]
    return [Exhibit("report", "The start of your run", table=table)]


def saved_outputs(cells: list[Cell]) -> list[Exhibit]:
    """The lists and pictures as the notebook has them, whether or not the helper made them."""
    outputs = [output for cell in cells for output in cell.outputs]
    records = [(o, r) for o in outputs if isinstance(r := o.get(RESULT_TYPE), dict)]
    lists = [output for output, record in records if record.get("kind") == "neighbors"] or [
        o for o in outputs if re.search("(?i)nearest|neighbo", o.get("text/plain", ""))
    ]
    pictures = list(filter(None, map(picture, outputs)))[-MAX_PICTURES:]
    alt = "A picture saved in your notebook"
    exhibits = [
        *(Exhibit("report", "", text=printed_text(output)) for output in lists[-6:]),
        *(Exhibit("report", "", f"data:{kind};base64,{data}", alt) for kind, data in pictures),
    ]
    for first in exhibits[:1]:
        first.title = "Saved in your notebook"
    return exhibits
