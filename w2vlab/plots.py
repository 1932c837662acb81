"""The learning curve and the t-SNE map."""

import sys
import time
from importlib import resources
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from w2vlab import LabError
from w2vlab._support.figures import BLUE, GREY, ORANGE, figure_output, new_figure, show
from w2vlab._support.labels import label_points

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from w2vlab.training import Run
    from w2vlab.vectors import WordVectors


def published_curve() -> tuple[list[int], list[float]]:
    """The steps and losses on text8 published in the lab by Shan-Hung Wu and DataLab."""
    lines = resources.files("w2vlab").joinpath("lecture-curve.csv").read_text().splitlines()
    steps, losses = np.loadtxt(lines, delimiter=",", skiprows=1, unpack=True)
    return steps.astype(int).tolist(), losses.tolist()


def curve_axes(title: str) -> tuple["Figure", Any]:
    figure, axes = new_figure(7, 3.8)
    axes.set(xlabel="training step", ylabel="mean loss (log scale)", yscale="log")
    axes.set_title(title, parse_math=False)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(lambda loss, _: f"{loss:g}" * (f"{loss:e}"[0] in "23457"))
    axes.grid(which="both", alpha=0.2)
    return figure, axes


def curve_figure(run: "Run", published: bool = False) -> "Figure":
    figure, axes = curve_axes(f"Learning curve (corpus: {run.corpus})")
    axes.plot(run.steps, run.losses, "o-", markersize=3, color=BLUE, label=f"run on {run.corpus}")
    if published:
        axes.plot(*published_curve(), "--", color=ORANGE, label="the lecture's run on text8")
        axes.legend()
    return figure


def plot_curve(run: "Run", published: bool = False) -> None:
    """Plot what `train` returned. `published` adds the lecture's curve on text8."""
    if not getattr(run, "steps", None):
        raise LabError("plot_curve needs the result of training: run = train(model, corpus).")
    alt = (
        f"Learning curve on {run.corpus}: the loss goes from {run.losses[0]:.1f} "
        f"to {run.losses[-1]:.2f} in {run.steps[-1]:,} steps."
    )
    result = {"kind": "curve", "corpus": run.corpus, "steps": run.steps, "losses": run.losses}
    show(curve_figure(run, published), alt, result)


class LiveCurve:
    """In a notebook, a curve that grows during training and goes away at the end."""

    def __init__(self, total_steps: int, wanted: bool) -> None:
        self.total_steps, self.drawn_at, self.place = total_steps, time.monotonic(), None
        if wanted and "ipykernel" in sys.modules:
            from IPython.display import display

            self.place = display({"text/plain": ""}, raw=True, display_id=True)

    def update(self, run: "Run") -> None:
        if self.place and time.monotonic() - self.drawn_at > 3:
            figure = curve_figure(run)
            figure.axes[0].set_xlim(0, self.total_steps)
            self.place.update(figure_output(figure, f"The curve so far. {run}."), raw=True)
            self.drawn_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self.place and error_type is None:
            self.place.update({"text/plain": ""}, raw=True)


def tsne_points(
    matrix: np.ndarray, perplexity: float = 30, seed: int = 0, metric: str = "cosine"
) -> np.ndarray:
    """Two coordinates for each row, such that near rows land close together."""
    from sklearn.manifold import TSNE

    perplexity = min(perplexity, (len(matrix) - 1) / 2)
    # A random start lets the seed show how much of a map is accident.
    tsne = TSNE(perplexity=perplexity, metric=metric, init="random", random_state=seed)
    return tsne.fit_transform(np.asarray(matrix))


def tsne_figure(
    vectors: "WordVectors", count: int = 400, perplexity: float = 30, seed: int = 0
) -> "Figure":
    words = vectors.words[1 : count + 1]
    if len(words) < 4:
        raise LabError("A t-SNE map needs at least 4 words.")
    points = tsne_points(vectors.matrix[1 : count + 1], perplexity, seed)
    side = max(5, 0.6 * len(words) ** 0.5)
    figure, axes = new_figure(side, side)
    axes.scatter(*points.T, s=9, color=BLUE, alpha=0.7, linewidths=0)
    title = f"t-SNE of the {len(words)} most frequent words (corpus: {vectors.corpus})"
    axes.set_title(title, parse_math=False)
    axes.set_axis_off()
    label_points(axes, points, words, line_color=GREY)
    return figure


def plot_tsne(
    vectors: "WordVectors", count: int = 400, perplexity: float = 30, seed: int = 0
) -> None:
    """Map the `count` most frequent words, without UNK."""
    if not hasattr(vectors, "matrix"):
        raise LabError("plot_tsne needs word vectors: vectors = WordVectors(matrix, corpus).")
    print("Computing the t-SNE map. This takes a few seconds.", flush=True)
    count = min(count, len(vectors.words) - 1)
    alt = f"A t-SNE map with the {count} most frequent words of {vectors.corpus} as labelled dots."
    result = {"kind": "tsne", "words": count, **vectors.summary()}
    show(tsne_figure(vectors, count, perplexity, seed), alt, result)
