"""Boxes and arrows: what predicts what in a window."""

from w2vlab._support.figures import BLUE, ORANGE, new_figure, show
from w2vlab.pictures._parts import word_edges


def window_diagram(words: list[str], center: int, window: int) -> None:
    """CBOW's arrows run to the center word, and skip-gram's run from it."""
    context = [i for i in range(len(words)) if 0 < abs(i - center) <= window]
    edges = word_edges(words, gap=3.5)
    x = (edges[:-1] + edges[1:]) / 2
    figure, panels = new_figure(max(6.5, 0.105 * edges[-1]), 3.2, rows=2)
    titles = ["CBOW: the context predicts the center", "Skip-gram: the center predicts the context"]
    for axes, title, arrow in zip(panels, titles, ["-|>", "<|-"], strict=True):
        axes.set(xlim=(0, edges[-1]), ylim=(-0.4, 1.2))
        axes.set_title(title, loc="left", size=11)
        axes.set_axis_off()
        for place, word in enumerate(words):
            color = ORANGE if place == center else BLUE if place in context else "#BBBBBB"
            box = {"boxstyle": "round,pad=0.4", "facecolor": color + "30", "edgecolor": color}
            weight = "bold" if place == center else "normal"
            axes.text(
                x[place],
                0,
                word,
                ha="center",
                va="center",
                bbox=box,
                size=11,
                weight=weight,
                parse_math=False,
            )
        for place in context:
            bend = f"arc3,rad={0.4 if place > center else -0.4}"
            style = {"arrowstyle": arrow, "connectionstyle": bend, "color": BLUE}
            axes.annotate(
                "", (x[center] + 0.9 * (place - center), 0.22), (x[place], 0.22), arrowprops=style
            )
    others = ", ".join(words[place] for place in context)
    show(figure, f"CBOW has arrows from {others} to {words[center]}. Skip-gram has them reversed.")
