"""What the site holds. tests/browser/test_site.py looks at it."""

import zipfile

import pytest
from grader.authoring.tiny_lessons import perfect_marker, write_lesson
from nbformat.v4 import new_code_cell, new_notebook, new_output

from autograder.authoring import pages
from autograder.authoring.site import build_site
from autograder.course.loading import load_course
from autograder.files import OurFiles
from w2vlab import LabError

EXERCISE = "def one():\n    ### BEGIN SOLUTION\n    return 12345\n    ### END SOLUTION"


def test_the_site_has_outputs_but_no_answers_and_no_strays(term, tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.authoring.site.prove", lambda *_: None)  # it has its own tests
    write_lesson(term, "01", "# Set-up:", EXERCISE, "print('<b>', 6 * 7)", "md:[Go](Lab10.ipynb)")
    write_lesson(term, "Untitled", "secret = 1", declared=False)
    site = tmp_path / "site"
    for name in ("Lab09.html", "Lab09-student.zip"):
        OurFiles(site).write(name, "older")
    (site / "mine.html").write_text("not ours")
    index = build_site(load_course(term), site, perfect_marker, W2VLAB_CORPUS="sample")
    assert {path.name for path in site.glob("[!.]*")} == {
        *("index.html", "01.html", "Lab10.html", "Lab10-student.zip", "mine.html")
    }
    assert 'href="01.html"' in index.read_text(encoding="utf-8")
    page = (site / "01.html").read_text(encoding="utf-8")
    assert "&lt;b&gt; 42" in page
    assert "12345" not in page
    assert '"Lab10.html">Go' in page
    assert "center_table" not in (site / "Lab10.html").read_text(encoding="utf-8")
    assert "Untitled.ipynb" not in zipfile.ZipFile(site / "Lab10-student.zip").namelist()


def test_a_page_that_is_not_ours_is_not_replaced(term, tmp_path):
    (tmp_path / "index.html").write_text("my course")
    with pytest.raises(LabError, match="index.html"):
        build_site(load_course(term), tmp_path, perfect_marker)
    assert (tmp_path / "index.html").read_text() == "my course"


def test_a_progress_bar_shows_once_and_a_script_not_at_all():
    outputs = [
        new_output("stream", text="\r 10%|#\r\x1b[32m100%|##\n"),
        new_output("display_data", {"text/html": "<script src='plot.js'></script>"}),
    ]
    page = pages.page(new_notebook(cells=[new_code_cell("draw()", outputs=outputs)]))
    assert ">100%|##</pre>" in page
    assert "10%|" not in page
    assert "<script" not in page
    assert "Run the notebook" in page
