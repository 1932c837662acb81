"""A band of loss curves: where right answers lie."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from w2vlab._support.curves import curve_axes
from w2vlab._support.figures import BLUE, ORANGE


@dataclass(frozen=True)
class Band:
    steps: list[int]
    low: list[float]
    high: list[float]

    @staticmethod
    def around(steps: list[int], curves: list[list[float]]) -> "Band":
        return Band(steps, np.min(curves, 0).round(3).tolist(), np.max(curves, 0).round(3).tolist())

    def widened(self, margin: float) -> "Band":
        low = [loss * (1 - margin) for loss in self.low]
        return Band(self.steps, low, [loss * (1 + margin) for loss in self.high])

    def draw(self, title: str, steps: Any, losses: Any) -> tuple[Any, Any]:
        """A figure with a student's curve over the band, and that curve's line."""
        figure, axes = curve_axes(title)
        if not np.all(np.greater(losses, 0)):
            axes.set(yscale="linear", ylabel="mean loss")
        axes.fill_between(
            self.steps, self.low, self.high, color=ORANGE, alpha=0.4, lw=0, label="accepted band"
        )
        (line,) = axes.plot(steps, losses, "o-", color=BLUE, markersize=3, label="yours")
        axes.legend()
        return figure, line
