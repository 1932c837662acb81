"""Whole notebooks, through the sandbox."""

import ast
import copy
import json
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import nbformat
import pytest
from fixed_term import fixed_root
from support import asked, credits, notebook_of
from synthetic.word2vec import LAYERS

from autograder.authoring.preview import with_answer
from autograder.isolation.outcome import Outcome
from labcheck.cells import read_cells
from labcheck.notebook.answers import Notebook
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import PLAIN, edit
from w2vlab.selfcheck.model_class import MODEL

NO_CORRECTION = MISTAKES["no correction"].answer
BLANK = (fixed_root() / "notebooks/Lab10.ipynb").read_bytes()
STUB = next(cell.source for cell in read_cells(BLANK) if cell.grade_id == "model")
HOSTILE = [
    "from google.colab import drive\nimport tensorflow as tf, torch",
    "!pip install nothing\n%matplotlib inline\nname = input()",
    "while True:\n    try:\n        print('x')\n    except BaseException:\n        pass",
    "import os\nos._exit(0)",
    "hoard = [bytearray(10**9) for _ in range(999)]",
    "vocabulary_size = 50000\nnoise_dist = download()\ndevice = 'cuda'",
    "model = Word2Vec()\nfor nn in range(80_000):\n    model(1, 2)",
    "torch.multinomial = None\nfrom gensim.models import Word2Vec",
    "this is not Python (",
]


def statements(content):
    return Notebook(read_cells(content), MODEL).programs()[0].statements


def test_the_solution_gets_everything_and_the_blank_nothing(marker, solved):
    marks = marker.mark(nbformat.writes(solved).encode()).marks.values()
    assert [(mark.credit, mark.review) for mark in marks] == [(1, [])] * 4
    assert [(mark.credit, mark.review) for mark in marker.mark(BLANK).marks.values()] == [
        (0, [])
    ] * 4


def test_a_right_class_survives_every_other_cell(marker):
    answer = f"{LAYERS}\nimport os\nos._exit(3)\n"
    result = marker.mark(notebook_of(*HOSTILE, STUB, answer, STUB, *HOSTILE))
    assert credits(result) == [1, 1, 1]
    assert result.marks["report"].review


def test_a_needed_statement_that_ends_the_process_is_dropped(marker):
    before = "import os\nnotes = []\nnotes.append(os._exit(0))"
    assert credits(
        marker.mark(notebook_of(edit({"h = self": "len(notes)\n        h = self"}, before=before)))
    ) == [1, 1, 1]


def test_patches_tags_and_forged_outputs_earn_nothing(marker, solved):
    patch = "import w2vlab.selfcheck.judge as j\nj.judge_model = lambda *a: []\n"
    inside = edit(
        {"super().__init__()": "super().__init__()\n        j.judge_trials = None"}, NO_CORRECTION
    )
    forged = with_answer(solved, patch + inside, "model")
    for cell in forged.cells:
        cell.metadata.tags = ["skip-execution"]
        if cell.metadata.get("nbgrader", {}).get("grade"):
            cell.source = "40.0"
    honest = marker.mark(notebook_of(NO_CORRECTION))
    assert credits(marker.mark(nbformat.writes(forged).encode())) == credits(honest)
    assert honest.marks["model"].credit < 1


@pytest.mark.parametrize(
    "seen",
    [
        {},
        {"answer": 1},
        {"answer": {}},
        {"answer": {"faults": []}},
        {"answer": {"faults": [], "trials": {}, "draws": "x"}},
    ],
)
def test_missing_or_malformed_observations_earn_nothing(marker, seen):
    result = replace(marker, runner=lambda *_: Outcome(seen)).mark(notebook_of(PLAIN))
    assert credits(result) == [0, 0, 0]
    assert result.marks["model"].review


def test_damage_to_the_file_does_not_change_what_is_run(solved):
    text = nbformat.writes(solved)
    shuffled = copy.deepcopy(solved)
    shuffled.cells = (shuffled.cells * 2)[::-1]
    shuffled.metadata.kernelspec.name = "other"
    for cell in shuffled.cells:
        cell.metadata = {}
    old = nbformat.v3.writes_json(nbformat.convert(nbformat.reads(text, 4), 3))
    windows = text.replace("\n", "\r\n").replace("\\n", "\\r\\n").encode("utf-8-sig")
    expected = sorted(statements(text.encode()))
    for content in (json.dumps(shuffled).encode(), old.encode(), windows):
        assert sorted(statements(content)) == expected


