"""Write words beside their dots so that no two overlap."""

from typing import Any

import numpy as np

from w2vlab._support.figures import GREY

# Places to try for a label, in points from its dot, nearest first.
_PLACES = np.array(
    [
        (distance * np.cos(angle), distance * np.sin(angle))
        for distance in range(3, 120, 3)
        for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ]
)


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
    low, high = axes.bbox.get_points() * scale
    marks = dots if avoid is None else np.vstack([dots, axes.transData.transform(avoid) * scale])
    taken = np.hstack([marks, np.full_like(marks, dot_size)])  # boxes, as a middle and half a size
    for word, point, dot in zip(words, points, dots, strict=True):
        text = axes.annotate(word, point, (0, 0), textcoords="offset points", size=size,
                             ha="center", va="center", parse_math=False)  # fmt: skip
        if tints and word in tints:
            text.set_bbox({"facecolor": tints[word], "alpha": 0.25, "lw": 0, "pad": 0.4})
        half = text.get_window_extent().size * scale / 2 + (1.2, 0.5)
        direction = _PLACES / np.abs(_PLACES).max(1, keepdims=True)
        middles = dot + _PLACES + direction * half
        near = taken[(np.abs(taken[:, :2] - dot) < 200).all(1)]
        gaps = np.abs(middles[:, None] - near[:, :2]) - half - near[:, 2:]
        clashes = ((gaps[..., 0] < 0) & (gaps[..., 1] < 0)).sum(1)
        outside = ((middles - half < low) | (middles + half > high)).any(1)
        best = np.argmin(clashes + 100 * outside)
        text.set_position(middles[best] - dot)
        taken = np.vstack([taken, [*middles[best], *half]])
        if np.hypot(*_PLACES[best]) > 8:
            end = axes.transData.inverted().transform((dot + _PLACES[best]) / scale)
            line = np.transpose([point, end])
            axes.plot(*line, color=line_color, lw=0.4, alpha=0.6, scalex=False, scaley=False)
