"""Lesson 1: the softmax, and the way of three words through a language model."""

from collections.abc import Sequence

import numpy as np

from w2vlab._support.figures import BLUE, GREEN, GREY, ORANGE, SKY, new_figure, show
from w2vlab.pictures._parts import IDLE, arrow, cells


def softmax_steps(words: Sequence[str], scores: Sequence[float]) -> None:
    """Scores, their exponentials and their probabilities, as three bar charts."""
    positive = np.exp(scores)
    steps = {
        "1. any scores": scores,
        f"2. exp: the sum is {positive.sum():.2f}": positive,
        "3. divide: the sum is 1": positive / positive.sum(),
    }
    figure, panels = new_figure(7, 2.3, columns=3)
    for axes, (title, values) in zip(panels, steps.items(), strict=True):
        axes.bar_label(axes.barh(words, values), fmt="%.2f", padding=3)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set(xticks=[], xlim=(2.2 * min(0, *values), 1.4 * max(values)))
        axes.set_title(title, size=11, loc="left")
        axes.spines[:].set_visible(False)
        axes.tick_params(left=False, labelleft=axes is panels[0], labelsize=11)
        axes.invert_yaxis()
    best = words[int(np.argmax(scores))]
    show(figure, f"Scores become positive, then add up to 1. {best} stays the highest throughout.")


def language_model() -> None:
    """The rows of "one of the" are looked up and joined, and then every word gets a score."""
    words = ["UNK", "the", "of", "and", "one", "in", "first", "most", "best", "⋮", "zoo"]
    scores = [0.7, 0.05, 0.05, 0.05, 0.1, 0.05, 0.6, 1, 0.5, 0, 0.1]
    history = {"one": ORANGE, "of": GREEN, "the": SKY}
    figure, axes = new_figure(7, 3.7)
    axes.set(xlim=(-1.2, 13), ylim=(12, -2.2))
    axes.set_axis_off()
    for row, (word, score) in enumerate(zip(words, scores, strict=True)):
        weight = "bold" if word in history else "normal"
        axes.text(-0.15, row, word, ha="right", va="center", size=11, weight=weight)
        axes.text(11, row, word, ha="right", va="center", size=11)
        if word != "⋮":
            cells(axes, 0, row, [history.get(word, IDLE)] * 3, 0.6)
            axes.barh(row, 1.8 * score, 0.7, 11.15, color=BLUE)
            axes.plot([7.6, 9.8], [5, row], color=BLUE, alpha=0.5, linewidth=1)
    for place, (word, color) in enumerate(history.items()):
        middle = 2 + 3 * place
        arrow(axes, (1.85, words.index(word)), (3.95, middle), color, linewidth=1.8)
        for row in (middle - 1, middle, middle + 1):
            cells(axes, 4, row, [color], 0.6)
    axes.fill([4.65, 6.95, 6.95, 4.65], [0.5, 2.5, 7.5, 9.5], color=IDLE, alpha=0.6, linewidth=0)
    arrow(axes, (5.1, 5), (6.5, 5))
    for row in range(3, 8):
        cells(axes, 7, row, [GREY], 0.6)
    for x, title, size in [
        (0.6, "embedding layer", "V rows of 32"),
        (4.3, "side by side", "96 numbers"),
        (7.3, "hidden layer", "64 numbers"),
        (11.2, "softmax layer", "V scores"),
    ]:
        axes.text(x, -1.3, title, ha="center", size=11, weight="bold")
        axes.text(x, 11.6, size, ha="center", size=11)
    axes.set_title('What follows "one of the"? (a sketch)')
    show(
        figure,
        "The rows of one, of and the are taken from a table and put side by side. "
        "A hidden layer mixes them, and the softmax layer scores every word of the vocabulary.",
    )
