import io
import zipfile
from dataclasses import replace

import nbformat
import pytest
from support import ROOT, read_grades, replace_in

from autograder.authoring.layout import helper_files, released_files
from autograder.authoring.leaks import find_leaks
from autograder.authoring.release import generate, student_zip
from autograder.core.sources import grade_id, source_notebooks
from autograder.pipeline import grade
from autograder.release import release
from autograder.site import build_site
from autograder.tasks import load_course
from autograder.tasks.word2vec import reference, retraining
from w2vlab import LabError, recipes


def test_the_committed_release_is_current_and_repeatable(course):
    files = generate(course)
    assert files == released_files(course), "run `make release`"
    assert student_zip(files) == student_zip(generate(course))


def test_nothing_leaks(course):
    files = released_files(course) | helper_files()
    assert find_leaks(source_notebooks(course), files) == []
    assert not any(b"class Word2Vec(" in data for data in helper_files().values())
    assert not any(b"{{" + word in data for data in files.values() for word in (b"lab", b"points"))


def test_a_leak_is_found(course):
    sources, files = source_notebooks(course), released_files(course)
    answer = next(cell.source for cell in sources["Lab10"].cells if grade_id(cell) == "model")
    unmarked = "\n".join(line for line in answer.splitlines() if "###" not in line)
    assert (
        "notes.py has solution" in find_leaks(sources, files | {"notes.py": unmarked.encode()})[0]
    )
    assert find_leaks(sources, files | {"a.md": b"## Begin Solution"})


def test_sources_are_clean_and_share_one_set_up_cell():
    notebooks = [nbformat.read(path, 4) for path in (ROOT / "solutions").glob("*.ipynb")]
    assert len({notebook.cells[1].source for notebook in notebooks}) == 1
    for notebook in notebooks:
        assert "**Time:**" in notebook.cells[0].source and "## Summary" in notebook.cells[-1].source
        assert not any(cell.get("outputs") or not cell.id for cell in notebook.cells)


def test_a_new_term(pack, solved, tmp_path):
    for old, new in [
        ('"Lab10"', '"Lab11"'),
        ("2026-10-21", "2027-03-02"),
        ("model = 40", "model = 55"),
    ]:
        replace_in(pack / "course.toml", old, new)
    (pack / "notebooks/Lab10_123.ipynb").write_bytes((pack / "notebooks/Lab10.ipynb").read_bytes())
    course, content = load_course(pack), nbformat.writes(solved).encode()
    archive = zipfile.ZipFile(release(course, content))
    assert {p.name for p in (pack / "notebooks").glob("Lab*")} == {"Lab11.ipynb", "Lab10_123.ipynb"}
    assert not any(b"Lab10" in archive.read(name) for name in archive.namelist())
    for expected in (b"2027-03-02 (Tue) 23:59", b"**115**", b"Lab11_<student id>", b'"points": 55'):
        assert expected in archive.read("Lab11.ipynb")
    (tmp_path / "Lab11_123.ipynb").write_bytes(content)
    grade(tmp_path / "Lab11_123.ipynb", tmp_path / "out", course)
    assert read_grades(tmp_path / "out")["123"]["total"] == "115"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("### END SOLUTION", "", "nbgrader cannot generate"),
        ("HIDDEN TESTS", "HIDDEN_TEST", "would leak"),
        ("F.softplus(-real_z)", "F.softplus(real_z)", "stale.*make reference"),
        ("plot_tsne(learned)", "print(learned)", "loses marks for report"),
    ],
)
def test_a_failed_release_leaves_the_old_one_whole(pack, course, old, new, cause):
    replace_in(pack / "solutions/Lab10.ipynb", old, new)
    with pytest.raises(LabError, match=cause):
        release(load_course(pack))
    assert released_files(load_course(pack)) == released_files(course)


@pytest.mark.parametrize(
    ("module", "name", "command"),
    [
        (recipes, "SMALL", "make reference`"),
        (retraining, "GRADING", "make reference`"),
        (recipes, "LECTURE", "CORPUS=text8"),
    ],
)
def test_a_changed_hyperparameter_makes_the_curves_stale(
    course, monkeypatch, module, name, command
):
    monkeypatch.setattr(module, name, replace(getattr(module, name), learning_rate=0.5))
    with pytest.raises(LabError, match=command):
        reference.load_bands(course)


def test_the_committed_curves_come_from_the_command(pack, marker):
    reference.regenerate(load_course(pack), seeds=1)
    made = reference.load_bands(load_course(pack))
    for new, old in [
        (made["grading"], marker.bands["grading"]),
        (made["corpora"]["sample"], marker.bands["corpora"]["sample"]),
    ]:
        low, high = retraining.widened(old, 0.1)
        assert (low <= new["low"]).all() and (new["high"] <= high).all()


def test_the_site_has_outputs_but_no_answers(pack, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "autograder.authoring.site.prove", lambda *_: None
    )  # tested above, and slow
    for path in (pack / "solutions").glob("0[!2]*.ipynb"):
        path.unlink()
    index = build_site(load_course(pack), tmp_path / "site", "sample")
    assert 'href="02_pair_generation.html"' in index.read_text(encoding="utf-8")
    page = (tmp_path / "site/02_pair_generation.html").read_text(encoding="utf-8")
    assert page.count("Not answered yet") == 3 and 'alt="Word counts fall' in page
    assert "center_table" not in (tmp_path / "site/Lab10.html").read_text(encoding="utf-8")
    assert (
        "Lab10.ipynb"
        in zipfile.ZipFile(
            io.BytesIO((tmp_path / "site/Lab10-student.zip").read_bytes())
        ).namelist()
    )
