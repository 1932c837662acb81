"""A picture of one loss curve over a band, for the feedback."""

import base64
import functools
import io
import threading
from typing import Any

import numpy as np

from w2vlab.selfcheck.bands import Band

_DPI = 110
_DRAWING = threading.Lock()  # threads share the backdrops


def over_band(title: str, steps: Any, losses: Any, band: Band) -> str:
    """Axes take ten times as long to draw as a curve, so curves that fit the band's share them."""
    steps, losses = np.array(steps[:5_000], float), np.array(losses[:5_000], float)
    curve = steps, losses.clip(-1e30, 1e30)
    outline = tuple(band.steps), tuple(band.low), tuple(band.high)
    with _DRAWING:
        backdrop = _shared_backdrop(title, outline)
        if not backdrop.has_room_for(*curve):
            backdrop = _Backdrop(title, outline, curve)
        return f"data:image/png;base64,{base64.b64encode(backdrop.with_curve(*curve)).decode()}"


class _Backdrop:
    def __init__(self, title: str, outline: tuple[Any, ...], curve: Any = ([], [])) -> None:
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        figure, self.line = Band(*map(list, outline)).draw(title, *curve)
        self.axes = self.line.axes
        figure.set_dpi(_DPI)
        self.line.set_animated(True)  # which leaves it out of the backdrop
        self.canvas = FigureCanvasAgg(figure)
        self.canvas.draw()
        self.pixels = self.canvas.copy_from_bbox(figure.bbox)

    def has_room_for(self, steps: np.ndarray, losses: np.ndarray) -> bool:
        limits = ((steps, self.axes.get_xlim()), (losses, self.axes.get_ylim()))
        return all(((low < values) & (values < high)).all() for values, (low, high) in limits)

    def with_curve(self, steps: np.ndarray, losses: np.ndarray) -> bytes:
        from PIL import Image

        self.canvas.restore_region(self.pixels)
        self.line.set_data(steps, losses)
        self.axes.draw_artist(self.line)
        picture = Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")
        picture = picture.quantize(32, Image.Quantize.FASTOCTREE)  # a quarter of the size
        picture.save(file := io.BytesIO(), "png")
        return file.getvalue()


_shared_backdrop = functools.lru_cache(8)(_Backdrop)
