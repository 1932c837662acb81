import nbformat
import pytest
from browser.driver import command, expect, open_notebook, serving

pytestmark = pytest.mark.browser


def test_moving_a_slider_draws_its_picture_again(page, tmp_path):
    source = 'import w2vlab\nw2vlab.pictures.sliding_window("my old cat sleeps here".split())'
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    (tmp_path / "lab").mkdir()
    nbformat.write(notebook, tmp_path / "lab/slider.ipynb")
    with serving(tmp_path, "lab") as address:
        open_notebook(page, address, "slider.ipynb")
        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        command(page, "notebook:run-all-cells")
        expect(page.get_by_alt_text("A window of 2")).to_be_visible()
        page.get_by_role("slider").press("ArrowRight")
        expect(page.get_by_alt_text("A window of 3")).to_be_visible()
        expect(page.get_by_alt_text("A window of")).to_have_count(1)
