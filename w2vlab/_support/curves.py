"""A learning curve: its numbers, its axes, and the picture that grows during training."""

import sys
import time
from dataclasses import dataclass, field
from typing import Any, Self

from w2vlab._support.figures import BLUE, figure_output, new_figure


@dataclass
class Run:
    """A learning curve: losses[i] is the mean loss of the steps that end at steps[i]."""

    corpus: str
    steps: list[int] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    opening: list[float] = field(default_factory=list, compare=False)  # the first steps' losses
    origin: dict[str, Any] = field(default_factory=dict, compare=False)  # who trained what, and how

    def __repr__(self) -> str:
        end = f"loss {self.losses[-1]:.2f} at step {self.steps[-1]:,}" if self.steps else "empty"
        return f"Run on {self.corpus}: {end}"


def curve_axes(title: str) -> tuple[Any, Any]:
    figure, axes = new_figure(7, 3.8)
    label_curve(axes, title)
    return figure, axes


def label_curve(axes: Any, title: str) -> None:
    axes.set(xlabel="training step", ylabel="mean loss (log scale)", yscale="log")
    axes.set_title(title, parse_math=False)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(lambda loss, _: f"{loss:g}" if f"{loss:e}"[0] in "23457" else "")
    axes.grid(which="both", alpha=0.2)


class LiveCurve:
    """In a notebook, a curve that grows during training and goes away at the end."""

    def __init__(self, total_steps: int, wanted: bool) -> None:
        self.total_steps, self.drawn_at, self.place = total_steps, time.monotonic(), None
        if wanted and "ipykernel" in sys.modules:
            from IPython.display import display

            self.place = display({"text/plain": ""}, raw=True, display_id=True)

    def update(self, run: Run) -> None:
        if self.place and time.monotonic() - self.drawn_at > 3:
            figure, axes = curve_axes(f"Learning curve (corpus: {run.corpus})")
            axes.plot(run.steps, run.losses, "o-", markersize=3, color=BLUE)
            axes.set_xlim(0, self.total_steps)
            self.place.update(figure_output(figure, f"The curve so far. {run}."), raw=True)
            self.drawn_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self.place and error_type is None:
            self.place.update({"text/plain": ""}, raw=True)
