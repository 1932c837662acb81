"""Show controls, and a still picture wherever no kernel stands behind them."""

from typing import Any

from w2vlab._support import figures

WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"
# In a notebook that was saved and opened again, JupyterLab prefers a dead widget to the picture
# in the same output, and writes an error into it. So a second output holds a hidden spare,
# which takes the place of a widget that has no controls.
_DEAD = ".jp-OutputArea-child:not(:has(.widget-box))"
_SPARE = (
    '<div class="w2vlab-spare" style="display:none">{picture}</div><style>'
    "{dead}:has(+ * .w2vlab-spare) {{ display: none }} "
    "{dead} + * .w2vlab-spare {{ display: block !important }}</style>"
)


def show_widgets(parts: list[Any], still: dict[str, Any], note: str) -> None:
    """`parts` one above the other. Without a kernel, `still` shows, with `note` under it."""
    import ipywidgets

    # Written out, because Colab's ipywidgets 7 has no method that returns it.
    view = {"version_major": 2, "version_minor": 0, "model_id": ipywidgets.VBox(parts).model_id}
    picture = f"{still['text/html']}<p><em>{note}</em></p>"
    figures.show_output(still | {"text/html": picture, WIDGET_TYPE: view}, None)
    spare = _SPARE.format(picture=picture, dead=_DEAD)
    figures.show_output({"text/html": spare, "text/plain": ""}, None)
