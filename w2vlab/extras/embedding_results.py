"""Lesson 8's tables, with a saved result where this corpus or this computer cannot give one."""

from typing import Any

import numpy as np

from w2vlab._support.printing import say
from w2vlab.corpus import Corpus
from w2vlab.extras.comparisons import Ladder, introduce, saved_results
from w2vlab.extras.drawings import score_format

FILE = "saved-embeddings.json"
Ranks = dict[str, dict[str, int]]  # for each method, the rank of each question's right answer


def show_methods(name: str, results: Ladder, corpus: Corpus) -> None:
    """Print "methods" or "subwords": each score's mean and standard deviation over the seeds."""
    say(f"corpus: {corpus.name}")
    _print_methods(results)
    saved = saved_results(FILE)
    if reason := _shortcoming(corpus, saved):
        introduce(saved, reason)
        _print_methods(saved["results"][name])


def saved_from_model(name: str) -> Any:
    """What a cell gives with the pretrained model. It says that this is a saved result."""
    saved = saved_results(FILE)
    say(f"SAVED RESULT: this cell, run in advance with the model {saved['model']}.")
    print()
    return saved["results"][name]


def show_search(search: Ranks, corpus: Corpus) -> None:
    """Print the ranks. Saved ranks get their own table, since the questions may have changed."""
    say(f"corpus: {corpus.name}")
    _print_ranks(search)
    saved = saved_results(FILE)
    lacking = "" if "pretrained" in search else "The pretrained model is not loaded."
    if reason := f"{lacking} {_shortcoming(corpus, saved)}".strip():
        introduce(saved, reason)
        say(f"The pretrained model was {saved['model']}.")
        _print_ranks(saved["results"]["search"])


def _shortcoming(corpus: Corpus, saved: dict[str, Any]) -> str:
    if not {"the", "of", "and"} <= set(corpus.words[:30]):
        return "The tests are in English, and this corpus is not."
    return "This corpus is short." if len(corpus.ids) < saved["words"] / 2 else ""


def _print_methods(results: Ladder) -> None:
    print(" " * 11 + "".join(f"{name:>10}" for name in results))
    for score in next(iter(results.values()))[0]:
        cells = (_summary([run[score] for run in runs], score) for runs in results.values())
        print(f"{score:<11}" + "".join(f"{cell:>10}" for cell in cells))


def _summary(values: list[float], score: str) -> str:
    if np.isnan(values).any():
        return "-"
    if score.endswith("seconds"):
        return f"{np.mean(values):.1f}"
    mean = format(np.mean(values), score_format(score))
    if len(values) == 1:
        return mean
    spread = format(np.std(values, ddof=1), score_format(score))
    return f"{mean}±{spread.replace('0.', '.') if score == 'WordSim' else spread}"


def _print_ranks(search: Ranks) -> None:
    letters = "ABCDEFGHIJ"[: len(search)]
    say(", ".join(f"{letter}: {name}" for letter, name in zip(letters, search, strict=True)))
    lines: list[tuple[str, Any]] = [("", letters)]
    for question in next(iter(search.values())):
        lines.append((question, [ranks[question] for ranks in search.values()]))
    lines.append(("came first", [list(ranks.values()).count(1) for ranks in search.values()]))
    for label, cells in lines:
        print(f"{label[:27]:<27}" + "".join(f"{cell:>4}" for cell in cells))
