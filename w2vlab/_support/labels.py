"""Write words beside their dots so that no two overlap."""

from typing import Any

import numpy as np

from w2vlab._support.figures import GREY

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_RINGS_AT_ONCE = 8
_RING_GAP = 3  # points
_FARTHEST = 600  # points


def label_points(
    axes: Any,
    points: np.ndarray,
    words: list[str],
    size: float = 9,
    line_color: str = GREY,
    avoid: np.ndarray | None = None,
    tints: dict[str, str] | None = None,
    dot_size: float = 1.5,
) -> None:
    """Give each word the nearest free place. Call it after everything else is drawn.

    `avoid` has other points that must stay uncovered, such as those along an arrow. `tints`
    gives some words a background colour. `dot_size` is a dot's radius, in points.
    """
    figure = axes.figure
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    scale = 72 / figure.dpi
    dots = axes.transData.transform(points) * scale
    marks = dots if avoid is None else np.vstack([dots, axes.transData.transform(avoid) * scale])
    taken = np.hstack([marks, np.full_like(marks, dot_size)])  # boxes, as a middle and half a size
    for word, point, dot in zip(words, points, dots, strict=True):
        text = axes.annotate(word, point, (0, 0), textcoords="offset points", size=size,
                             ha="center", va="center", parse_math=False)  # fmt: skip
        if tints and word in tints:
            text.set_bbox({"facecolor": tints[word], "alpha": 0.25, "lw": 0, "pad": 0.4})
        half = text.get_window_extent().size * scale / 2 + (1.2, 0.3)
        middle, edge = _free_place(dot, half, taken, axes.bbox.get_points() * scale)
        text.set_position(middle - dot)
        taken = np.vstack([taken, [*middle, *half]])
        if np.hypot(*(edge - dot)) > 8:
            line = np.transpose([point, axes.transData.inverted().transform(edge / scale)])
            axes.plot(*line, color=line_color, lw=0.4, alpha=0.6, scalex=False, scaley=False)


def _free_place(
    dot: np.ndarray, half: np.ndarray, taken: np.ndarray, frame: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A box's middle, and its point nearest to the dot. In a full frame, the least crowded one."""
    outwards = _DIRECTIONS / np.abs(_DIRECTIONS).max(1, keepdims=True) * half
    distances = np.arange(_RING_GAP, _FARTHEST, _RING_GAP)
    tried = []
    for rings in np.array_split(distances, len(distances) // _RINGS_AT_ONCE):
        edges = dot + rings[:, None, None] * _DIRECTIONS
        edges, middles = edges.reshape(-1, 2), (edges + outwards).reshape(-1, 2)
        near = taken[(np.abs(taken[:, :2] - dot) < rings[-1] + 2 * half + taken[:, 2:]).all(1)]
        gaps = np.abs(middles[:, None] - near[:, :2]) - half - near[:, 2:]
        clashes = ((gaps[..., 0] < 0) & (gaps[..., 1] < 0)).sum(1)
        clashes += 100 * ((middles - half < frame[0]) | (middles + half > frame[1])).any(1)
        best = clashes.argmin()
        tried.append((clashes[best], middles[best], edges[best]))
        if clashes[best] == 0:
            break
    return min(tried, key=lambda place: place[0])[1:]
