"""What the saved curve, t-SNE map and neighbour lists earn. Hand-in and the grader share this."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from labcheck.cells import RESULT_TYPE, Cell
from labcheck.checks import Check, Finding
from w2vlab.selfcheck.bands import Band

Record = dict[str, Any]

# Wide, because students choose their own initial values and seeds.
REPORT_MARGIN = 0.25
TRAINED_STRUCTURE = 1.3  # untrained vectors measure 1.0; see WordVectors.summary
MAP_WORDS, NEIGHBORS = 50, 5  # the fewest on a map, and in a list
_MOST_DRIFT = 0.5  # in the logarithm: between an own loop's last losses and its model's
SHARES = {"curve": 0.4, "tsne": 0.3, "neighbors": 0.3}
TITLES = {"curve": "Learning curve", "tsne": "t-SNE map", "neighbors": "Neighbour lists"}
_MISSING = {
    "curve": "We found no saved learning curve from plot_curve or record_curve.",
    "tsne": "We found no saved t-SNE map from plot_tsne or record_map.",
    "neighbors": "We found no saved neighbour lists from show_neighbors or record_neighbors.",
}
FROM_OUTPUT_MATRIX = (
    "These vectors are your model's output matrix. Use the embedding matrix: the one in which you "
    "look up center_words."
)
RULES_FILE = "report.json"  # the release puts this term's bands and shares in the helper's folder
# What a saved record may raise when it is read: a notebook can hold anything.
MALFORMED = (LookupError, TypeError, ValueError, ArithmeticError)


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


def that_count(results: list[Record], bands: Mapping[str, Band]) -> list[Record]:
    """Without the curves that earn less than the best one, such as short trials."""
    credits = {}
    for number, record in enumerate(results):
        if record["kind"] == "curve":
            credits[number] = 0.0
            with suppress(*MALFORMED):
                credits[number] = _judge_curve(record, bands).credit
    best = max(credits.values(), default=0)
    return [record for number, record in enumerate(results) if credits.get(number, best) == best]


def judge_report(
    results: list[Record], bands: Mapping[str, Band], shares: dict[str, float]
) -> list[Check]:
    """A part with no share is not asked for."""
    checks = []
    for kind in filter(shares.get, TITLES):
        records = [record for record in results if record.get("kind") == kind]
        missing = Finding(f"no_{kind}", _MISSING[kind])
        try:
            check = _JUDGES[kind](records, bands) if records else Check(kind, 0, [missing])
        except MALFORMED:
            malformed = Finding(f"malformed_{kind}", f"the saved {kind} record is malformed")
            check = Check(kind, 0, [missing], for_a_ta=malformed)
        checks.append(replace(check, title=TITLES[kind]))
    return checks


def _half(kind: str, key: str, told: str, for_a_ta: str = "", measured: str = "") -> Check:
    doubt = Finding(key, for_a_ta) if for_a_ta else None
    return Check(kind, 0.5, [Finding(key, told)], measured=measured, for_a_ta=doubt)


def _judge_map(records: list[Record], _: object) -> Check:
    trained, seen = _trained(records)
    if not trained and not _are_outputs(records):
        return _untrained("tsne", "t-SNE map", seen)
    if not (trained := _of_the_model(trained)):
        return _from_elsewhere("tsne", records, seen)
    count = max(record["words"] for record in trained)
    seen = f"{count:,} words. {seen}"
    if count >= MAP_WORDS:
        return Check("tsne", 1, measured=seen)
    told = f"Your t-SNE map has fewer than {MAP_WORDS} words, too few to show groups."
    return _half("tsne", "small_map", told, measured=seen)


def _judge_lists(records: list[Record], _: object) -> Check:
    trained, seen = _trained(records)
    if not trained and not _are_outputs(records):
        return _untrained("neighbors", "neighbour lists", seen)
    if not (trained := _of_the_model(trained)):
        return _from_elsewhere("neighbors", records, seen)
    right = [record for record in trained if record.get("by_cosine", True)]
    words = {record["word"] for record in right if len(record["nearest"]) >= NEIGHBORS}
    seen = f"Words with five neighbours: {len(words)}. {seen}"
    if len(words) >= 2:
        return Check("neighbors", 1, measured=seen)
    if len(right) < len(trained):
        told = "A list is not the nearest words by cosine, in order and without the word itself."
        return _half("neighbors", "wrong_list", told, measured=seen)
    told = "Show five neighbours for each of two different words."
    return _half("neighbors", "few_lists", told, measured=seen)


def _trained(records: list[Record]) -> tuple[list[Record], str]:
    """The records whose vectors were trained, and what was measured."""
    structure = max(record["structure"] for record in records)
    seen = f"The vectors' structure is {structure:.2f} (untrained: 1, trained: {TRAINED_STRUCTURE} or more)."
    return [record for record in records if record["structure"] >= TRAINED_STRUCTURE], seen


def _are_outputs(records: list[Record]) -> bool:
    return all(record.get("source") == "output" for record in records)


def _of_the_model(records: list[Record]) -> list[Record]:
    return [record for record in records if record.get("source") not in ("output", "other")]


def _from_elsewhere(kind: str, records: list[Record], seen: str) -> Check:
    if any(record.get("source") == "output" for record in records):
        return _half(kind, "output_matrix", FROM_OUTPUT_MATRIX, measured=seen)
    told = "These vectors are not the embedding matrix of your trained model. Take them from it."
    return _half(
        kind, f"other_vectors_{kind}", told, "the vectors are not the trained model's", seen
    )


def _untrained(kind: str, what: str, seen: str) -> Check:
    told = f"The vectors behind your {what} look untrained. Take them after training."
    return _half(
        kind, f"untrained_{kind}", told, f"the vectors behind the {what} look untrained", seen
    )


def _judge_curves(records: list[Record], bands: Mapping[str, Band]) -> Check:
    return max((_judge_curve(record, bands) for record in records), key=lambda one: one.credit)


def _judge_curve(record: Record, bands: Mapping[str, Band]) -> Check:
    corpus, band = str(record["corpus"])[:80], bands.get(record["corpus"])
    if band is None:
        told = f"We have no reference curve for the corpus {corpus}."
        return _half("curve", "other_corpus", told, f"no reference curve for the corpus {corpus}")
    steps, losses = np.array(record["steps"], float), np.array(record["losses"], float)
    last, seen = band.steps[-1], f"{steps[-1]:,.0f} steps on {corpus}."
    if steps[-1] < last:
        told = f"Your run has {steps[-1]:,.0f} steps. The reference on {corpus} has {last:,}."
        return _half("curve", "short_run", told, "the run is shorter than the reference", seen)
    if "loss_now" in record and not abs(np.log(record["loss_now"] / losses[-1])) < _MOST_DRIFT:
        told = (
            f"Your curve ends at {losses[-1]:.3g}, but your model's loss is {record['loss_now']:.3g}. "
            "Record the losses that this model's forward returned."
        )
        return _half(
            "curve", "other_losses", told, "the curve does not end at the model's loss", seen
        )
    if not band.low:  # hand-in without the release's file knows only the length
        return Check("curve", 1, measured=seen)
    # Compared as means over the last three quarters, so that any logging interval will do.
    edges, accepted = np.linspace(0, last, 5)[1:], band.widened(REPORT_MARGIN)
    low, high = _means(band.steps, accepted.low, edges), _means(band.steps, accepted.high, edges)
    own = _means(steps, losses, edges)
    outside = ~((low <= own) & (own <= high))
    at = int(np.flatnonzero(outside)[-1]) if outside.any() else 2
    averages = (
        f"In its {('second', 'third', 'last')[at]} quarter it averages {own[at]:.3g}; "
        f"we expect {low[at]:.3g} to {high[at]:.3g}."
    )
    if not outside.any() and _has_seam(steps, losses, band):
        told = f"Your curve jumps from {losses[0]:.3g} to {losses[1]:.3g} after its first point."
        return _half("curve", "seam", told, "the curve's first point does not fit the rest", seen)
    if not outside.any():
        return Check("curve", 1, measured=f"{seen} {averages}")
    told = f"Your curve is not like the reference on {corpus}. {averages}"
    doubt = f"the curve is outside the reference band for {corpus}"
    return _half("curve", "unlike_reference", told, doubt, f"{seen} {averages}")


def _has_seam(steps: np.ndarray, losses: np.ndarray, band: Band) -> bool:
    """As where one class's start is joined to another's run: it rises, or falls as no run does."""
    if steps[:2].tolist() != band.steps[:2]:
        return False
    step, usual = losses[1] / losses[0], band.low[1] / band.low[0]
    return not usual / 3 < step < max(1.0, usual * 1.25)


def _means(steps: Any, losses: Any, edges: np.ndarray) -> np.ndarray:
    running_total = np.cumsum(np.diff(steps, prepend=0) * np.asarray(losses))
    return np.diff(np.interp(edges, [0, *steps], [0, *running_total])) / np.diff(edges)


_JUDGES = {"curve": _judge_curves, "tsne": _judge_map, "neighbors": _judge_lists}
