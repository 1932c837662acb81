"""What the saved curve, t-SNE map and neighbour lists earn. Hand-in and the grader share this."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from w2vlab._support.figures import RESULT_TYPE
from w2vlab._support.saved import Cell

Record = dict[str, Any]

# Wide, because students choose their own initial values and seeds.
REPORT_MARGIN = 0.25
TRAINED_STRUCTURE = 1.3  # untrained vectors measure 1.0; see WordVectors.summary
SHARES = {"curve": 0.4, "tsne": 0.3, "neighbors": 0.3}
TITLES = {"curve": "Learning curve", "tsne": "t-SNE map", "neighbors": "Neighbour lists"}
MISSING = {
    "curve": "We found no saved learning curve from plot_curve(run).",
    "tsne": "We found no saved t-SNE map from plot_tsne(vectors).",
    "neighbors": "We found no saved neighbour lists from show_neighbors(vectors, word).",
}
RULES_FILE = "report.json"  # the release puts this term's bands and shares in the helper's folder
MALFORMED = (LookupError, TypeError, ValueError, ArithmeticError)


@dataclass
class Part:
    credit: float
    fault: str = ""  # for the student
    doubt: str = ""  # for a TA
    seen: str = ""  # what was measured
    absent: bool = False


def results_in(cells: list[Cell]) -> list[Record]:
    """The helper's records of these parts. A plot counts only together with its picture."""
    return [
        record
        for cell in cells
        for output in cell.outputs
        if isinstance(record := output.get(RESULT_TYPE), dict)
        and (
            record.get("kind") == "neighbors"
            or (record.get("kind") in ("curve", "tsne") and "image/png" in output)
        )
    ]


def that_count(results: list[Record], bands: dict[str, Any]) -> list[Record]:
    """Without the curves that earn less than the best one, such as short trials."""
    credits = {}
    for number, record in enumerate(results):
        if record["kind"] == "curve":
            credits[number] = 0.0
            with suppress(*MALFORMED):
                credits[number] = _judge_curve(record, bands).credit
    best = max(credits.values(), default=0)
    return [record for number, record in enumerate(results) if credits.get(number, best) == best]


def judge_parts(
    results: list[Record], bands: dict[str, Any], shares: dict[str, float]
) -> dict[str, Part]:
    """By kind. A part with no share is not asked for."""
    parts = {}
    for kind in filter(shares.get, TITLES):
        records = [record for record in results if record.get("kind") == kind]
        try:
            parts[kind] = _judge_part(kind, records, bands)
        except MALFORMED:
            parts[kind] = Part(0, MISSING[kind], f"the saved {kind} record is malformed")
    return parts


def total_credit(parts: dict[str, Part], shares: dict[str, float]) -> float:
    return round(sum(shares[kind] * part.credit for kind, part in parts.items()), 6)


def _judge_part(kind: str, records: list[Record], bands: dict[str, Any]) -> Part:
    if not records:
        return Part(0, MISSING[kind], absent=True)
    if kind == "curve":
        return max((_judge_curve(record, bands) for record in records), key=lambda one: one.credit)
    structure = max(record["structure"] for record in records)
    seen = f"The vectors' structure is {structure:.2f} (untrained: 1, trained: {TRAINED_STRUCTURE} or more)."
    trained = [record for record in records if record["structure"] >= TRAINED_STRUCTURE]
    if not trained:
        what = "t-SNE map" if kind == "tsne" else "neighbour lists"
        fault = f"The vectors behind your {what} look untrained. Take them after training."
        return Part(0.5, fault, f"the vectors behind the {what} look untrained", seen)
    if kind == "tsne":
        count = max(record["words"] for record in trained)
        seen = f"{count:,} words. {seen}"
        if count >= 50:
            return Part(1, seen=seen)
        return Part(
            0.5, "Your t-SNE map has fewer than 50 words, too few to show groups.", "", seen
        )
    words = {record["word"] for record in trained if len(record["nearest"]) >= 5}
    seen = f"Words with five neighbours: {len(words)}. {seen}"
    if len(words) >= 2:
        return Part(1, seen=seen)
    return Part(0.5, "Show five neighbours for each of two different words.", "", seen)


def _judge_curve(record: Record, bands: dict[str, Any]) -> Part:
    corpus, band = str(record["corpus"])[:80], bands.get(record["corpus"])
    if band is None:
        fault = f"We have no reference curve for the corpus {corpus}."
        return Part(0.5, fault, f"no reference curve for the corpus {corpus}")
    steps, losses = np.array(record["steps"], float), np.array(record["losses"], float)
    last, seen = band["steps"][-1], f"{steps[-1]:,.0f} steps on {corpus}."
    if steps[-1] < last:
        fault = f"Your run has {steps[-1]:,.0f} steps. The reference on {corpus} has {last:,}."
        return Part(0.5, fault, "the run is shorter than the reference", seen)
    if "low" not in band:  # hand-in without the release's file knows only the length
        return Part(1, seen=seen)
    # Compared as means over the last three quarters, so that any logging interval will do.
    edges = np.linspace(0, last, 5)[1:]
    low = _means(band["steps"], band["low"], edges) * (1 - REPORT_MARGIN)
    high = _means(band["steps"], band["high"], edges) * (1 + REPORT_MARGIN)
    own = _means(steps, losses, edges)
    outside = ~((low <= own) & (own <= high))
    at = int(np.flatnonzero(outside)[-1]) if outside.any() else 2
    averages = (
        f"In its {('second', 'third', 'last')[at]} quarter it averages {own[at]:.3g}; "
        f"we expect {low[at]:.3g} to {high[at]:.3g}."
    )
    if not outside.any():
        return Part(1, seen=f"{seen} {averages}")
    fault = f"Your curve is not like the reference on {corpus}. {averages}"
    doubt = f"the curve is outside the reference band for {corpus}"
    return Part(0.5, fault, doubt, f"{seen} {averages}")


def _means(steps: Any, losses: Any, edges: np.ndarray) -> np.ndarray:
    running_total = np.cumsum(np.diff(steps, prepend=0) * np.asarray(losses))
    return np.diff(np.interp(edges, [0, *steps], [0, *running_total])) / np.diff(edges)
