"""Lesson 3: the classifier between data and noise, and the choice of the noise."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from w2vlab._support.figures import GREY, new_figure
from w2vlab.pictures._parts import NOISE, TARGET
from w2vlab.pictures._slider import show_with_slider

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from w2vlab.corpus import Corpus


def real_or_noise(words: Sequence[str], data_dist: Any, noise_dist: Any, k: int = 4) -> None:
    """Data, noise, and between them each word's chance of being real. A slider sets k."""
    data, noise = np.array(data_dist.tolist()), np.array(noise_dist.tolist())
    values = [1, 2, 4, 8, 16, 32]
    show_with_slider(lambda k: _draw_classifier(words, data, noise, k), "k", values, k)


def _draw_classifier(
    words: Sequence[str], data: np.ndarray, noise: np.ndarray, k: int
) -> tuple["Figure", str]:
    real = data / (data + k * noise)
    figure, (left, middle, right) = panels = new_figure(7, 2.9, columns=3)
    left.bar_label(left.barh(words, 100 * data, color=TARGET), fmt="%.0f", padding=3)
    right.bar_label(right.barh(words, 100 * k * noise, color=NOISE), fmt="%.0f", padding=3)
    middle.barh(words, real, color=TARGET)
    middle.barh(words, 1 - real, left=real, color=NOISE + "70")
    for row, share in enumerate(real):
        middle.text(0.98, row, f"{share:.0%} real", ha="right", va="center", size=11)
    longest = 135 * max(data.max(), k * noise.max())
    left.set(xlim=(0, longest))
    middle.set(xlim=(0, 1))
    right.set(xlim=(0, longest))
    titles = ["data:\n100 real words", "the best classifier:\nreal or noise?"]
    for axes, title in zip(
        panels[1], [*titles, f"noise, k = {k}:\n{100 * k:,} words"], strict=True
    ):
        axes.set_title(title, size=11, loc="left")
        axes.spines[:].set_visible(False)
        axes.tick_params(left=False, labelleft=axes is left, labelsize=11)
        axes.set_xticks([])
        axes.invert_yaxis()
    shares = ", ".join(f"{word} {share:.0%}" for word, share in zip(words, real, strict=True))
    return figure, f"With k = {k}, the chance that a word is real and not noise: {shares}."


def noise_power(corpus: "Corpus", power: float = 0.75) -> None:
    """The noise distribution beside the unigram distribution. A slider sets the power."""
    values = [0, 0.25, 0.5, 0.75, 1]
    show_with_slider(lambda power: _draw_power(corpus, power), "power", values, power)


def _draw_power(corpus: "Corpus", power: float) -> tuple["Figure", str]:
    from w2vlab.noise import noise_distribution

    unigram, noise = (noise_distribution(corpus.counts, p).numpy()[1:] for p in (1, power))
    ranks = np.arange(1, len(noise) + 1)
    figure, (curve, bars) = new_figure(7, 3.3, columns=2)
    curve.loglog(ranks, noise, color=NOISE, linewidth=2.5, label=f"power {power}")
    curve.loglog(ranks, unigram, "--", color=GREY, label="unigram")
    curve.set(xlabel="rank", ylabel="probability", ylim=(unigram[-1] / 2, unigram[0] * 2))
    curve.legend()
    groups = {
        "the 10 most\nfrequent words": slice(10),
        "the rarer half\nof the words": slice(len(noise) // 2, None),
    }
    before, after = ([chances[g].sum() for g in groups.values()] for chances in (unigram, noise))
    for shift, shares, color in [(-0.2, before, GREY), (0.2, after, NOISE)]:
        bars.bar_label(bars.bar([shift, 1 + shift], shares, 0.4, color=color), fmt="{:.0%}")
    bars.set_xticks([0, 1], groups)
    bars.set(ylabel="share of all draws", yticks=[], ylim=(0, 1.1 * max(0.5, *before)))
    figure.suptitle(f"Which words are drawn as noise (corpus: {corpus.name})", parse_math=False)
    return figure, (
        f"With the power {power}, the ten most frequent words get {after[0]:.0%} of the draws, "
        f"not {before[0]:.0%}. The rarer half gets {after[1]:.0%}, not {before[1]:.0%}."
    )
