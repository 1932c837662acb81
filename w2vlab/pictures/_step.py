"""Lessons 3 and 4: what one training step touches, and how it moves the vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from w2vlab._support.figures import GREY, new_figure, show
from w2vlab.pictures._parts import CENTER, IDLE, NOISE, TARGET, arrow, cells


def rows_touched(words: Sequence[str], center: str, target: str, noise: Sequence[str]) -> None:
    """The rows of both matrices that one pair changes, under the softmax and under NCE."""
    figure, panels = new_figure(7, 1.3 + 0.23 * len(words), columns=2)
    losses = {
        "Softmax: all V output rows": words,
        f"NCE: 1 + k output rows (k = {len(noise)})": noise,
    }
    for axes, (title, pushed) in zip(panels, losses.items(), strict=True):
        axes.set(xlim=(-2.2, 9.3), ylim=(len(words) - 0.3, -2.4))
        axes.set_title(title, size=11, weight="bold")
        axes.set_axis_off()
        axes.text(1, -0.9, "as a\ncenter", ha="center", color=GREY)
        axes.text(5.5, -0.9, "as an\noutput", ha="center", color=GREY)
        for row, word in enumerate(words):
            color = TARGET if word == target else NOISE if word in pushed else IDLE
            axes.text(-0.2, row, word, ha="right", va="center", size=11)
            cells(axes, 0, row, [CENTER if word == center else IDLE] * 4, 0.5)
            cells(axes, 4.5, row, [color] * 4, 0.5)
            if color != IDLE:
                axes.plot([2.05, 4.45], [words.index(center), row], color=color, linewidth=1)
                axes.text(6.7, row, "↑ pull" if word == target else "↓ push", va="center")
    show(
        figure,
        f"For the pair ({center}, {target}), the softmax changes the output row of every word. "
        f"NCE changes only those of {target} and the noise words {', '.join(noise)}.",
    )


def pull_and_push(words: Sequence[str], path: Any) -> None:
    """`path[step, i]` is the 2-D vector of `words[i]`: the center, the target, then noise words."""
    points = np.array(path.tolist())
    roles = [("center", CENTER), ("target", TARGET), *[("noise", NOISE)] * (len(words) - 2)]
    figure, panels = new_figure(7, 3.9, columns=2)
    low, high = points.min((0, 1)).clip(max=0) - 0.55, points.max((0, 1)).clip(min=0) + 0.55
    titles = {0: "At the start (dots: the steps to come)", -1: f"After {len(points) - 1} steps"}
    for axes, (step, title) in zip(panels, titles.items(), strict=True):
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])
        axes.set_aspect("equal")
        axes.set_title(title, size=11)
        axes.spines[["left", "bottom"]].set(position="zero", color=IDLE)
        for word, (role, color), way in zip(words, roles, points.swapaxes(0, 1), strict=True):
            tip = way[step]
            arrow(axes, (0, 0), tip, color, linewidth=2.2)
            axes.plot(*way.T, ".", color=color, markersize=4, alpha=0.9 if step == 0 else 0.3)
            place = tip + 0.3 * tip / np.linalg.norm(tip)
            axes.text(*place, f"{word}\n({role})", ha="center", va="center")
    show(
        figure,
        f"The vectors of {words[0]} and {words[1]} turn towards each other. "
        f"Those of the noise words {' and '.join(words[2:])} turn away from {words[0]}.",
    )
