"""A band of reference loss curves, and a picture of one curve over it."""

from typing import Any

import numpy as np

from w2vlab._support.figures import BLUE, ORANGE, png_text
from w2vlab.plots import curve_axes


def widened(band: dict[str, Any], margin: float) -> tuple[np.ndarray, np.ndarray]:
    return np.array(band["low"]) * (1 - margin), np.array(band["high"]) * (1 + margin)


def over_band(title: str, steps: Any, losses: Any, band: dict[str, Any], margin: float) -> str:
    figure, axes = curve_axes(title)
    steps, losses = np.array(steps, float), np.array(losses, float).clip(-1e30, 1e30)
    if not (losses > 0).all():
        axes.set(yscale="linear", ylabel="mean loss")
    label = "accepted band"
    axes.fill_between(
        band["steps"], *widened(band, margin), color=ORANGE, alpha=0.4, lw=0, label=label
    )
    axes.plot(steps[:5_000], losses[:5_000], "o-", color=BLUE, markersize=3, label="yours")
    axes.legend()
    return f"data:image/png;base64,{png_text(figure)}"
