"""What the drawings share. A role has the same colour in every one of them."""

from collections.abc import Sequence
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from w2vlab._support.figures import BLUE, GREY, ORANGE, PURPLE

CENTER, TARGET, NOISE, IDLE = ORANGE, BLUE, PURPLE, "#E4E4E4"
Point = tuple[float, float]


def word_edges(words: Sequence[str], gap: float) -> np.ndarray:
    """Where the words of a line start and end, in Latin letters. A Chinese character takes two."""
    widths = [sum(1 + (east_asian_width(letter) == "W") for letter in word) for word in words]
    return np.cumsum([0, *(width + gap for width in widths)])


def arrow(axes: Any, start: Point, end: Point, color: str = GREY, **style: Any) -> None:
    style = {"arrowstyle": "-|>", "color": color, "shrinkA": 0, "shrinkB": 0} | style
    axes.annotate("", end, start, arrowprops=style)


def cells(axes: Any, left: float, middle: float, colors: Sequence[str], width: float) -> None:
    """A row of a matrix, one box for each colour. Rows are 1 apart."""
    places = [left + width * column for column in range(len(colors))]
    axes.barh(middle, width, 1, places, color=colors, edgecolor="white", linewidth=1.2)
