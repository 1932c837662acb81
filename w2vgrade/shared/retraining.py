"""The short training run that every class gets, and the marks for its curve and neighbours."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.core.marks import Illustration, Mark
from autograder.core.reasons import Cause, Concern
from autograder.isolation.outcome import Outcome
from autograder.marking import causes
from autograder.marking.answer import Answer
from labcheck import LabError
from labcheck.checks import Check, Finding
from labcheck.failures import Failure
from w2vgrade.shared.observations import ShortRun, Trained
from w2vgrade.shared.reference import Reference
from w2vlab.corpus import Corpus, load_corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.bands import Band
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
FELL_SHORT = Cause(
    "fell_short", Concern.CONTRADICTION, "the loss is exact, yet training fell short"
)
SHOWN_WORDS = ["three", "june", "north", "could"]  # as their groups' examples, other things equal


@functools.cache
def grading_corpus() -> Corpus:
    return load_corpus("sample", GRADING.vocabulary_size)


def short_run(recipe: Recipe) -> ShortRun:
    return ShortRun(grading_corpus().ids, recipe)


def neighbor_lists(embedding: Any) -> dict[str, list[str]]:
    vectors = WordVectors(np.array(embedding, float), grading_corpus())
    words = [word for group in WORD_GROUPS for word in group.split() if word in vectors]
    return {word: [near for near, _ in vectors.neighbors(word, 3)] for word in words}


def neighbor_score(lists: dict[str, list[str]]) -> float:
    """The share of top-three neighbours that are in their word's group."""
    group_of = {word: group for group in WORD_GROUPS for word in group.split()}
    hits = [group_of.get(near) == group_of[word] for word in lists for near in lists[word]]
    return float(np.mean(hits))


def neighbor_illustration(
    column: str, lists: dict[str, list[str]], reference_score: float
) -> Illustration:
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
    return Illustration(column, title, table=table)


def judge_curve(losses: list[float], accepted: Band, advice: str = "") -> Check:
    curve = np.array(losses, float).reshape(len(accepted.steps))
    low, high = np.array(accepted.low), np.array(accepted.high)
    inside = (low <= curve) & (curve <= high)
    if inside.all():
        return Check("curve", 1.0)
    worst = int(np.argmax(np.maximum(curve - high, low - curve) / low))
    text = (
        f"When we trained your class, its loss was outside the reference band at {(~inside).sum()} "
        f"of {len(curve)} points. At step {accepted.steps[worst]:,} it was {curve[worst]:.3g}; we "
        f"expect {low[worst]:.3g} to {high[worst]:.3g}. {advice}"
    )
    credit = 0.75 * float(inside.mean())
    if 0 < curve[-1] < 0.9 * curve[0]:  # a loss on another scale can still be learning
        credit = max(credit, 0.25)
    return Check(
        "curve",
        credit,
        [Finding("outside_band", text.strip(), "The loss left the band in our run")],
    )


def judge_neighbors(lists: dict[str, list[str]], reference_score: float, advice: str = "") -> Check:
    score = neighbor_score(lists)
    credit = (score / reference_score - NEIGHBORS_NONE) / (NEIGHBORS_FULL - NEIGHBORS_NONE)
    if credit >= 1:
        return Check("neighbors", 1.0)
    text = (
        f"After our training run, {score:.0%} of the test words' neighbours were related words. "
        f"A right model reaches {reference_score:.0%} or more. {advice}"
    )
    fault = Finding("few_neighbors", text.strip(), "Few related neighbours after our run")
    return Check("neighbors", max(credit, 0.0), [fault])


def why_untrained(run: Trained | Failure | None, answer: Answer, outcome: Outcome) -> Mark:
    """For a run that gave no curve."""
    if run is None:
        fault = Finding(
            "training_stopped",
            f"We had to stop training, because {outcome.stopped}.",
            "We had to stop training",
        )
        return Mark(0, [fault], [causes.STOPPED("training", outcome.stopped)])
    if isinstance(run, Failure):
        text = f"Your class raised an error in our training run. {run.error:.700}"
        fault, reason = answer.blame(
            run, Finding("raised_in_training", text, "The class raised an error in training")
        )
        return Mark(0, [fault], [reason])
    if run.diverged_at:
        text = f"In our training run, the loss became NaN or infinite at step {run.diverged_at}."
        return Mark(0, [Finding("diverged", text, "The loss became NaN or infinite")])
    text = "We could not train your class, as we did not find its two matrices. Mend its other faults first."
    return Mark(0, [Finding("untrainable", text)])


def reference_of(runs: list[Trained | Failure], recipe: Recipe, made_from: str) -> Reference:
    """The band of a solution's runs."""
    curves, scores = [], []
    for run in runs:
        if isinstance(run, Failure) or not run.losses:
            raise LabError(f"The reference solution does not train. {getattr(run, 'error', '')}")
        curves.append(run.losses)
        scores.append(neighbor_score(neighbor_lists(run.embedding)))
    return replace(
        Reference.of(short_run(recipe).steps, curves, made_from), neighbors=round(min(scores), 3)
    )
