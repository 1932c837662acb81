"""Lesson 7's explorer: type a word or an analogy, and see its neighbours on a map."""

import html
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np

from w2vlab import LabError
from w2vlab._support.figures import BLUE, ORANGE, figure_output, new_figure
from w2vlab._support.labels import label_points
from w2vlab._support.widgets import show_widgets
from w2vlab.vectors import WordVectors

_SHOWN = 20
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-"))


@dataclass(frozen=True)
class _Answer:
    title: str
    asked: list[str]  # as the vocabulary spells them
    found: list[tuple[str, float]]
    points: np.ndarray  # of the asked words, then of the found ones


def explore(vectors: WordVectors, query: str) -> None:
    """Show a text box, a map and a ranked list. Enter redraws them."""
    import ipywidgets

    first = _output(vectors, query)
    box = ipywidgets.Text(query, description="Query", continuous_update=False)
    # Not an Output widget: nbclient answers captured output mid-cell, and can then hang for good.
    area = ipywidgets.HTML(first["text/html"])

    # A box that has lost its kernel still takes typing, and nothing can run to say so then.
    note = ipywidgets.HTML(
        "<small>No answer after Enter? The kernel was restarted: run all cells again.</small>"
    )

    def redraw(_change: object) -> None:
        area.value = _output(vectors, box.value)["text/html"]

    box.observe(redraw, "value")
    show_widgets([box, note, area], first, "Run this cell in the notebook to type a query.")


def _terms(vectors: WordVectors, query: str) -> list[str]:
    """The word that was typed, or the a, b and c of a - b + c."""
    text = unicodedata.normalize("NFKC", query).translate(_DASHES).strip()
    if query in vectors or re.fullmatch(r"[^\s+]+", text):
        return [query]
    # A dash with a space beside it is a minus. Only if there is none can one inside a word be.
    minus = r"\s-|-\s" if re.search(r"\s-|-\s", text) else "-"
    parts = [part.strip() for part in re.split(rf"(\+|{minus})", text)]
    if all(parts) and parts[1::2] == ["-", "+"]:
        return parts[::2]
    if all(parts) and parts[1::2] == ["+", "-"]:
        return [parts[0], parts[4], parts[2]]
    raise LabError("Type one word, or an analogy such as: king - man + woman")


def _answer(vectors: WordVectors, query: str, k: int) -> _Answer:
    from sklearn.decomposition import PCA

    terms = _terms(vectors, query)
    asked = [vectors.words[vectors.id_of(term)] for term in terms]
    if len(asked) == 1:
        title, found = asked[0], vectors.neighbors(asked[0], k)
    else:
        a, b, c = asked
        title, found = f"{a} - {b} + {c}", vectors.analogy(a, b, c, k)
    for term, word in zip(terms, asked, strict=True):
        if term.strip().lower() != word:
            title += f" ({term.strip()} is read as {word})"
    ids = [vectors.id_of(word) for word in (*asked, *(near for near, _ in found))]
    return _Answer(title, asked, found, PCA(2, random_state=0).fit_transform(vectors.unit(ids)))


def _figure(answer: _Answer) -> Any:
    figure, axes = new_figure(6, 4.2)
    asked, found = np.split(answer.points, [len(answer.asked)])
    axes.scatter(*found.T, s=np.linspace(45, 12, len(found)), color=BLUE, label="neighbours")
    axes.scatter(*asked.T, s=50, color=ORANGE, marker="D", label="your words")
    axes.margins(0.15)
    axes.set_axis_off()
    figure.legend(loc="outside lower center", ncols=2)
    words = [*answer.asked, *(word for word, _ in answer.found)]
    tints = dict.fromkeys(answer.asked, ORANGE)
    label_points(axes, answer.points, words, size=11, tints=tints, dot_size=4)
    return figure


def _output(vectors: WordVectors, query: str) -> dict[str, str]:
    """The map above the ranked list, or what is wrong with the query."""
    try:
        answer = _answer(vectors, query, _SHOWN)
    except LabError as error:
        return {"text/plain": str(error), "text/html": f"<p>{html.escape(str(error))}</p>"}
    heading = f"Nearest to {answer.title} (corpus: {vectors.corpus})"
    lines = [f"{word} {cosine:z.2f}" for word, cosine in answer.found]
    picture = figure_output(_figure(answer), f"A map of the words in the list below. {heading}.")
    items = "".join(f'<li style="padding-right:1.5em">{html.escape(line)}</li>' for line in lines)
    width = 6 + max(map(len, lines), default=0)
    ranked = f'<ol style="columns:{width}ch;max-width:44em;margin:0;line-height:1.5">{items}</ol>'
    return {
        "text/html": f"{picture['text/html']}<p><b>{html.escape(heading)}</b>, by cosine:</p>{ranked}",
        "text/plain": "\n".join([heading, *lines]),
    }