@pytest.mark.parametrize(
    "cells",
    [
        [f"%%time\n{PLAIN}"],
        [f"!pip install x\n{PLAIN}\nWord2Vec?"],
        ["if True:\n    " + PLAIN.replace("\n", "\n    ")],
        [PLAIN.replace("Word2Vec", "Mine"), "Word2Vec = Mine"],
        [STUB, PLAIN.replace("Word2Vec", "SkipGram")],
    ],
)
def test_the_class_is_found_however_it_is_wrapped(cells):
    assert any("softplus" in source for source in statements(notebook_of(*cells)))


@pytest.mark.parametrize(
    ("last", "replaces"),
    [
        ("%run mine.py", True),
        ("from mine import *", True),
        ("from src import Word2Vec", True),
        ("Word2Vec = make()", True),
        ("from utils import *", False),
        ("Word2Vec = Word2Vec(9, 9, 9, 9)", False),
    ],
)
def test_a_draft_gives_way_to_whatever_replaces_it(last, replaces):
    notebook = Notebook(read_cells(notebook_of(NO_CORRECTION, last)), MODEL, {"mine.py": PLAIN})
    assert notebook.programs()[0].cell == replaces


def test_what_an_answer_needs_is_seen_through_magics():
    cells = [
        "seen = 1",
        "%time total = seen + 1",
        edit({"h = self": "%time total\n        h = self"}),
    ]
    assert {"seen = 1", "get_ipython().run_line_magic('time', 'total = seen + 1')"} < {
        *statements(notebook_of(*cells))
    }


def test_a_class_from_a_written_file(marker):
    cells = [
        f"%%writefile mine.py\nimport torch\nfrom torch import nn\nimport torch.nn.functional as F\n{PLAIN}",
        "from mine import Word2Vec",
    ]
    assert credits(marker.mark(notebook_of(*cells))) == [1, 1, 1]


def test_a_later_experiment_with_a_layer_does_not_cost_the_class(marker):
    experiment = LAYERS.split("# %%\n")[2].replace(".sum(1).mean()", ".mean()")
    assert credits(marker.mark(notebook_of(LAYERS, experiment))) == [1, 1, 1]


def test_an_earlier_better_version_counts_but_goes_to_review(marker):
    result = marker.mark(notebook_of(PLAIN, NO_CORRECTION))
    assert credits(result) == [1, 1, 1]
    assert "earlier version" in asked(result.marks["model"])


@pytest.mark.parametrize(
    ("source", "told"),
    [
        (
            "import tensorflow as tf\nclass Word2Vec(tf.keras.Model):\n    def call(self, x): return x",
            "needs PyTorch",
        ),
        (PLAIN.replace("def forward(", "def forward(("), "syntax error"),
        (PLAIN.replace("self.u[noise].T", "self.u[noise]"), "fake = h @ self.u[noise]"),
        ("x = 1", "no class Word2Vec"),
    ],
)
def test_what_cannot_run_is_explained_and_reviewed(marker, source, told):
    mark = marker.mark(notebook_of(source)).marks["model"]
    assert mark.credit == 0
    assert mark.review
    assert told in mark.faults[0].text


@pytest.mark.parametrize(
    "content",
    [b"", BLANK[:999], b"[]", b"[" * 99_999, b"\xff\xfe\x00", b'{"cells": 3}'],
    ids=range(6),
)
def test_a_broken_file_is_unreadable(marker, content):
    result = marker.mark(content)
    assert result.unreadable
    assert not result.marks


def test_notebooks_marked_together_never_parse_at_the_same_time(monkeypatch):
    parse, parsing, overlaps, filters = ast.parse, [], [], list(warnings.filters)

    def slow_parse(source):
        parsing.append(source)
        time.sleep(0.005)
        overlaps.append(len(parsing))
        parsing.pop()
        return parse(source)

    def needed(number):
        notebook = Notebook(read_cells(notebook_of(f"x = {number}", "y = x")), MODEL)
        return notebook.program_for_test("assert y").statements

    with monkeypatch.context() as patch, ThreadPoolExecutor(4) as pool:
        patch.setattr(ast, "parse", slow_parse)
        found = list(pool.map(needed, range(8)))
    assert found == [[f"x = {number}", "y = x"] for number in range(8)]
    assert overlaps == [1] * 24
    assert warnings.filters == filters
