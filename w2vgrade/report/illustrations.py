"""What the feedback shows for each part of the report. It states facts, and draws no conclusion."""

import re
from collections.abc import Mapping
from contextlib import suppress

from autograder.core.marks import Illustration
from autograder.export.pictures import shrunk
from autograder.notebook.outputs import MAX_PICTURES, picture, printed_text
from labcheck.cells import RESULT_TYPE, Cell
from labcheck.checks import Check
from w2vgrade.shared.band_picture import over_band
from w2vlab.selfcheck.bands import Band
from w2vlab.selfcheck.report import MALFORMED, REPORT_MARGIN, Record


def parts_table(checks: list[Check], shares: dict[str, float]) -> Illustration:
    rows = [
        [
            check.title,
            f"{shares[check.key]:.0%}",
            f"{check.credit:.0%}",
            check.measured or check.faults[0].text,
        ]
        for check in checks
    ]
    header = ["Part", "Weight", "You earned", "What your notebook has"]
    return Illustration("report", "Your own results", table=[header, *rows])


def curve_over_band(curves: list[Record], bands: Mapping[str, Band]) -> list[Illustration]:
    for record in reversed(curves):
        with suppress(*MALFORMED):  # the mark has already sent such a record to review
            title, band = f"Your own run (corpus: {record['corpus']})", bands[record["corpus"]]
            chart = over_band(title, record["steps"], record["losses"], band.widened(REPORT_MARGIN))
            return [
                Illustration(
                    "report", "", chart, "The loss of your own run, over the accepted band"
                )
            ]
    return []


def saved_outputs(cells: list[Cell]) -> list[Illustration]:
    """The lists and pictures as the notebook has them, whether or not the helper made them."""
    outputs = [output for cell in cells for output in cell.outputs]
    records = [(o, r) for o in outputs if isinstance(r := o.get(RESULT_TYPE), dict)]
    lists = [output for output, record in records if record.get("kind") == "neighbors"] or [
        o for o in outputs if re.search("(?i)nearest|neighbo", o.get("text/plain", ""))
    ]
    found = list(filter(None, map(picture, outputs)))
    pictures = [shrunk(f"data:{kind};base64,{data}") for kind, data in found[-MAX_PICTURES:]]
    alt = "A picture saved in your notebook"
    illustrations = [
        *(Illustration("report", "", text=printed_text(output)) for output in lists[-6:]),
        *(Illustration("report", "", address, alt) for address in pictures if address),
    ]
    if left_out := len(found) - sum(map(bool, pictures)) + len(lists[:-6]):
        illustrations.append(Illustration("report", "", text=f"The notebook has {left_out} more."))
    for first in illustrations[:1]:
        first.title = "Saved in your notebook"
    return illustrations
