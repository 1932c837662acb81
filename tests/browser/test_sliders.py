import nbformat
import pytest
from browser.driver import command, expect, open_notebook, save, serving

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
        expect(page.get_by_role("img", name="A window of 2")).to_be_visible()
        page.get_by_role("slider").press("ArrowRight")
        expect(page.get_by_alt_text("A window of 3")).to_be_visible()
        expect(page.get_by_role("img", name="A window of")).to_have_count(1)


def test_a_notebook_that_is_opened_with_a_new_kernel_shows_still_pictures(page, tmp_path):
    sources = [
        'import w2vlab\nw2vlab.pictures.sliding_window("my old cat sleeps here".split())',
        'import numpy as np\ncorpus = w2vlab.load_corpus("sample", 300)\n'
        "matrix = np.random.default_rng(0).normal(size=(300, 8))\n"
        'w2vlab.extras.explore(w2vlab.WordVectors(matrix, corpus), "one")',
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    (tmp_path / "lab").mkdir()
    nbformat.write(notebook, tmp_path / "lab/saved.ipynb")
    pictures, notes = page.locator(".jp-OutputArea img:visible"), page.locator("em:visible")
    with serving(tmp_path, "lab") as address:
        open_notebook(page, address, "saved.ipynb")
        command(page, "notebook:run-all-cells")
        expect(page.get_by_label("Query")).to_be_visible()
        expect(pictures).to_have_count(2)
        expect(notes).to_have_count(0)
        save(page)
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        open_notebook(page, address, "saved.ipynb")
        errors = page.get_by_text("Error displaying widget")
        expect(errors).to_have_count(2)
        expect(errors.locator("visible=true")).to_have_count(0)
        expect(pictures).to_have_count(2)
        expect(notes).to_contain_text(["Run this cell"] * 2)
