"""The learning curve and the t-SNE map."""

from importlib import resources
from typing import TYPE_CHECKING

import numpy as np

from w2vlab import LabError
from w2vlab._support.curves import Run, label_curve
from w2vlab._support.figures import BLUE, ORANGE, new_figure, show
from w2vlab._support.maps import draw_map
from w2vlab.vectors import WordVectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def published_curve() -> tuple[list[int], list[float]]:
    """The steps and losses on text8 published in the lab by Shan-Hung Wu and DataLab."""
    lines = resources.files("w2vlab").joinpath("lecture-curve.csv").read_text().splitlines()
    steps, losses = np.loadtxt(lines, delimiter=",", skiprows=1, unpack=True)
    return steps.astype(int).tolist(), losses.tolist()


def curve_figure(run: Run, published: bool = False) -> "Figure":
    steps, losses = published_curve()
    # On one axis, the much shorter of two runs would be squeezed into a corner.
    apart = published and not 0.5 <= run.steps[-1] / steps[-1] <= 2
    figure, _ = new_figure(7, 6, rows=2) if apart else new_figure(7, 3.8)
    axes, lectures = figure.axes[0], figure.axes[-1]
    label_curve(axes, f"Learning curve (corpus: {run.corpus})")
    if apart:
        label_curve(lectures, "For comparison, on other scales")
    axes.plot(run.steps, run.losses, "o-", markersize=3, color=BLUE, label=f"run on {run.corpus}")
    if published:
        lectures.plot(steps, losses, "--", color=ORANGE, label="the lecture's run on text8")
        lectures.legend()
    return figure


def plot_curve(run: Run, published: bool = False) -> None:
    """Plot what `train` returned. `published` adds the lecture's curve on text8."""
    if not getattr(run, "steps", None):
        raise LabError("plot_curve needs the result of training: run = train(model, corpus).")
    alt = (
        f"Learning curve on {run.corpus}: the loss goes from {run.losses[0]:.1f} "
        f"to {run.losses[-1]:.2f} in {run.steps[-1]:,} steps."
    )
    result = {"kind": "curve", "corpus": run.corpus, "steps": run.steps, "losses": run.losses}
    if origin := getattr(run, "origin", None):  # only the assignment's runs are signed
        result |= {"origin": origin, "opening": run.opening}
    show(curve_figure(run, published), alt, result)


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
    vectors: WordVectors, count: int = 400, perplexity: float = 30, seed: int = 0
) -> "Figure":
    words = vectors.words[1 : count + 1]
    if len(words) < 4:
        raise LabError("A t-SNE map needs at least 4 words.")
    points = tsne_points(vectors.matrix[1 : count + 1], perplexity, seed)
    side = max(5, 0.6 * len(words) ** 0.5)
    figure, axes = new_figure(side, side)
    title = f"t-SNE of the {len(words)} most frequent words (corpus: {vectors.corpus})"
    axes.set_title(title, parse_math=False)
    draw_map(axes, points, words)
    return figure


def plot_tsne(
    vectors: WordVectors, count: int = 400, perplexity: float = 30, seed: int = 0
) -> None:
    """Map the `count` most frequent words, without UNK. Colours mark some groups of English words."""
    if not hasattr(vectors, "matrix"):
        raise LabError("plot_tsne needs word vectors: vectors = WordVectors(matrix, corpus).")
    print("Computing the t-SNE map. This takes a few seconds.", flush=True)
    count = min(count, len(vectors.words) - 1)
    alt = f"A t-SNE map with the {count} most frequent words of {vectors.corpus} as labelled dots."
    result = {"kind": "tsne", "words": count, **vectors.summary()}
    show(tsne_figure(vectors, count, perplexity, seed), alt, result)
