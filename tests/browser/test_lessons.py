import nbformat
import pytest
from browser.driver import command, expect, open_notebook, serving
from support import ROOT

from autograder.authoring.execution import execute
from autograder.authoring.pages import page as as_html

pytestmark = pytest.mark.browser

EXPLORER = """import w2vlab
vectors, _ = w2vlab.extras.train_fast(w2vlab.extras.load_for_fast(), progress=False)
w2vlab.extras.explore(vectors, "france")"""


@pytest.fixture
def explorer():
    cells = [nbformat.v4.new_markdown_cell("# Explorer"), nbformat.v4.new_code_cell(EXPLORER)]
    kernel = {"name": "python3", "display_name": "Python 3"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def assert_list_under_map(area):
    picture, items = area.get_by_alt_text("A map of the words"), area.locator("ol li")
    expect(items).to_have_count(20)
    cosines = [float(item.split()[-1]) for item in items.all_inner_texts()]
    assert cosines == sorted(cosines, reverse=True)
    place = picture.bounding_box()
    assert place["height"] > 150
    assert items.first.bounding_box()["y"] > place["y"] + place["height"]


def test_every_formula_renders(page, tmp_path):
    with serving(tmp_path, "lab") as address:
        for lesson in sorted((ROOT / "notebooks").glob("0*.ipynb")):
            open_notebook(page, address, lesson.name)
            expect(page.locator("h2:visible", has_text="Summary")).to_be_attached()
            expect(page.locator(".jp-RenderedMarkdown:visible", has_text="$")).to_have_count(0)
            expect(page.locator("mjx-merror")).to_have_count(0)


def test_the_explorer_answers(page, tmp_path, explorer):
    (tmp_path / "lab").mkdir()
    nbformat.write(explorer, tmp_path / "lab/explorer.ipynb")
    with serving(tmp_path, "lab") as address:
        open_notebook(page, address, "explorer.ipynb")
        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        command(page, "notebook:run-all-cells")
        area = page.locator(".widget-html").last
        expect(area).to_contain_text("Nearest to france")
        for query, shown in [
            ("frannce", "Close spellings"),
            ("don't", "don't is read as don"),
            ("king – man + woman", "Nearest to king - man + woman"),
        ]:
            page.get_by_label("Query").fill(query)
            page.get_by_label("Query").press("Enter")
            expect(area).to_contain_text(shown)
        assert_list_under_map(area)
        expect(page.get_by_role("img", name="A map of the words")).to_have_count(1)


def test_the_explorer_is_a_still_picture_on_a_phone(page, tmp_path, explorer):
    (tmp_path / "explorer.html").write_text(as_html(execute(explorer, tmp_path)), encoding="utf-8")
    page.set_viewport_size({"width": 390, "height": 900})
    page.goto((tmp_path / "explorer.html").as_uri())
    assert_list_under_map(page)
    boxes = [part.bounding_box() for part in page.locator("img, ol li").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 390
