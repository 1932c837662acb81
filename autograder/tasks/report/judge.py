"""The `report` mark: the student's own curve, t-SNE map and neighbour lists."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.core.marks import Concern, Doubt, Mark
from autograder.tasks._bands import widened
from w2vlab._support.figures import RESULT_TYPE
from w2vlab._support.saved import Cell

# Wide, because students choose their own initial values and seeds.
REPORT_MARGIN = 0.25
TRAINED_STRUCTURE = 1.3  # untrained vectors measure 1.0; see WordVectors.summary
SHARES = {"curve": 0.4, "tsne": 0.3, "neighbors": 0.3}
MISSING = {
    "curve": "We found no saved learning curve from plot_curve(run).",
    "tsne": "We found no saved t-SNE map from plot_tsne(vectors).",
    "neighbors": "We found no saved neighbour lists from show_neighbors(vectors, word).",
}


@dataclass
class _Finding:
    credit: float
    fault: str = ""
    doubt: str = ""


def results_in(cells: list[Cell]) -> list[dict[str, Any]]:
    """The helper's records. A plot counts only together with its picture."""
    return [
        record
        for cell in cells
        for output in cell.outputs
        if isinstance(record := output.get(RESULT_TYPE), dict)
        and (record.get("kind") == "neighbors" or "image/png" in output)
    ]


def judge_report(results: list[dict[str, Any]], bands: dict[str, Any], attempted: bool) -> Mark:
    """If the student `attempted` the lab, a missing part may be there in a form we cannot read."""
    mark, doubts, absent = Mark(), list[str](), list[str]()
    for kind, share in SHARES.items():
        records = [record for record in results if record.get("kind") == kind]
        if not records:
            finding = _Finding(0, MISSING[kind])
            absent.append(kind)
        else:
            try:
                finding = _judge_part(kind, records, bands)
            except (LookupError, TypeError, ValueError, ArithmeticError):
                finding = _Finding(0, MISSING[kind], f"the saved {kind} record is malformed")
        mark.credit = round(mark.credit + share * finding.credit, 6)
        mark.faults += filter(None, [finding.fault])
        doubts += filter(None, [finding.doubt])
    if absent and attempted:
        doubts.append(f"judge {'/'.join(absent)} by eye, as the helper saved no record")
    mark.review = Doubt(", ".join(doubts), Concern.BY_EYE) if doubts else ""
    return mark


def _judge_part(kind: str, records: list[dict[str, Any]], bands: dict[str, Any]) -> _Finding:
    if kind == "curve":
        return max((_curve(record, bands) for record in records), key=lambda one: one.credit)
    trained = [record for record in records if record["structure"] >= TRAINED_STRUCTURE]
    if not trained:
        what = "t-SNE map" if kind == "tsne" else "neighbour lists"
        fault = f"The vectors behind your {what} look untrained. Take them after training."
        return _Finding(0.5, fault, f"the vectors behind the {what} look untrained")
    if kind == "tsne":
        if max(record["words"] for record in trained) >= 50:
            return _Finding(1)
        return _Finding(0.5, "Your t-SNE map has fewer than 50 words, too few to show groups.")
    words = {record["word"] for record in trained if len(record["nearest"]) >= 5}
    if len(words) >= 2:
        return _Finding(1)
    return _Finding(0.5, "Show five neighbours for each of two different words.")


def _curve(record: dict[str, Any], bands: dict[str, Any]) -> _Finding:
    corpus, band = str(record["corpus"])[:80], bands.get(record["corpus"])
    if band is None:
        fault = f"We have no reference curve for the corpus {corpus}."
        return _Finding(0.5, fault, f"no reference curve for the corpus {corpus}")
    steps, losses = np.array(record["steps"], float), np.array(record["losses"], float)
    last = band["steps"][-1]
    if steps[-1] < last:
        fault = f"Your run has {steps[-1]:,.0f} steps. The reference on {corpus} has {last:,}."
        return _Finding(0.5, fault, "the run is shorter than the reference")
    # Compared as means over the last three quarters, so that any logging interval will do.
    edges = np.linspace(0, last, 5)[1:]
    low, high = (_means(band["steps"], side, edges) for side in widened(band, REPORT_MARGIN))
    own = _means(steps, losses, edges)
    if ((low <= own) & (own <= high)).all():
        return _Finding(1)
    fault = (
        f"Your curve is not like the reference on {corpus}. In its last quarter it averages "
        f"{own[-1]:.3g}; we expect {low[-1]:.3g} to {high[-1]:.3g}."
    )
    return _Finding(0.5, fault, f"the curve is outside the reference band for {corpus}")


def _means(steps: Any, losses: Any, edges: np.ndarray) -> np.ndarray:
    running_total = np.cumsum(np.diff(steps, prepend=0) * losses)
    return np.diff(np.interp(edges, [0, *steps], [0, *running_total])) / np.diff(edges)
