from dataclasses import replace

import pytest
import torch
from support import ROOT, replace_in, run_python

from autograder.core.course import Course
from autograder.tasks import load_course
from autograder.tasks.word2vec import reference
from w2vlab import LabError, recipes


def test_brackets_that_change_the_meaning_make_the_curves_stale(pack):
    solution = pack / "solutions/Lab10.ipynb"
    replace_in(solution, "(-num_sampled * noise_dist)", "((-num_sampled)  * noise_dist)")
    assert reference.load_bands(load_course(pack))
    replace_in(
        solution,
        "(F.softplus(-real_z) + F.softplus(noise_z)",
        "F.softplus(-real_z) + (F.softplus(noise_z)",
    )
    with pytest.raises(LabError, match="stale"):
        reference.load_bands(load_course(pack))


def test_the_curves_come_out_the_same_twice(pack, monkeypatch):
    monkeypatch.setattr(reference, "OTHER_SAMPLERS", [])
    monkeypatch.setattr(Course, "recipe", lambda *_: replace(recipes.SMALL, steps=400))
    course, threads, made = load_course(pack), torch.get_num_threads(), []
    for count in (2, 1):
        torch.set_num_threads(count)
        (pack / "solutions/reference_curves.json").unlink()
        made.append(reference.regenerate(course, seeds=1).read_bytes())
    torch.set_num_threads(threads)
    assert made[0] == made[1]


def test_a_rerun_loads_nothing_slow():
    script = (
        "import sys; from autograder.tasks import load_course; from autograder.marking import Marker;"
        "from autograder.tasks.word2vec.retraining import grading_corpus;"
        "Marker(load_course()).fingerprint();"
        "print({'torch', 'matplotlib', 'sklearn'} & {*sys.modules}, grading_corpus.cache_info().misses)"
    )
    assert run_python(ROOT, "-c", script) == "set() 0\n"
