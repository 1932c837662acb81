"""Lesson 2: the window that slides over a text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from w2vlab._support.figures import GREY, new_figure
from w2vlab.pictures._parts import CENTER, TARGET, word_edges
from w2vlab.pictures._slider import show_with_slider

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def sliding_window(words: Sequence[str], window: int = 2) -> None:
    """The words once for each center, with its window. A slider sets the window's size."""
    show_with_slider(lambda size: _draw(words, size), "window", range(1, 6), window)


def _draw(words: Sequence[str], window: int) -> tuple["Figure", str]:
    edges = word_edges(words, gap=2.5)
    figure, axes = new_figure(max(6.5, 0.105 * (edges[-1] + 9)), 0.6 + 0.38 * len(words))
    axes.set(xlim=(-0.3, edges[-1] + 9), ylim=(len(words) - 0.5, -1.2))
    axes.set_axis_off()
    axes.text(edges[-1] + 5, -0.8, "context\nwords", ha="center", va="center", color=GREY)
    sizes = []
    for center in range(len(words)):
        first, end = max(0, center - window), min(len(words), center + window + 1)
        sizes.append(end - first - 1)
        span, width = edges[end] - edges[first], edges[center + 1] - edges[center]
        axes.barh(center, span, 0.8, edges[first], color=TARGET + "25", edgecolor=TARGET)
        axes.barh(center, width, 0.8, edges[center], color=CENTER)
        axes.text(edges[-1] + 5, center, sizes[-1], ha="center", va="center", size=11)
        for place, word in enumerate(words):
            axes.text(
                (edges[place] + edges[place + 1]) / 2, center, word, ha="center", va="center",
                size=11, color="black" if first <= place < end else "#888888", parse_math=False,
                weight="bold" if place == center else "normal",
            )  # fmt: skip
    axes.set_title(f"window = {window}: the center (bold) and its context", loc="left")
    return figure, (
        f"A window of {window} slides over '{' '.join(words)}'. "
        f"The centers have {', '.join(map(str, sizes))} context words."
    )
