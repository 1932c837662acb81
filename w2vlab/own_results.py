"""For your own training loop, map and neighbour lists: one call each saves them for the report."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import nn

from w2vlab import LabError
from w2vlab._support.curves import Run
from w2vlab._support.figures import show, show_output
from w2vlab._support.student_run import run_origin
from w2vlab.corpus import Corpus
from w2vlab.pairs import pair_batches
from w2vlab.plots import curve_figure
from w2vlab.selfcheck.report import MAP_WORDS, NEIGHBORS
from w2vlab.vectors import WordVectors


def record_curve(losses: Iterable[Any], model: nn.Module, corpus: Corpus, every: int = 1) -> None:
    """Plot and save your loop's losses: one for each step, or one mean for `every` steps."""
    if isinstance(losses, Run):
        raise LabError("That is a run of w2vlab.train. Call w2vlab.plot_curve(run) for it.")
    if not (isinstance(model, nn.Module) and isinstance(corpus, Corpus)):
        raise LabError(
            "Call record_curve(losses, model, corpus), in this order, with your trained model."
        )
    try:
        values = [float(one.detach() if isinstance(one, torch.Tensor) else one) for one in losses]
    except (TypeError, ValueError, RuntimeError):
        values = []
    if not values or not np.isfinite(values).all() or every < 1 or isinstance(losses, dict):
        raise LabError(
            "record_curve needs a list of finite losses, one number for each training step. "
            "In your loop, write losses.append(loss.item())."
        )
    recipe, device = corpus.recipe, next(model.parameters()).device
    size = max(recipe.report_every // every, 1)
    pieces = [values[start : start + size] for start in range(0, len(values), size)]
    steps = [every * done for done in itertools.accumulate(map(len, pieces))]
    run = Run(corpus.name, steps, [float(np.mean(piece)) for piece in pieces])

    batches = pair_batches(corpus.ids, recipe.window, recipe.batch_size, shuffle=True)
    with torch.random.fork_rng([]), torch.no_grad():
        now = [model(c.to(device), t.to(device)).item() for c, t in itertools.islice(batches, 50)]
    result: dict[str, Any] = {"kind": "curve", "corpus": run.corpus, "steps": run.steps}
    result |= {"losses": run.losses, "loss_now": float(np.nan_to_num(np.mean(now)))}
    if origin := run_origin(model, 0):
        result |= {"origin": origin, "opening": []}
    show(curve_figure(run), f"The learning curve of your own loop. {run}.", result)
    if steps[-1] < recipe.steps:
        print(
            f"! These are {steps[-1]:,} steps, and the report needs {recipe.steps:,}. If each loss "
            "is the mean of several steps, say how many: record_curve(losses, model, corpus, every=100)."
        )


def record_map(figure: Any, vectors: WordVectors) -> None:
    """Show and save a map that you drew from these vectors. Its labelled words are counted.

    `figure` may also be its axes, or `plt` for the figure that you are drawing on.
    """
    from matplotlib import pyplot
    from matplotlib.figure import Figure

    _require_vectors(vectors, "record_map(figure, vectors)")
    figure = figure[0] if isinstance(figure, tuple) and figure else figure  # all of plt.subplots()
    figure = pyplot.gcf() if figure is pyplot else getattr(figure, "figure", figure)
    if not (isinstance(figure, Figure) and figure.axes):
        raise LabError(
            "record_map needs the figure with your map, from figure, axes = plt.subplots(). "
            "Call it in the cell that draws, in place of plt.show()."
        )
    labels = {text.get_text() for axes in figure.axes for text in axes.texts}
    count = sum(label in vectors for label in labels)
    alt = f"Your own map of {count} words from {vectors.corpus}."
    show(figure, alt, {"kind": "tsne", "words": count, **vectors.summary()})
    pyplot.close(figure)  # or the notebook would show it a second time
    if count < MAP_WORDS:
        print(f"! The map has {count} labelled words, and the report needs {MAP_WORDS}.")


def record_neighbors(vectors: WordVectors, word: str | int, nearest: Iterable[Any]) -> None:
    """Print and save the neighbours that you found for a word, the nearest first.

    Give words or their ids, alone or each with its cosine.
    """
    _require_vectors(vectors, "record_neighbors(vectors, word, nearest)")
    if isinstance(word, list | tuple) and len(word) > 2:
        raise LabError("Call record_neighbors(vectors, word, nearest), with the one word first.")
    word = _word_in(word, vectors)
    if isinstance(nearest, str):
        nearest = nearest.replace(",", " ").split()
    elif isinstance(nearest, torch.return_types.topk | torch.return_types.sort):
        nearest = nearest.indices
    if isinstance(nearest, torch.Tensor | np.ndarray):
        nearest = nearest.reshape(-1).tolist()
    if not isinstance(nearest, Iterable):
        raise LabError(f"record_neighbors needs a list of the nearest words, not {nearest!r}.")
    nearest, index = [_word_in(near, vectors) for near in nearest], vectors.id_of(word)
    cosines = [vectors.similarity(word, near) for near in nearest if near != vectors.words[0]]
    best = [cosine for _, cosine in vectors.neighbors(word, max(len(cosines), 1))]
    # Compared by their cosines, so that a tie may go either way, and UNK may be in the list.
    is_right = len(cosines) == len(best) and bool(np.allclose(cosines, best, atol=1e-4))
    lines = [f"Nearest to {word!r} (corpus: {vectors.corpus}): {', '.join(nearest)}"]
    if not is_right:
        lines.append("! These are not the nearest by cosine, in order and without the word itself.")
    elif len(nearest) < NEIGHBORS:
        lines.append(f"! The report needs {NEIGHBORS} neighbours for each word.")
    result = {"kind": "neighbors", "word": vectors.words[index], "nearest": nearest}
    show_output(
        {"text/plain": "\n".join(lines)}, result | {"by_cosine": is_right} | vectors.summary()
    )


def _word_in(given: Any, vectors: WordVectors) -> str:
    """From a word, its id, or a pair of either with a cosine."""
    parts = given if isinstance(given, tuple | list) else [given]
    parts = [part.tolist() if hasattr(part, "tolist") else part for part in parts]
    words = [part for part in parts if isinstance(part, str)]
    ids = [part for part in parts if isinstance(part, int) and 0 <= part < len(vectors.words)]
    if not (words or ids):
        raise LabError(
            f"record_neighbors needs words or their ids, but it got {given!r:.60}. "
            "For cosines, pass cosines.topk(...).indices, without the word itself."
        )
    return words[0] if words else vectors.words[ids[0]]


def _require_vectors(vectors: Any, call: str) -> None:
    if not isinstance(vectors, WordVectors):
        raise LabError(f"Call {call}, where vectors = w2vlab.WordVectors(matrix, corpus).")
