"""A picture that is drawn again when a slider moves."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from w2vlab._support.figures import figure_output, show_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"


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
    # Written out, because ipywidgets 7 has no method that returns it.
    view = {"version_major": 2, "version_minor": 0}
    view["model_id"] = ipywidgets.VBox([slider, picture]).model_id
    note = f"<p><em>Here {name} is {start}. Run the notebook to move the slider.</em></p>"
    show_output(still | {"text/html": still["text/html"] + note, _WIDGET_TYPE: view}, None)
