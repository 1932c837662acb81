"""The pictures of lessons 6 and 7. How they are drawn is not part of either lesson."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from w2vlab._support.figures import BLUE, GREY, ORANGE, new_figure, show
from w2vlab._support.labels import label_points
from w2vlab._support.printing import say
from w2vlab.vectors import WordVectors

_CHANCE_TEXTS = {
    "leans": ("Jobs and gender", "← nearer to 'he'          nearer to 'she' →"),
    "senses": ("Two senses of 'star'", "cosine with 'star'"),
}


def draw_mean(context: list[str], center: str) -> None:
    """A window's vectors as rows of coloured numbers, and their mean. The numbers are made up."""
    rows = np.random.default_rng(1).integers(-4, 5, (len(context), 6)) * 2 / 10
    grid = np.vstack([rows, np.full(6, np.nan), rows.mean(0)])
    figure, axes = new_figure(6, 3.2)
    axes.imshow(grid, cmap="RdBu", vmin=-1.7, vmax=1.7, aspect="auto")
    for (row, column), value in np.ndenumerate(grid):
        axes.text(
            column, row, "↓" if np.isnan(value) else f"{value:z.2g}", ha="center", va="center"
        )
    axes.set_yticks([*range(len(context)), len(grid) - 1], [*context, "mean: h"])
    axes.set_xticks([])
    axes.tick_params(length=0, labelsize=11)
    axes.spines[:].set_visible(False)
    axes.set(title="CBOW: four vectors become one (made-up numbers)")
    axes.set_xlabel(f"From h, the output layer must predict '{center}'.", size=11)
    show(figure, f"The vectors of {', '.join(context)} are averaged, column by column, into h.")


def draw_offsets(vectors: WordVectors, relations: dict[str, list[Sequence[str]]]) -> None:
    """For each relation, an arrow from each pair's first word to its second, projected by PCA."""
    from sklearn.decomposition import PCA

    relations = {title: pairs for title, pairs in relations.items() if len(pairs) > 1}
    if not relations:
        return say(f"Nothing to draw: {vectors.corpus} has too few of these words.")
    figure, _ = new_figure(3.8 * len(relations), 3.6, columns=len(relations))
    labels = []
    for axes, (title, pairs) in zip(figure.axes, relations.items(), strict=True):
        words = [word for pair in pairs for word in pair]
        points = PCA(2).fit_transform(vectors.unit([vectors.id_of(word) for word in words]))
        axes.scatter(*points.T, color=BLUE)
        for start, end in zip(points[::2], points[1::2], strict=True):
            style = {"arrowstyle": "-|>", "color": ORANGE, "lw": 1.5}
            axes.annotate("", end, start, arrowprops=style)
        axes.set(title=title, xticks=[], yticks=[], xmargin=0.25, ymargin=0.2)
        labels.append((axes, points, words))
    figure.suptitle(f"Relations as arrows (corpus: {vectors.corpus})", parse_math=False)
    for axes, points, words in labels:
        along_arrows = np.linspace(points[::2], points[1::2]).reshape(-1, 2)
        label_points(axes, points, words, size=11, avoid=along_arrows)
    return show(figure, f"Arrows join the words of each pair, for: {', '.join(relations)}.")


def draw_tree(counts: dict[str, int], paths: list[list[tuple[int, int]]]) -> None:
    """A binary tree, from each word's list of (fork, turn)."""
    figure, axes = new_figure(6.5, 3.2)
    written = set()
    for (word, count), path in zip(counts.items(), paths, strict=True):
        x = np.cumsum([0] + [-turn * 0.75**depth for depth, (_, turn) in enumerate(path)])
        axes.plot(x, -np.arange(len(x)), "o-", color=BLUE)
        for depth, (fork, turn) in enumerate(path):
            if (fork, turn) not in written:
                beside = x[depth : depth + 2].mean() - 0.08 * turn
                axes.text(beside, -depth - 0.35, f"{turn:+}", ha="center")
        written.update(path)
        box = {"boxstyle": "round", "facecolor": "#FBEBC8", "edgecolor": ORANGE}
        axes.text(x[-1], -len(path), f"{word}: {count}", ha="center", va="center", bbox=box)
    axes.set(title="A Huffman tree for made-up counts", xmargin=0.1, ymargin=0.1)
    axes.set_axis_off()
    turns = ", ".join(f"{word} {len(path)}" for word, path in zip(counts, paths, strict=True))
    show(figure, f"A binary tree. The number of turns from the root to each word: {turns}.")


