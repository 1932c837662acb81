"""Whether a class reproduces the start of a saved curve. docs/own-runs.md has the measurements."""

import functools
import itertools
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from autograder.core.job import Job
from autograder.isolation.outcome import Outcome
from autograder.marking.task import Work
from autograder.tasks.report.observations import Restarted, SavedRun, Start
from autograder.tasks.shared.handout import job_for
from w2vlab import LabError
from w2vlab.corpus import Corpus, load_corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.ids import StudentId
from w2vlab.selfcheck.notebook.program import Program
from w2vlab.selfcheck.report import OWN_LOOP, Record
from w2vlab.selfcheck.report_origin import corpus_checksum, downloaded_text8, origin_of, signer

# Gaps are relative. The opening is the first steps' losses, and its gap is their median.
OPENING_TOLERANCE = 0.002
POINT_TOLERANCE = 0.02  # for the curve's first point, a mean over many steps
SPREADS = 5  # how many times further off than our own replays are from each other
OTHER_STARTS = 4
MAKEUP_TOLERANCES = {"fixed": 1e-4, "scales": 0.1}  # the scales are of random values
MOST_WORK = 4_000_000  # steps x batch x width: the sample's first point, and not text8's


class Agreement(StrEnum):
    SAME = "same"
    ALIKE = "alike"  # within what other initial values, or other noise words, would change
    DIFFERENT = "different"
    NOT_TRIED = "not tried"


@dataclass
class Replay:
    verdict: Agreement
    why_not: str = ""
    saved: tuple[float, ...] = ()
    ours: tuple[float, ...] = ()
    gap: float = 0
    tolerance: float = 0
    first_points: tuple[float, ...] = ()  # the saved one and ours, where we trained that far
    try_again: bool = False  # a less busy computer may get through it


def local_texts(own_text: Path | None) -> dict[str, str | Path]:
    """The corpora that a replay may load. Grading downloads nothing, and opens no student's path."""
    texts: dict[str, str | Path] = {"sample": "sample"}
    if text8 := downloaded_text8():
        texts["text8"] = text8
    if own_text and own_text.exists():
        texts[own_text.name] = own_text
    return texts


def replay(
    work: Work, program: Program, record: Record, texts: dict[str, str | Path], seed: int
) -> Replay:
    try:
        return _replay(work, program, record, _corpus(record, texts), seed)
    except _Skipped as reason:
        return Replay(Agreement.NOT_TRIED, str(reason), try_again=isinstance(reason, _TimedOut))


def replay_job(
    program: Program, record: Record, corpus: Corpus, starts: list[Start], seed: int
) -> Job:
    origin = origin_of(record)
    recipe, optimizer = Recipe(**origin["recipe"]), str(origin["optimizer"])
    saved = SavedRun(corpus.ids, corpus.counts, recipe, signer(record), optimizer)
    return job_for(program, "report.probe", (saved, starts), seed, "report.observations")


def gap(one: Any, other: Any) -> float:
    """A median, so that one noise word that rounds the other way counts for nothing."""
    return float(np.median(_off_by(one, other)))


def _off_by(one: Any, other: Any) -> np.ndarray:
    one, other = np.array(one, float), np.array(other, float)
    return np.nan_to_num(abs(one - other) / np.maximum(abs(other), 1e-9), nan=1e9, posinf=1e9)


class _Skipped(Exception):
    """Says why the start cannot be trained again here."""


class _TimedOut(_Skipped):
    pass


