"""Draw words as dots on a flat map, in the colour of their group."""

from typing import Any

import numpy as np

from w2vlab._support.figures import COLORS
from w2vlab._support.labels import label_points
from w2vlab._support.word_groups import GROUPS

# What the legend says, and the word groups that share its colour and marker.
_FAMILIES = {
    "numbers": ["numbers", "order"],
    "letters": ["letters"],
    "helper verbs": ["helper verbs", "be and have"],
    "pronouns": ["pronouns", "owners"],
    "prepositions": ["prepositions"],
    "places, peoples": ["countries", "peoples", "directions", "cities"],
}
_MARKERS = "os^Dv*"
_FEWEST_MEMBERS = 4  # fewer are likely words of another language that look like English ones
_NO_GROUP = "#9A9A9A"


def draw_dots(axes: Any, points: np.ndarray, words: list[str], size: float = 26) -> dict[str, str]:
    """Draw a dot for each word, and return the colours of the words that have a group."""
    groups = GROUPS["grammar"] | GROUPS["topic"]
    colors: dict[str, str] = {}
    for (family, names), color, marker in zip(_FAMILIES.items(), COLORS, _MARKERS, strict=False):
        members = np.isin(words, [word for name in names for word in groups[name]])
        if members.sum() >= _FEWEST_MEMBERS:
            area = size * (2 if marker == "*" else 1)
            axes.scatter(
                *points[members].T, area, color, marker=marker, lw=0, label=family, zorder=2
            )
            colors |= {word: color for word, member in zip(words, members, strict=True) if member}
    others = [word not in colors for word in words]
    axes.scatter(*points[others].T, size / 3, _NO_GROUP, lw=0, zorder=1)
    return colors


def add_legend(axes: Any, columns: int = 3) -> None:
    """Name the colours of `axes` below its figure, if it has any."""
    if (entries := axes.get_legend_handles_labels())[0]:
        axes.figure.legend(*entries, loc="outside lower center", ncols=columns,
                           title="word groups (model-labelled)", markerscale=1.5)  # fmt: skip


def draw_map(axes: Any, points: np.ndarray, words: list[str]) -> None:
    """Dots, a legend, and every word beside its dot."""
    axes.set_axis_off()
    colors = draw_dots(axes, points, words)
    add_legend(axes, columns=6 if axes.figure.get_figwidth() > 9 else 3)
    label_points(axes, points, words, tints=colors, dot_size=2)
