"""The site in Chromium, on a phone's width. Every real page is there, and one that was run."""

import nbformat
import pytest
from fixed_term import CHECKOUT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring.execution import execute
from autograder.authoring.generation import generate
from autograder.authoring.site import write_site
from autograder.course.loading import load_course

pytestmark = pytest.mark.browser
PHONE = {"width": 390, "height": 800}
OUTPUTS = """\
import numpy as np
import w2vlab
import w2vlab.extras

corpus = w2vlab.load_corpus("sample", 300)
print(*(f"{number:14.6f}" for number in range(12)))
w2vlab.pictures.noise_power(corpus, power=0.75)
matrix = np.random.default_rng(0).normal(size=(300, 8))
w2vlab.extras.explore(w2vlab.WordVectors(matrix, corpus), "one")
"""
CUT_OFF = """boxes => boxes.filter(box => {
    const hidden = box.scrollWidth - box.clientWidth;
    box.scrollLeft = hidden;
    return box.getBoundingClientRect().right > innerWidth || box.scrollLeft < hidden - 1;
}).length"""
TOO_WIDE = "all => all.filter(e => e.scrollWidth > e.clientWidth + 2).map(e => e.textContent)"
BRIGHTNESS = "e => +getComputedStyle(e).backgroundColor.match(/\\d+/)[0]"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    course, folder = load_course(CHECKOUT), tmp_path_factory.mktemp("site")
    notebooks = {
        name.removesuffix(".ipynb"): nbformat.reads(content.decode(), 4)
        for name, content in generate(course).items()
        if name.endswith(".ipynb")
    }
    cells = [new_markdown_cell("# Outputs\n\n$$\\frac{a}{b}$$"), new_code_cell(OUTPUTS)]
    notebooks["outputs"] = execute(new_notebook(cells=cells), tmp_path_factory.mktemp("run"))
    write_site(course, notebooks, b"", folder)
    return [(folder / f"{name}.html").as_uri() for name in notebooks]


def test_next_leads_through_pages_that_fit_a_phone_and_fetch_nothing(page, site):
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))  # a blocked fetch is one
    page.set_viewport_size(PHONE)
    page.goto(site[0])
    assert page.locator("[rel=prev]").count() == 0
    for address in site:
        page.wait_for_url(address)
        page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address
        assert page.locator("pre, .wide").evaluate_all(CUT_OFF) == 0, address
        assert page.locator(".math code").count() == 0, address  # LaTeX that was left as typed
        assert not {"\\", "&"} & set("".join(page.locator("math").all_text_contents())), address
        if address != site[-1]:
            page.locator("[rel=next]").last.click()
    assert page.locator("[rel=next]").count() == 0
    page.locator("[rel=prev]").first.click()
    page.wait_for_url(site[-2])
    assert {url for url in asked if not url.startswith("data:")} == set(site)
    assert not complaints


def test_formulas_tables_and_pictures_in_a_dark_theme(page, site):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.goto(site[-1])
    top, bottom = (part.bounding_box() for part in page.locator("mfrac mi").all())
    assert top["y"] + top["height"] <= bottom["y"]
    printed = page.locator(".output pre").first
    assert printed.evaluate("e => e.scrollWidth > 2 * e.clientWidth && e.clientHeight < 60")
    slider, explorer = page.locator(".output img").all()
    for picture in (slider, explorer):
        assert picture.evaluate("e => e.naturalWidth > 300 && e.alt.length > 20")
        assert picture.evaluate(BRIGHTNESS) == 255
    assert page.locator("body").evaluate(BRIGHTNESS) < 40
    assert page.locator(".output li").count() >= 10
    explorer.scroll_into_view_if_needed()


def test_no_formula_of_a_lesson_needs_scrolling_on_a_phone(page, site):
    page.set_viewport_size(PHONE)
    lessons, seen = [address for address in site if address.rpartition("/")[2][0].isdigit()], 0
    for address in lessons:
        page.goto(address)
        boxes = page.locator(".wide:has(> math), .math.inline")
        seen += boxes.count()
        assert boxes.evaluate_all(TOO_WIDE) == [], address
    assert seen > 100


def test_a_tap_enlarges_a_picture_without_widening_the_page(page, site):
    page.set_viewport_size(PHONE)
    page.goto(site[-1])
    for picture in page.locator(".output img").all():
        assert picture.bounding_box()["width"] < PHONE["width"]
        picture.click()
        assert picture.bounding_box()["width"] == int(picture.get_attribute("width")) > 500
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.get_by_label("Enlarge the picture").count() == 2
    assert page.locator("pre, .wide").evaluate_all(CUT_OFF) == 0
