"""The pictures of lesson 8. How they are drawn is not part of the lesson."""

import textwrap
from typing import Any

import numpy as np

from w2vlab._support.figures import BLUE, GREY, new_figure, show

_PALE_BLUE = "#BFDCEC"


def draw_grids(grids: dict[str, Any], rows: list[str], columns: list[str], title: str) -> None:
    """Matrices with a row for each center and a column for each target, one above the other."""
    figure, _ = new_figure(5.2, 0.5 + 2.5 * len(grids), rows=len(grids))
    largest = []
    for axes, (name, grid) in zip(figure.axes, grids.items(), strict=True):
        values = np.asarray(grid, float)
        texts = [[f"{v:.0f}" if v >= 10 else f"{round(v, 1):g}" for v in row] for row in values]
        _grid(axes, values, texts, rows, columns, (0, max(values.max(), 1e-9)))
        axes.set(title=name, xlabel="target", ylabel="center")
        row, column = np.unravel_index(values.argmax(), values.shape)
        largest.append(f"In {name}, the largest cell is ({rows[row]}, {columns[column]}).")
    figure.suptitle(title, parse_math=False)
    show(figure, " ".join([f"{title}.", *largest]))


def draw_against_pmi(pmi: np.ndarray, dots: dict[str, np.ndarray], corpus_name: str) -> None:
    """For each model, the dot products of some pairs of words against their PMI."""
    figure, _ = new_figure(7, 3, columns=len(dots))
    titles = []
    for axes, (name, values) in zip(figure.axes, dots.items(), strict=True):
        titles.append(f"{name}: r = {np.corrcoef(pmi, values)[0, 1]:.2f}")
        axes.plot(pmi, values, ".", markersize=2, alpha=0.5)
        axes.set(title=titles[-1], xlabel="PMI, counted")
    figure.axes[0].set_ylabel("dot product, learned")
    figure.suptitle(f"One dot for each pair of words (corpus: {corpus_name})", parse_math=False)
    show(figure, f"Dot products against the PMI. The correlations are: {'; '.join(titles)}.")


def draw_pieces(first: str, second: str, n: int) -> None:
    """Two words, each above a staircase of its n-grams. Those that both have are coloured."""
    marked = [f"<{word}>" for word in (first, second)]
    pieces = [[word[i : i + n] for i in range(len(word) - n + 1)] for word in marked]
    shared = [piece for piece in pieces[0] if piece in pieces[1]]
    figure, _ = new_figure(5.6, 3.6, columns=2)
    letters: dict[str, Any] = {"ha": "center", "va": "center", "family": "monospace", "size": 13}
    for axes, word, own in zip(figure.axes, marked, pieces, strict=True):
        for place, letter in enumerate(word):
            axes.text(place, -1.2, letter, weight="bold", **letters)
        for start, piece in enumerate(own):
            face, edge = (_PALE_BLUE, BLUE) if piece in shared else ("white", GREY)
            axes.barh(start, n, 0.85, start - 0.5, color=face, edgecolor=edge, linewidth=0.8)
            for place, letter in enumerate(piece, start):
                axes.text(place, start, letter, **letters)
        axes.set(xlim=(-1, max(map(len, marked))), ylim=(max(map(len, pieces)) - 0.4, -2))
        axes.set_axis_off()
    figure.suptitle(f"Pieces of {n} letters. Both words have the blue ones.")
    show(figure, f"'{first}' and '{second}' share these pieces: {', '.join(shared)}.")


def draw_senses(star: dict[str, Any], saved: bool) -> None:
    """For each layer, the cosines between the vectors that one word has in several sentences."""
    numbers = [str(n) for n, _ in enumerate(star["sentences"], 1)]
    rows = [textwrap.fill(f"{n}. {one}", 25) for n, one in enumerate(star["sentences"], 1)]
    figure, _ = new_figure(5.8, 1.4 + 0.9 * len(rows), rows=len(star["cosines"]))
    lowest = {name: np.min(grid) for name, grid in star["cosines"].items()}
    for axes, (name, grid) in zip(figure.axes, star["cosines"].items(), strict=True):
        texts = [[f"{value:z.2f}" for value in row] for row in grid]
        _grid(axes, np.array(grid), texts, rows, numbers, (min(*lowest.values(), 0.9), 1))
        axes.set_title(name)
    source = f"{'saved result, ' if saved else ''}model: {star['source']}"
    figure.suptitle(f"Cosines between uses of 'star'\n({source})", parse_math=False)
    lows = "; ".join(f"{name}, {value:.2f}" for name, value in lowest.items())
    show(figure, f"Cosines between uses of 'star' ({source}). The lowest: {lows}.")


def draw_batch(pairs: dict[str, str]) -> None:
    """Every first text of a batch against every second one."""
    figure, axes = new_figure(5.2, 2.9)
    real = np.eye(len(pairs))
    texts = np.where(real, "real", "noise").tolist()
    _grid(axes, real, texts, list(pairs), list(pairs.values()), (-0.15, 1.2))
    axes.set(xlabel="candidate w", ylabel="text c")
    figure.suptitle(f"A batch of B = {len(pairs)} pairs (made-up texts)")
    show(figure, "A grid of texts and candidates. The diagonal is real, and all the rest is noise.")


def _grid(
    axes: Any,
    values: np.ndarray,
    texts: list[list[str]],
    rows: list[str],
    columns: list[str],
    limits: tuple[float, float],
) -> None:
    low, high = limits
    axes.imshow(values, cmap="Blues", vmin=low, vmax=high, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        ink = "white" if value > low + 0.6 * (high - low) else "black"
        axes.text(column, row, texts[row][column], ha="center", va="center", color=ink, size=11)
    axes.set_xticks(range(len(columns)), columns, parse_math=False)
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.tick_params(length=0, labelsize=11)
    axes.spines[:].set_visible(False)
