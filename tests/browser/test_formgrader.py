from pathlib import Path

import pytest
from browser.driver import expect, serving
from support import notebook_of, read_grades

from autograder.cli import main
from autograder.tasks.word2vec.synthetic import PLAIN

pytestmark = pytest.mark.browser


def test_a_ta_overrides_a_mark_in_the_formgrader(page, tmp_path):
    (tmp_path / "Lab10_007.ipynb").write_bytes(notebook_of(PLAIN))
    regrade = ["grade", f"{tmp_path}/Lab10_007.ipynb", "--out", f"{tmp_path}/grading"]
    assert main(regrade) == 0
    with serving(tmp_path, "formgrader") as address:
        page.goto(f"{address}/?token=test")
        page.get_by_text("Submission #1").click()
        expect(page.get_by_text("REVIEW: judge curve")).to_be_visible()
        page.wait_for_load_state("networkidle")
        for box, text in [("input#report_test", "12.5"), ("#model-comment", "Nice <b>plots</b>")]:
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(box).fill(text)
                page.locator(box).blur()

    after_closing = read_grades(tmp_path / "grading")["007"]
    assert (after_closing["status"], after_closing["total"]) == ("graded", "92.5")
    assert main(regrade) == 0
    assert read_grades(tmp_path / "grading")["007"] == after_closing
    page.goto(Path(tmp_path, "grading/feedback/007.html").as_uri())
    expect(page.get_by_text("Nice <b>plots</b>")).to_be_visible()
