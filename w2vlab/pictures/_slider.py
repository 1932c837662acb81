"""A picture that is drawn again when a slider moves."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from w2vlab._support.figures import figure_output
from w2vlab._support.widgets import show_widgets

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def show_with_slider(
    draw: Callable[[Any], tuple["Figure", str]], name: str, values: Sequence[float], start: float
) -> None:
    """`draw(value)` gives a figure and its alt text. Without a kernel, the first one stays."""
    import ipywidgets

    still = figure_output(*draw(start))
    # Not an Output widget: nbclient can hang on those, and an <img> keeps its alt text.
    picture = ipywidgets.HTML(still["text/html"])
    slider = ipywidgets.SelectionSlider(
        options=sorted({*values, start}), value=start, description=name, continuous_update=False
    )

    def redraw(change: Any) -> None:
        picture.value = figure_output(*draw(change.new))["text/html"]

    slider.observe(redraw, "value")
    note = f"Here {name} is {start}. Run this cell in the notebook to move the slider."
    show_widgets([slider, picture], still, note)