def _replay(work: Work, program: Program, record: Record, corpus: Corpus, seed: int) -> Replay:
    origin, saved = origin_of(record), _finite(record["opening"][:100])
    recipe, asked = Recipe(**origin["recipe"]), int(origin["seed_argument"])
    if origin["optimizer"] == OWN_LOOP:
        raise _Skipped("the student wrote the training loop")
    if not origin["fresh"]:
        raise _Skipped("the model had been trained before this run")
    if len(saved) < 5:
        raise _Skipped("the run was stopped in its first steps")
    if program.as_written:
        raise _Skipped("the class runs only with the whole notebook")

    def run(*starts: Start) -> list[Restarted]:
        outcome = work.run(replay_job(program, record, corpus, list(starts), seed))
        if outcome.timed_out and "restarted" not in outcome.messages:
            raise _TimedOut("training it again ran out of time")
        return _checked(outcome, len(starts), len(saved))

    point = int(record["steps"][0])
    unbroken = len(saved) <= point <= min(origin["resumed_at"], default=point)
    to_point = unbroken and point * recipe.batch_size * recipe.embed_size <= MOST_WORK
    own_seed = StudentId(signer(record) or "").seed()
    (ours,) = run(Start(own_seed, asked, point if to_point else len(saved)))
    if not _built_alike(origin["makeup"], ours.makeup):
        raise _Skipped("the model was built with other settings than the lab's")
    points = _finite([record["losses"][0], ours.first_point]) if to_point else ()
    found = Replay(Agreement.SAME, "", saved, tuple(ours.opening), first_points=points)
    found.gap, found.tolerance = gap(saved, found.ours), OPENING_TOLERANCE
    if not _within(found):
        # We do not know the initial values, nor the noise words that another computer draws.
        other_noise = origin["device"] != "cpu" or origin["dice"] != ours.sampler
        numbers = range(1, OTHER_STARTS + 1)
        others = run(
            *(Start(n, asked + n if other_noise else asked, len(saved), used=True) for n in numbers)
        )
        pairs = itertools.combinations([one.opening for one in (ours, *others)], 2)
        spread = float(np.mean([gap(*pair) for pair in pairs]))
        found.tolerance = max(OPENING_TOLERANCE, SPREADS * spread)
        found.verdict = Agreement.ALIKE if _within(found) else Agreement.DIFFERENT
    return found


def _finite(numbers: list[Any]) -> tuple[float, ...]:
    """JSON, in which results are stored, has no NaN."""
    return tuple(np.nan_to_num([float(number) for number in numbers]).clip(-1e30, 1e30).tolist())


def _within(found: Replay) -> bool:
    point_gap = gap(*found.first_points) if found.first_points else 0
    return found.gap <= found.tolerance and point_gap <= POINT_TOLERANCE + found.tolerance


def _built_alike(saved: dict[str, Any], ours: dict[str, Any]) -> bool:
    return all(
        len(saved[kind]) == len(ours[kind]) and (_off_by(saved[kind], ours[kind]) <= most).all()
        for kind, most in MAKEUP_TOLERANCES.items()
    )


def _checked(outcome: Outcome, count: int, steps: int) -> list[Restarted]:
    runs: list[Restarted] = []
    with suppress(ValidationError):
        runs = outcome.read("restarted", list[Restarted]) or []
    complete = all(
        len(r.opening) >= steps and r.makeup.keys() >= MAKEUP_TOLERANCES.keys() for r in runs
    )
    if len(runs) != count or not complete:
        raise _Skipped("the class did not train here with the run's settings")
    for run in runs:
        run.opening = list(_finite(run.opening[:steps]))
        run.makeup = {kind: list(_finite(values)) for kind, values in run.makeup.items()}
    return runs


def _corpus(record: Record, texts: dict[str, str | Path]) -> Corpus:
    name, origin = str(record["corpus"])[:200], origin_of(record)
    if name not in texts:
        raise _Skipped(f"the corpus {name[:80]} is not on the grading computer")
    try:
        corpus = _load(texts[name], origin["recipe"]["vocabulary_size"])
    except LabError:
        raise _Skipped(f"our copy of the corpus {name} cannot be read") from None
    if corpus_checksum(corpus) != origin["corpus_checksum"]:
        raise _Skipped(f"our copy of the corpus {name} has other word counts")
    return corpus


_load = functools.lru_cache(2)(load_corpus)
