"""The kit's slides, offline and at 1280 by 720. Lessons 1, 4 and 5 train for too long for a test."""

import re
import shutil

import pytest
from browser.driver import expect
from support import ROOT, replace_in

from autograder.cli import main

pytestmark = pytest.mark.browser
LESSONS = ["02_pair_generation", "03_nce_derivation"]
FITS = """() => {
  const room = Reveal.getCurrentSlide().querySelector(".room"), inner = room.firstElementChild;
  const fits = inner.scrollWidth <= room.clientWidth && inner.offsetHeight <= room.clientHeight;
  return fits && parseFloat(getComputedStyle(room).fontSize) >= 24;
}"""


def test_the_slides_fit_follow_the_keys_and_print(page, pack, tmp_path):
    for name in LESSONS:
        shutil.copy(ROOT / f"solutions/{name}.ipynb", pack / "solutions")
    replace_in(pack / "course.toml", "lessons = []", f"lessons = {[f'{n}.ipynb' for n in LESSONS]}")
    assert main(["kit", f"--out={tmp_path / 'kit'}", f"--course={pack}"]) == 0
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.set_viewport_size({"width": 1280, "height": 720})
    for name in LESSONS:
        page.goto(address := (tmp_path / f"kit/slides/{name}.html").as_uri())
        count = page.locator("section").count()
        for number in range(1, count + 1):
            expect(page.locator(".slide-number-a")).to_have_text(str(number))
            assert page.evaluate(FITS), number
            assert page.evaluate("Reveal.getSlideNotes()").strip()
            page.keyboard.press("ArrowRight")
        page.goto(f"{address}?print-pdf")
        expect(page.locator(".pdf-page")).to_have_count(count)
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == count
    assert all(url.startswith(("file:", "data:")) for url in fetched)

    page.goto((tmp_path / "kit/plans.html").as_uri())
    page.locator("tr", has_text="Make pairs").get_by_role("link").click()
    expect(page.locator("section.present")).to_contain_text("With a window of 3")
