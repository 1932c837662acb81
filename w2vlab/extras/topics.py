"""Lesson 9's sentences, each with one of seven topics, and its pictures.

They are the English part of SIB-200. data/README.md has the credit and the licence.
"""

import csv
from dataclasses import dataclass

import numpy as np

from w2vlab._support.figures import BLUE, ORANGE, new_figure, show
from w2vlab._support.text import split_words
from w2vlab.files import packaged_text
from w2vlab.vectors import WordVectors

_DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_SPELLED = str.maketrans({str(digit): f" {name} " for digit, name in enumerate(_DIGITS)})
_STYLES = ["o-", "s--", "^:", "D-."]


@dataclass(frozen=True)
class Sentences:
    texts: list[str]
    topics: np.ndarray  # the name of each one's topic


def load_topics() -> tuple[Sentences, Sentences]:
    """The sentences to learn from, and those to test on: SIB-200's `dev` and `test` together."""
    rows = list(csv.DictReader(packaged_text("sib200-english.tsv").splitlines(), delimiter="\t"))

    def part(*splits: str) -> Sentences:
        chosen = [row for row in rows if row["split"] in splits]
        topics = [row["category"].partition("/")[0] for row in chosen]
        return Sentences([row["text"] for row in chosen], np.array(topics))

    return part("train"), part("dev", "test")


def words_of(text: str) -> list[str]:
    """As text8 has them: in lower case, with no punctuation, and with digits spelled out."""
    return split_words(text.translate(_SPELLED).replace("'", " ").replace("’", " "))


def ids_of(text: str, vectors: WordVectors) -> list[int]:
    """The ids of the words that have a vector. The others are left out."""
    return [vectors.word_to_id[word] for word in words_of(text) if word in vectors.word_to_id]


def draw_label_curves(
    labels: list[int], results: dict[str, np.ndarray], guess: float, corpus_name: str
) -> None:
    """Each result has a row of accuracies for each number of labels. The last row is of them all."""
    figure, axes = new_figure(7, 4)
    for (name, runs), style in zip(results.items(), _STYLES, strict=False):
        mean, spread = 100 * runs.mean(1), 100 * runs.std(1, ddof=1)
        (line,) = axes.semilogx(labels, mean, style, label=name)
        axes.fill_between(
            labels, mean - spread, mean + spread, color=line.get_color(), alpha=0.2, lw=0
        )
    axes.axhline(100 * guess, color="grey", linewidth=0.8, label="always the largest topic")
    axes.set_xticks(labels, [*map(str, labels[:-1]), "all"], minor=False)
    axes.minorticks_off()
    axes.set(
        xlabel="labelled sentences for each topic", ylabel="test sentences right (%)", ylim=(0, 100)
    )
    axes.set_title(f"Topics from few labels (vectors from {corpus_name})", parse_math=False)
    axes.legend(loc="upper left", ncols=2)
    ends = (f"{name}, from {r[0].mean():.0%} to {r[-1].mean():.0%}" for name, r in results.items())
    show(figure, f"Accuracy against the number of labels: {'; '.join(ends)}.")


def draw_scores(scores: dict[str, dict[str, float]], corpus_name: str) -> None:
    """A panel for each score, and in it a bar for each set of vectors."""
    tests = list(next(iter(scores.values())))
    figure, panels = new_figure(7, 1.2 + 0.4 * len(scores), columns=len(tests))
    for number, (axes, test) in enumerate(zip(panels, tests, strict=True)):
        values = [row[test] for row in scores.values()]
        texts = [
            "-" if np.isnan(v) else format(v, "z.0f" if "%" in test else "z.2f") for v in values
        ]
        lengths = np.nan_to_num(values).clip(0)
        axes.bar_label(
            axes.barh(list(scores), lengths, color=ORANGE if number else BLUE), texts, padding=3
        )
        axes.set(title=test, xticks=[], xlim=(0, 1.3 * max(lengths.max(), 1e-9)))
        axes.tick_params(labelleft=number == 0, length=0)
        axes.spines["bottom"].set_visible(False)
        axes.invert_yaxis()
    figure.suptitle(f"Three scores of the same vectors (corpus: {corpus_name})", parse_math=False)
    best = (
        f"{test}: {max(scores, key=lambda name: np.nan_to_num(scores[name][test]))}"
        for test in tests
    )
    show(figure, f"Three scores for each set of vectors. The best are, for {'; for '.join(best)}.")
