"""The short training run that every class gets, and the marks for its curve and neighbours."""

import functools
from dataclasses import asdict
from typing import Any

import numpy as np

from autograder.core.marks import Exhibit, Mark
from autograder.core.program import Program
from autograder.tasks._bands import widened
from w2vlab.corpus import Corpus, load_corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.findings import Finding
from w2vlab.selfcheck.problem import real_sizes
from w2vlab.vectors import WordVectors

GRADING = Recipe(
    vocabulary_size=2_000,
    embed_size=32,
    num_sampled=32,
    batch_size=256,
    steps=2_000,
    report_every=200,
    shuffle=True,
)
# The band holds a limited number of seeds, so it is widened by this share.
CURVE_MARGIN = 0.1
# Of the lowest reference run's neighbour score: full marks from here up, and none below there.
NEIGHBORS_FULL, NEIGHBORS_NONE = 0.7, 0.15

# Model-labelled groups of words that can stand in for each other.
WORD_GROUPS = [
    "one two three four five six seven eight nine zero",
    "january february march april june july august september october november december",
    "north south east west northern southern eastern western",
    "can could would should will must might",
    "his her their its our",
    "he she they we",
    "is was are were",
    "has have had",
]
SHOWN_WORDS = ["three", "june", "north", "could"]  # as their groups' examples, other things equal


@functools.cache
def grading_corpus() -> Corpus:
    return load_corpus("sample", GRADING.vocabulary_size)


def job_plan(program: Program, seed: int) -> dict[str, Any]:
    """All that the runner is told."""
    return asdict(program) | {
        "probe": f"{__package__}.probe",
        "seed": seed,
        "recipe": asdict(GRADING),
        "sizes": real_sizes(),
    }


def neighbor_lists(embedding: Any) -> dict[str, list[str]]:
    vectors = WordVectors(np.array(embedding, float), grading_corpus())
    words = [word for group in WORD_GROUPS for word in group.split() if word in vectors]
    return {word: [near for near, _ in vectors.neighbors(word, 3)] for word in words}


def neighbor_score(lists: dict[str, list[str]]) -> float:
    """The share of top-three neighbours that are in their word's group."""
    group_of = {word: group for group in WORD_GROUPS for word in group.split()}
    hits = [group_of.get(near) == group_of[word] for word in lists for near in lists[word]]
    return float(np.mean(hits))


def neighbor_exhibit(column: str, lists: dict[str, list[str]], reference_score: float) -> Exhibit:
    """The counts that the mark was made from, group by group."""
    table = [["Group", "Neighbours in the group", "Its best word, and that word's neighbours"]]
    for group in map(str.split, WORD_GROUPS):
        if hits := {word: len({*lists[word]} & {*group}) for word in group if word in lists}:
            best = max(hits, key=lambda word: (hits[word], word in SHOWN_WORDS))
            count = f"{sum(hits.values())} of {sum(len(lists[word]) for word in hits)}"
            table.append([f"{group[0]}, {group[1]}, …", count, f"{best}: {', '.join(lists[best])}"])
    title = (
        f"After our short run, {neighbor_score(lists):.0%} of the test words' nearest neighbours "
        f"were in their own group. Full marks need {NEIGHBORS_FULL * reference_score:.0%}."
    )
    return Exhibit(column, title, table=table)


def judge_curve(losses: list[float], band: dict[str, Any]) -> Mark:
    curve = np.array(losses, float).reshape(len(band["steps"]))
    low, high = widened(band, CURVE_MARGIN)
    inside = (low <= curve) & (curve <= high)
    if inside.all():
        return Mark(1.0)
    worst = int(np.argmax(np.maximum(curve - high, low - curve) / low))
    # A loss on another scale can still be learning, which earns a quarter.
    learning = 0 < curve[-1] < 0.9 * curve[0]
    fault = (
        f"When we trained your class, its loss was outside the reference band at {(~inside).sum()} "
        f"of {len(curve)} points. At step {band['steps'][worst]:,} it was {curve[worst]:.3g}; we "
        f"expect {low[worst]:.3g} to {high[worst]:.3g}. Mend the faults under `model` first."
    )
    return Mark(
        max(0.75 * float(inside.mean()), 0.25 * bool(learning)),
        [Finding(fault, "The loss left the band in our run")],
    )


def judge_neighbors(lists: dict[str, list[str]], reference_score: float) -> Mark:
    score = neighbor_score(lists)
    credit = (score / reference_score - NEIGHBORS_NONE) / (NEIGHBORS_FULL - NEIGHBORS_NONE)
    if credit >= 1:
        return Mark(1.0)
    fault = (
        f"After our training run, {score:.0%} of the test words' neighbours were related words. "
        f"A right model reaches {reference_score:.0%} or more. Mend the faults under `model` first."
    )
    return Mark(max(credit, 0.0), [Finding(fault, "Few related neighbours after our run")])
