"""Reference curves follow the term's corpus and recipes, and say what remaking them costs."""

import re
from dataclasses import replace

import pytest
from fixed_term import copy_of_term, fixed_root
from support import replace_in

from autograder.authoring.layout import corpus_files
from autograder.authoring.release import generate
from autograder.tasks import load_course
from autograder.tasks.word2vec import reference, retraining
from w2vlab import LabError
from w2vlab._support.files import packaged_text

BRIEF = "[recipe.short]\nsteps = 40\nreport_every = 20"
NARROW = "[recipe.long]\nembed_size = 16"


def term_with(tmp_path, tables="", lab=""):
    term = copy_of_term(tmp_path / "term")
    replace_in(term / "course.toml", "[publish]", f"{tables}\n[publish]")
    replace_in(term / "course.toml", "[lab]", f"[lab]\n{lab}")
    return load_course(term)


def refusal(course):
    with pytest.raises(LabError, match="stale") as error:
        reference.load_bands(course)
    return str(error.value)


def test_the_published_curve_is_the_target_only_under_the_lectures_recipe(tmp_path):
    assert reference.load_bands(load_course(fixed_root()))["corpora"]["text8"]["low"][0] == 180.12
    message = refusal(term_with(tmp_path, NARROW))
    assert re.search(r"`make reference CORPUS=text8`: 5 runs, (about|under) .* here", message)
    assert "CORPUS=text8 SEEDS=1`, one run" in message and 'corpus = "sample"' in message
    assert "`make reference`" not in message
    on_sample = term_with(tmp_path, NARROW, 'corpus = "sample"')
    assert list(reference.load_bands(on_sample)["corpora"]) == ["sample"]


def test_the_grading_band_is_not_offered_on_the_cheap(monkeypatch):
    monkeypatch.setattr(retraining, "GRADING", replace(retraining.GRADING, learning_rate=0.5))
    message = refusal(load_course(fixed_root()))
    assert "`make reference`: 29 runs" in message and "SEEDS" not in message


def test_only_the_stale_band_is_made_and_the_old_one_is_kept(tmp_path):
    before, course = reference.load_bands(load_course(fixed_root())), term_with(tmp_path, BRIEF)
    assert "`make reference`: 5 runs" in refusal(course)
    reference.regenerate(course, seeds=1)
    after = reference.load_bands(course)
    assert after["grading"] == before["grading"] and after["corpora"]["sample"]["steps"] == [20, 40]
    replace_in(course.file, BRIEF, "")
    assert reference.load_bands(load_course(course.root)) == before


def test_an_instructors_own_corpus_needs_a_reference_and_reaches_students(tmp_path):
    course = term_with(tmp_path, BRIEF, 'corpus = "my text.txt"')
    for needs_it in (corpus_files, reference.load_bands):
        with pytest.raises(LabError, match=r"lab\.corpus"):
            needs_it(course)
    course.corpus_file.write_text(packaged_text("sample.txt")[:60_000], encoding="utf-8")
    reference.regenerate(course, seeds=1)
    assert 'make reference CORPUS="my text.txt"' in refusal(course)
    reference.regenerate(course, str(course.corpus_file), seeds=1)
    files = generate(course)
    (shipped,) = corpus_files(course)
    assert f"corpus = {shipped}\n".encode() in files["w2vlab.ini"] and shipped not in files
    assert b"On my text.txt, the curve should start near" in files["Lab10.ipynb"]
    course.corpus_file.write_text(packaged_text("sample.txt")[:70_000], encoding="utf-8")
    assert "my text.txt" in refusal(course)


def test_the_committed_curves_come_from_the_command(tmp_path):
    course = term_with(tmp_path)
    committed = reference.load_bands(course)
    reference.regenerate(course, seeds=1)
    made = reference.load_bands(course)
    for new, old in [
        (made["grading"], committed["grading"]),
        (made["corpora"]["sample"], committed["corpora"]["sample"]),
    ]:
        low, high = retraining.widened(old, 0.1)
        assert new["runs"] < old["runs"]
        assert (low <= new["low"]).all() and (new["high"] <= high).all()
