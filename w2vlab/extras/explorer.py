"""Lesson 7's explorer: type a word or an analogy, and see its neighbours on a map."""

import html
import re
from typing import Any

from w2vlab import LabError
from w2vlab._support.figures import BLUE, ORANGE
from w2vlab._support.text import split_words
from w2vlab.vectors import WordVectors

LABELLED = 8


def neighbor_map(vectors: WordVectors, query: str, k: int = 30) -> Any:
    """A Plotly figure for a query such as "paris" or "king - man + woman"."""
    import plotly.graph_objects as go
    from sklearn.decomposition import PCA

    asked, signs = split_words(query), re.findall(r"[-+]", query.replace("−", "-"))
    if len(asked) == 1:
        found = vectors.neighbors(asked[0], k)
    elif len(asked) == 3 and sorted(signs) == ["+", "-"]:
        first, minus, plus = asked if signs[0] == "-" else (asked[0], asked[2], asked[1])
        found = vectors.analogy(first, minus, plus, k)
    else:
        raise LabError("Type one word, or an analogy such as: king - man + woman")
    near, cosines = zip(*found, strict=True)
    ids = [vectors.id_of(word) for word in (*asked, *near)]
    x, y = PCA(2, random_state=0).fit_transform(vectors.unit(ids)).T.tolist()
    split, labelled = len(asked), {"mode": "markers+text", "textposition": "top center"}
    figure = go.Figure(
        layout={"template": "simple_white", "height": 480, "margin": {"t": 60, "b": 20}}
    )
    figure.add_scatter(
        x=x[split:], y=y[split:], text=near[:LABELLED], name="neighbours", **labelled,
        hovertext=[f"{word}: cosine {cosine:.2f}" for word, cosine in zip(near, cosines, strict=True)],
        hoverinfo="text", marker={"color": BLUE, "size": 9},
    )  # fmt: skip
    figure.add_scatter(
        x=x[:split], y=y[:split], text=asked, name="your words", hoverinfo="text", **labelled,
        marker={"color": ORANGE, "size": 14, "symbol": "diamond"},
    )  # fmt: skip
    title = f"{query.strip()} → {', '.join(near[:3])} (corpus: {vectors.corpus})"
    figure.update_layout(title=html.escape(title, quote=False))
    return figure.update_xaxes(visible=False).update_yaxes(visible=False)


def explore(vectors: WordVectors, query: str) -> None:
    """Show a text box and the map. Enter redraws it."""
    import ipywidgets
    from IPython.display import display

    box = ipywidgets.Text(query, description="Query", continuous_update=False)
    area = ipywidgets.Output()

    def draw(_change: object = None) -> None:
        try:
            data = neighbor_map(vectors, box.value)._repr_mimebundle_()
        except LabError as error:
            data = {"text/plain": str(error)}
        # Set, not captured: nbclient answers captured output mid-cell, and can then hang for good.
        area.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)

    draw()
    box.observe(draw, "value")
    view = ipywidgets.VBox([box, area])
    elsewhere = {"text/plain": "The explorer appears here when you run this notebook."}
    display(view._repr_mimebundle_() | elsewhere, raw=True)
