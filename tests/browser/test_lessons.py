import nbformat
import pytest
from browser.driver import command, expect, open_notebook, serving
from support import ROOT

pytestmark = pytest.mark.browser


def test_every_formula_renders_and_the_explorer_answers(page, tmp_path):
    (tmp_path / "lab").mkdir()
    source = (
        "from w2vlab import explorer, fast\n"
        'explorer.explore(fast.train_fast(fast.load_for_fast())[0], "france")'
    )
    notebook = nbformat.read(ROOT / "notebooks/Lab10.ipynb", 4)
    notebook.cells = [nbformat.v4.new_code_cell(source)]
    nbformat.write(notebook, tmp_path / "lab/explorer.ipynb")
    with serving(tmp_path, "lab") as address:
        for lesson in sorted((ROOT / "notebooks").glob("0*.ipynb")):
            open_notebook(page, address, lesson.name)
            expect(page.locator("h2:visible", has_text="Summary")).to_be_attached()
            expect(page.locator(".jp-RenderedMarkdown:visible", has_text="$")).to_have_count(0)
            expect(page.locator("mjx-merror")).to_have_count(0)

        open_notebook(page, address, "explorer.ipynb")
        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        command(page, "notebook:run-all-cells")
        expect(page.locator(".widget-output .gtitle")).to_contain_text("france →")
        for query, shown in [("frannce", "Close spellings"), ("king - man + woman", "woman →")]:
            page.get_by_label("Query").fill(query)
            page.get_by_label("Query").press("Enter")
            expect(page.locator(".widget-output")).to_contain_text(shown)
        page.locator(".widget-output .scatterlayer .point").first.hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text("cosine")
