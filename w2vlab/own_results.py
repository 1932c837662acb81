"""For your own training loop, map and neighbour lists: one call each saves them for the report."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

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
from w2vlab.vectors import WordVectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def record_curve(losses: Iterable[Any], model: nn.Module, corpus: Corpus, every: int = 1) -> None:
    """Plot and save your loop's losses: one for each step, or one mean for `every` steps."""
    values = [float(loss.detach() if isinstance(loss, torch.Tensor) else loss) for loss in losses]
    if not values or not np.isfinite(values).all() or every < 1:
        raise LabError("record_curve needs a list of finite losses, one for each training step.")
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


def record_map(figure: "Figure", vectors: WordVectors) -> None:
    """Show and save a map that you drew from these vectors. Its labelled words are counted."""
    from matplotlib import pyplot

    if not (hasattr(figure, "savefig") and hasattr(vectors, "matrix")):
        raise LabError("Call record_map(figure, vectors), with the figure from plt.subplots().")
    labels = {text.get_text() for axes in figure.axes for text in axes.texts}
    count = sum(label in vectors for label in labels)
    alt = f"Your own map of {count} words from {vectors.corpus}."
    show(figure, alt, {"kind": "tsne", "words": count, **vectors.summary()})
    pyplot.close(figure)  # or the notebook would show it a second time


def record_neighbors(vectors: WordVectors, word: str, nearest: Iterable[str]) -> None:
    """Print and save the neighbours that you found for a word, the nearest first."""
    nearest, index = [str(near) for near in nearest], vectors.id_of(word)
    cosines = [vectors.similarity(word, near) for near in nearest if near != vectors.words[0]]
    best = [cosine for _, cosine in vectors.neighbors(word, max(len(cosines), 1))]
    # Compared by their cosines, so that a tie may go either way, and UNK may be in the list.
    is_right = len(cosines) == len(best) and bool(np.allclose(cosines, best, atol=1e-4))
    lines = [f"Nearest to {word!r} (corpus: {vectors.corpus}): {', '.join(nearest)}"]
    if not is_right:
        lines.append("! These are not the nearest by cosine, in order and without the word itself.")
    result = {"kind": "neighbors", "word": vectors.words[index], "nearest": nearest}
    show_output(
        {"text/plain": "\n".join(lines)}, result | {"by_cosine": is_right} | vectors.summary()
    )
