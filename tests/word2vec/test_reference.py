"""Reference curves follow the term's corpus and recipes, and say what remaking them costs."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from fixed_term import copy_of_term, fixed_root
from support import ROOT, replace_in, run_python

from autograder.authoring.generation import generate
from autograder.authoring.layout import data_files
from autograder.course.loading import load_course
from autograder.course.sources import assignment
from w2vgrade.shared.settings import Training
from w2vgrade.word2vec import reference
from w2vlab import LabError, recipes
from w2vlab.files import packaged_text

BRIEF = "[recipe.short]\nsteps = 40\nreport_every = 20"
NARROW = "[recipe.long]\nembed_size = 16"


def term_with(tmp_path, tables="", lab=""):
    term = copy_of_term(tmp_path / "term")
    replace_in(term / "course.toml", "[publish]", f"{tables}\n[publish]")
    replace_in(term / "course.toml", "[lab]", f"[lab]\n{lab}")
    return load_course(term)


def bands_of(course):
    return reference.load_bands(course, assignment(course))


def refusal(course):
    with pytest.raises(LabError, match="stale") as error:
        bands_of(course)
    return str(error.value)


def test_the_published_curve_is_the_target_only_under_the_lectures_recipe(tmp_path):
    assert bands_of(load_course(fixed_root())).corpora["text8"].low[0] == 180.12
    message = refusal(term_with(tmp_path, NARROW))
    assert re.search(r"`make reference CORPUS=text8`: 5 runs, (about|under) .* here", message)
    assert "CORPUS=text8 SEEDS=1`, one run" in message
    assert 'corpus = "sample"' in message
    assert "`make reference`" not in message
    on_sample = term_with(tmp_path, NARROW, 'corpus = "sample"')
    assert list(bands_of(on_sample).corpora) == ["sample"]


def test_the_grading_band_is_not_offered_on_the_cheap(monkeypatch):
    monkeypatch.setattr(reference, "GRADING", replace(reference.GRADING, learning_rate=0.5))
    message = refusal(load_course(fixed_root()))
    assert "`make reference`: 29 runs" in message
    assert "SEEDS" not in message


def test_only_the_stale_band_is_made_and_the_old_one_is_kept(tmp_path):
    before, course = bands_of(load_course(fixed_root())), term_with(tmp_path, BRIEF)
    assert "`make reference`: 5 runs" in refusal(course)
    reference.regenerate(course, assignment(course), seeds=1)
    after = bands_of(course)
    assert after.grading == before.grading
    assert after.corpora["sample"].steps == [20, 40]
    replace_in(course.file, BRIEF, "")
    assert bands_of(load_course(course.root)) == before


def test_an_instructors_own_corpus_needs_a_reference_and_reaches_students(tmp_path):
    course = term_with(tmp_path, BRIEF, 'corpus = "my text.txt"')
    for needs_it in (data_files, bands_of):
        with pytest.raises(LabError, match=r"lab\.corpus"):
            needs_it(course)
    Training.of(course).corpus_file.write_text(
        packaged_text("sample.txt")[:60_000], encoding="utf-8"
    )
    reference.regenerate(course, assignment(course), seeds=1)
    assert 'make reference CORPUS="my text.txt"' in refusal(course)
    reference.regenerate(course, assignment(course), str(Training.of(course).corpus_file), seeds=1)
    files = generate(course)
    (shipped,) = data_files(course)
    assert f"corpus = {shipped}\n".encode() in files["w2vlab.ini"]
    assert shipped not in files
    assert b"On my text.txt, the curve should start near" in files["Lab10.ipynb"]
    Training.of(course).corpus_file.write_text(
        packaged_text("sample.txt")[:70_000], encoding="utf-8"
    )
    assert "my text.txt" in refusal(course)


def test_the_committed_curves_come_from_the_command(tmp_path):
    course = term_with(tmp_path)
    committed = bands_of(course)
    reference.regenerate(course, assignment(course), seeds=1)
    made = bands_of(course)
    for new, old in [
        (made.grading, committed.grading),
        (made.corpora["sample"], committed.corpora["sample"]),
    ]:
        wide = old.widened(0.1)
        assert new.runs < old.runs
        assert np.less_equal(wide.low, new.low).all()
        assert np.less_equal(new.high, wide.high).all()


def test_brackets_that_change_the_meaning_make_the_curves_stale(pack):
    solution = pack / "solutions/Lab10.ipynb"
    replace_in(solution, "(-num_sampled * noise_dist)", "((-num_sampled)  * noise_dist)")
    assert bands_of(load_course(pack))
    replace_in(
        solution,
        "(F.softplus(-real_z) + F.softplus(noise_z)",
        "F.softplus(-real_z) + (F.softplus(noise_z)",
    )
    with pytest.raises(LabError, match="stale"):
        bands_of(load_course(pack))


def test_the_curves_come_out_the_same_twice(pack, monkeypatch):
    monkeypatch.setattr(reference, "SAMPLERS", {})
    monkeypatch.setattr(Training, "recipe", lambda *_: replace(recipes.SMALL, steps=400))
    course, threads, made = load_course(pack), torch.get_num_threads(), []
    for count in (2, 1):
        torch.set_num_threads(count)
        (pack / "solutions/reference_curves.json").unlink()
        made.append(reference.regenerate(course, assignment(course), seeds=1).read_bytes())
    torch.set_num_threads(threads)
    assert made[0] == made[1]


def test_a_rerun_loads_nothing_slow():
    script = (
        "import sys; from autograder.course.loading import load_course;"
        "from autograder.course.markers import marker_of;"
        "from w2vgrade.shared.retraining import grading_corpus;"
        "marker_of(load_course()).fingerprint();"
        "print({'torch', 'matplotlib', 'sklearn'} & {*sys.modules}, grading_corpus.cache_info().misses)"
    )
    assert run_python(ROOT, "-c", script) == "set() 0\n"
