"""Lesson 7's results against chance, with a saved result where this corpus cannot show one."""

import json
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np

from w2vlab._support.printing import say
from w2vlab.corpus import Corpus
from w2vlab.extras import drawings

Ladder = dict[str, list[dict[str, float]]]  # for each change, each seed's scores
_FEWEST_CLEAR = 3  # of a dozen words, one or two are beyond the range by chance


@dataclass(frozen=True)
class Effect:
    """One score before and after a change, as means over the seeds."""

    before: float
    after: float
    spread: float  # the standard deviation of the difference between two single runs

    @property
    def direction(self) -> int:
        """1 for up, -1 for down, and 0 if the change is within twice the spread."""
        change = self.after - self.before
        return int(np.sign(change)) if abs(change) > 2 * self.spread else 0


def effects(ladder: Ladder, before: str, after: str) -> dict[str, Effect]:
    """What happened to each score between two rows. With one seed, the spread is NaN."""
    found = {}
    for score in ladder[after][0]:
        old, new = ([run[score] for run in ladder[row]] for row in (before, after))
        variance = np.var(old, ddof=1) + np.var(new, ddof=1) if len(new) > 1 else np.nan
        found[score] = Effect(float(np.mean(old)), float(np.mean(new)), float(variance**0.5))
    return found


def beyond_chance(result: dict[str, Any]) -> list[str]:
    """The words that are on the same side of the range of chance for every seed."""
    low, high = result["chance"]
    return [word for word, runs in result["words"].items() if min(runs) > high or max(runs) < low]


def saved_results(name: str = "saved-results.json") -> dict[str, Any]:
    """What a lesson measured on a long corpus, with that corpus and the command."""
    file = resources.files("w2vlab.extras") / name
    return json.loads(file.read_text(encoding="utf-8"))


def show_scores(ladder: Ladder, row: str, corpus: Corpus) -> None:
    """Print one row's scores, with a column for each seed."""
    say(f"{row} (corpus: {corpus.name})")
    print(f"{'run':<12}" + "".join(f"{n:>7}" for n, _ in enumerate(ladder[row], 1)))
    for score in ladder[row][0]:
        print(f"{score:<12}" + "".join(_number(run[score], score, 7) for run in ladder[row]))
    if np.isnan(list(ladder[row][0].values())).any():
        say("- means that this corpus has too few of the test's English words.")


def show_change(ladder: Ladder, before: str, after: str, corpus: Corpus) -> None:
    """Print what a change did, and the saved result for each score that is clear only there."""
    here = effects(ladder, before, after)
    say(f"{after} (corpus: {corpus.name})")
    _print_effects(here)
    saved = saved_results()
    if {before, after} <= saved["results"]["ladder"].keys():
        there = effects(saved["results"]["ladder"], before, after)
        unclear = [score for score in there if score in here and not here[score].direction]
        if clearer := {score: there[score] for score in unclear if there[score].direction}:
            introduce(saved, "This corpus cannot show every effect.")
            _print_effects(clearer)


def show_ladder(ladder: Ladder, corpus: Corpus) -> None:
    """Draw the rows whose changes add up, and the saved result if the corpus shows too little."""
    saved = saved_results()
    if np.isnan([list(runs[0].values()) for runs in ladder.values()]).all():
        introduce(saved, f"The tests are in English, and {corpus.name} lacks their words.")
    else:
        drawings.draw_ladder(ladder, f"corpus: {corpus.name}")
        if len(corpus.ids) > saved["words"] / 2:
            return
        introduce(saved, "This corpus is too short to show what the changes do on a long one.")
    so_far = {row: runs for row, runs in saved["results"]["ladder"].items() if row in ladder}
    drawings.draw_ladder(so_far, f"saved result, corpus: {saved['corpus']}")


def show_against_chance(name: str, result: dict[str, Any], corpus: Corpus) -> None:
    """Draw "leans" or "senses". If few of its words are beyond chance, add the saved result."""
    saved, clear = saved_results(), beyond_chance(result)
    if result["words"]:
        drawings.draw_against_chance(name, result, clear, f"corpus: {corpus.name}")
        say(f"Beyond chance for every seed: {', '.join(clear) or 'no word'}.")
    there = saved["results"][name]
    if len(clear) < _FEWEST_CLEAR:
        introduce(saved, "This corpus cannot show the effect.")
        source = f"saved result, corpus: {saved['corpus']}"
        drawings.draw_against_chance(name, there, beyond_chance(there), source)


def introduce(saved: dict[str, Any], reason: str) -> None:
    """Say why a saved result follows, and where it is from."""
    print()
    say(reason)
    say(
        f"SAVED RESULT on {saved['corpus']}: these same cells, run in advance on that text "
        f"of {saved['words']:,} words."
    )


def _print_effects(found: dict[str, Effect]) -> None:
    print(f"{'before':>18}{'after':>7}{'spread':>7}")
    for score, effect in found.items():
        widths = [(effect.before, 6), (effect.after, 7), (effect.spread, 7)]
        verdict = {1: "up", -1: "down", 0: "?"}[effect.direction]
        print(f"{score:<12}{''.join(_number(value, score, n) for value, n in widths)}  {verdict}")


def _number(value: float, score: str, width: int) -> str:
    return f"{'-' if np.isnan(value) else format(value, drawings.score_format(score)):>{width}}"
