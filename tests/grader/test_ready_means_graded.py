"""Students edit, reorder, rename and rerun. Whenever hand-in says Ready, the grader agrees."""

import json
import re
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from io import StringIO

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from autograder.core.settings import Limits
from autograder.marking.marker import Marker
from w2vgrade.shared.in_process import run_here
from w2vgrade.word2vec.samplers import OFFSET, edit
from w2vlab import LabError, recipes
from w2vlab._support import handin_checks
from w2vlab.handin import hand_in
from w2vlab.selfcheck.bands import Band
from w2vlab.selfcheck.report import SHARES
from w2vlab.selfcheck.student import as_student

ID = "900000001"
BUFFER = {
    "self.k, self.p = num_sampled, noise_dist": "self.k = num_sampled\n"
    "        self.register_buffer('p', noise_dist)"
}
RIGHT = edit(BUFFER)
WRONG = edit({OFFSET: "0 * self.p"}, RIGHT)
ALSO_RIGHT = edit({"h = self": "hidden = h = self"}, RIGHT)
SUBCLASS = "class Word2Vec(Word2Vec):\n    def forward(self, c, t):\n        return 2 * super().forward(c, t)"
START = f"""import torch, torch.nn.functional as F, w2vlab
from torch import nn
student_id = "{ID}"
seed = w2vlab.set_student(student_id)
corpus = w2vlab.load_corpus("sample")
recipe = corpus.recipe
sizes = recipe.vocabulary_size, recipe.embed_size, recipe.num_sampled"""
SHORT = replace(recipes.SMALL, vocabulary_size=300, embed_size=16, steps=600)
BANDS = {"sample": Band([SHORT.steps], [], [])}  # as hand-in has them without a release: any level


def named(source, name):
    return source.replace("class Word2Vec(", f"class {name}(")


def steps(checked="Word2Vec", trained="Word2Vec", matrix="a"):
    return [
        f"w2vlab.check_model({checked})",
        f"w2vlab.seed_everything(seed)\nmodel = {trained}(*sizes, w2vlab.noise_distribution(corpus.counts))\n"
        "w2vlab.plot_curve(w2vlab.train(model, corpus, progress=False))",
        f"vectors = w2vlab.WordVectors(model.{matrix}, corpus)\nw2vlab.plot_tsne(vectors, 50)\n"
        "for word in ('the', 'of'):\n    w2vlab.show_neighbors(vectors, word)",
    ]


def run_all(sources):
    InteractiveShell.clear_instance()
    shell, cells = InteractiveShell.instance(), []
    for number, source in enumerate(sources, 1):
        with capture_output() as shown:
            error = shell.run_cell(source, store_history=True).error_in_exec
        outputs = [{"data": output.data} for output in shown.outputs]
        outputs += [{"ename": type(error).__name__}] if error else []
        cells.append(
            {"cell_type": "code", "source": source, "execution_count": number, "outputs": outputs}
        )
    InteractiveShell.clear_instance()
    return cells


@pytest.fixture(scope="module")
def both(marker, tmp_path_factory):
    """What hand-in prints of these cells, and the grader's result if it says Ready."""
    folder, report = tmp_path_factory.mktemp("hand-in"), marker.tasks[1]

    def verdicts(sources, afterwards=lambda cells: None):
        with pytest.MonkeyPatch.context() as patch, as_student(None):
            patch.setattr(recipes, "SMALL", SHORT)
            patch.setattr(handin_checks, "_rules", lambda: (BANDS, SHARES))
            patch.setattr(report, "corpora", BANDS)
            patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
            cells = run_all([START, *sources])
            afterwards(cells)
            (path := folder / "work.ipynb").write_text(json.dumps({"cells": cells}))
            with redirect_stdout(StringIO()) as printed, suppress(LabError):
                hand_in(ID, "Lab10", path)
            said = printed.getvalue()
            grader = Marker(marker.tasks[:2], run_here, Limits(), marker.handout)
            return said, "✓ Ready." in said and grader.mark(path.read_bytes(), ID)

    return verdicts


@pytest.mark.parametrize(
    ("sources", "told"),
    [
        (
            [WRONG, named(RIGHT, "Word2Vec2"), *steps("Word2Vec2", "Word2Vec2")],
            "passed on Word2Vec2",
        ),
        (
            [RIGHT, named(ALSO_RIGHT, "FastWord2Vec"), *steps(trained="FastWord2Vec")],
            "from FastWord2Vec",
        ),
        ([RIGHT, *steps(matrix="u")], "output matrix"),
    ],
)
def test_each_cross_names_its_cause(both, sources, told):
    said, result = both(sources)
    assert not result
    assert told in said


def test_a_student_who_trains_a_subclass_is_told_which_class_is_marked(both):
    fast = (
        "class Fast(Word2Vec):\n    def forward(self, c, t):\n        return super().forward(c, t)"
    )
    said, result = both([RIGHT, fast, *steps(trained="Fast")])
    assert "marks the class Word2Vec in cell [2]. It does not mark Fast" in said
    assert result.is_full


def test_a_class_of_another_name_is_told_to_take_ours(capsys):
    InteractiveShell.clear_instance()
    with as_student(None), pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])
        for source in (START, named(RIGHT, "SkipGram"), steps()[0]):
            InteractiveShell.instance().run_cell(source)
    InteractiveShell.clear_instance()
    assert "must be called Word2Vec" in capsys.readouterr().out


@settings(max_examples=12)
@example(classes=[("Word2Vec", RIGHT, 0)], checked=0, trained=0, renamed=False)
@example(
    classes=[("Word2Vec", WRONG, 0), ("Word2Vec", RIGHT, 0)], checked=0, trained=0, renamed=False
)
@example(
    classes=[("Word2Vec", RIGHT, 0), ("Word2Vec", SUBCLASS, 3)], checked=0, trained=0, renamed=False
)
@given(
    classes=st.lists(
        st.tuples(
            st.sampled_from(["Word2Vec", "Word2Vec", "Mine"]),
            st.sampled_from([RIGHT, ALSO_RIGHT, WRONG, SUBCLASS]),
            st.sampled_from([0, 0, 1, 3]),  # how many of the steps come before it
        ),
        min_size=1,
        max_size=3,
    ),
    checked=st.integers(0, 2),
    trained=st.integers(0, 2),
    renamed=st.booleans(),
)
def test_ready_means_graded_with_what_was_promised(both, classes, checked, trained, renamed):
    sources = steps(*(classes[choice % len(classes)][0] for choice in (checked, trained)))
    for name, source, place in sorted(classes, key=lambda one: one[2])[::-1]:
        sources.insert(place, named(source, name))

    def rename_without_running(cells):
        for cell in cells if renamed else ():
            cell["source"] = re.sub(r"\bMine\b", "Word2Vec", cell["source"])

    said, result = both(sources, rename_without_running)
    if result:
        assert result.is_full, said
        assert not any(mark.review for mark in result.marks.values()), said
    else:
        assert [source for _, source, place in classes if not place] != [RIGHT] or len(classes) > 1
