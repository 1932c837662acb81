"""One look for every figure, and one way to show it."""

import base64
import html
import io
import logging
from typing import TYPE_CHECKING, Any

from labcheck.cells import RESULT_TYPE, shown_results, spare_copy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
GREY = "#666666"
COLORS = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY]

_DPI = 130
# Matplotlib's own font has no Chinese, Japanese or Korean. Windows, macOS and Linux have these.
_MORE_FONTS = [
    *["Microsoft JhengHei", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"],
    *["Arial Unicode MS", "Heiti TC", "Hiragino Sans"],
    *["Noto Sans CJK TC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback"],
]


def _worth_a_warning(record: logging.LogRecord) -> bool:
    """Many of those fonts have one weight. Matplotlib says so even if no letter needs the font."""
    message = record.getMessage()
    return not ("font weight" in message and any(font in message for font in _MORE_FONTS))


logging.getLogger("matplotlib.font_manager").addFilter(_worth_a_warning)


def new_figure(
    width: float = 7, height: float = 4, columns: int = 1, rows: int = 1
) -> tuple["Figure", Any]:
    """A figure and its axes, on white so that it reads in a dark theme too. Sizes are inches."""
    from matplotlib import font_manager, rcParams
    from matplotlib.figure import Figure

    if rcParams["font.family"] == ["sans-serif"]:  # a font that the user chose stays
        installed = font_manager.get_font_names()
        rcParams["font.family"] = ["sans-serif", *(f for f in _MORE_FONTS if f in installed)]
    figure = Figure((width, height), facecolor="white", layout="constrained")
    axes = figure.subplots(rows, columns)
    for one in figure.axes:
        one.set_prop_cycle(color=COLORS)
        one.spines[["top", "right"]].set_visible(False)
    return figure, axes


def png_text(figure: "Figure") -> str:
    """The figure as a PNG file, in base 64."""
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=_DPI)
    return base64.b64encode(picture.getvalue()).decode()


def figure_output(figure: "Figure", alt: str) -> dict[str, Any]:
    png, width = png_text(figure), round(figure.get_figwidth() * 96)
    # JupyterLab keeps alt text only in HTML; the plain PNG is for viewers without HTML.
    tag = (
        f'<img alt="{html.escape(alt)}" width="{width}" style="max-width:100%;height:auto" '
        f'src="data:image/png;base64,{png}">'
    )
    return {"text/html": tag, "image/png": png, "text/plain": alt}


def show(figure: "Figure", alt: str, result: dict[str, Any] | None = None) -> None:
    """Show a figure. `alt` says what it shows, for readers who cannot see it."""
    show_output(figure_output(figure, alt), result)


def show_output(output: dict[str, Any], result: dict[str, Any] | None) -> None:
    from IPython import get_ipython
    from IPython.display import display

    if result:
        shown_results.append(result)
        shown = output.get("text/html") or f"<pre>{html.escape(output['text/plain'])}</pre>"
        output = {**output, RESULT_TYPE: result, "text/html": shown + spare_copy(result)}
    if get_ipython():
        display(output, raw=True)
    else:
        print(output["text/plain"])