def draw_costs(sizes: list[int], times: dict[str, list[float]]) -> None:
    """Each output layer's milliseconds for a step, against the size of the vocabulary."""
    figure, axes = new_figure(6.5, 3.6)
    for (layer, values), style in zip(times.items(), ["o-", "s--", "^-.", "v:"], strict=False):
        axes.loglog(sizes, values, style, label=layer)
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="words in the vocabulary, V", ylabel="ms for one step (log scale)")
    axes.set(title="The cost of a step on this computer (made-up words)")
    axes.legend()
    last = ", ".join(f"{layer} {values[-1]:.1f}" for layer, values in times.items())
    show(figure, f"Milliseconds for a step, as V grows. At V = {sizes[-1]:,}: {last}.")


def draw_block(words: list[str], band: Any, corpus_name: str) -> None:
    """How much each pair of a block's words counts."""
    figure, axes = new_figure(6.5, 5)
    figure.colorbar(axes.imshow(band.numpy(), cmap="Blues"), label="weight of the pair")
    axes.set_xticks(range(len(words)), words, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(words)), words)
    axes.set(xlabel="target", ylabel="center")
    axes.set_title(f"One block (corpus: {corpus_name})", parse_math=False)
    show(figure, "A grid of pair weights: zero on the diagonal, high beside it, fading outwards.")


def score_format(score: str) -> str:
    return "z.1f" if score.endswith("%") else "z.2f"


def draw_ladder(ladder: dict[str, list[dict[str, float]]], source: str) -> None:
    """A panel for each score: a bar for the mean, a dot for each seed. Side trials are left out."""
    first, *others = ladder
    rows = [first, *(row for row in others if row.startswith("+"))]
    figure, _ = new_figure(7, 1.6 + 0.48 * len(rows), columns=2, rows=2)
    for axes, score in zip(figure.axes, ladder[first][0], strict=False):
        runs = np.array([[run[score] for run in ladder[row]] for row in rows])
        axes.barh(rows, np.nan_to_num(runs.mean(1)), color=BLUE + "70")
        for place, values in enumerate(runs):
            if not np.isnan(values).any():
                axes.plot(values, [place] * len(values), ".", color="black", markersize=4)
                mean = format(values.mean(), score_format(score))
                axes.text(max(0, *values), place, f"  {mean}", va="center", size=9)
        axes.set(title=score, xmargin=0.25, ylim=(len(rows) - 0.4, -0.6))
        axes.tick_params(labelleft=axes in figure.axes[::2])
    figure.suptitle(f"Scores after each change ({source})", parse_math=False)
    figure.supxlabel("bar: mean of the seeds      dot: one seed", size=10)
    start, end = (
        ", ".join(f"{s} {np.mean([run[s] for run in runs]):z.2f}" for s in runs[0])
        for runs in (ladder[first], ladder[rows[-1]])
    )
    show(figure, f"Scores after each change ({source}). First: {start}. Last: {end}.")


def draw_against_chance(name: str, result: dict[str, Any], clear: list[str], source: str) -> None:
    """A row of dots for each word, one dot for each seed, over the range of most other words."""
    title, meaning = _CHANCE_TEXTS[name]
    words = sorted(result["words"], key=lambda word: np.mean(result["words"][word]))
    figure, axes = new_figure(6.5, 1.5 + 0.24 * len(words))
    axes.axvspan(*result["chance"], color="#E4E4E4", label="baseline: 9 of 10 words lie here")
    axes.axvline(0, color=GREY, lw=0.8)
    for place, word in enumerate(words):
        values = result["words"][word]
        face = BLUE if word in clear else "white"
        axes.plot(values, [place] * len(values), "o", color=BLUE, markerfacecolor=face)
    axes.set_yticks(range(len(words)), words)
    axes.set(xlabel=meaning, ylim=(-0.7, len(words) - 0.3))
    axes.set_title(f"{title} ({source})", parse_math=False)
    figure.legend(loc="outside lower center", frameon=False)
    show(figure, f"{title} ({source}). Beyond chance: {', '.join(clear) or 'no word'}.")
