"""What ran in the student's Jupyter runs here, and a mark that is in doubt says why."""

import ast
import json
from dataclasses import replace

import pytest
from fixed_term import fixed_root
from support import asked, credits, notebook_of
from synthetic.word2vec import LAYERS, RIGHT

from autograder.core.reasons import Concern
from autograder.core.settings import Limits
from autograder.course.markers import marker_of
from autograder.isolation.outcome import Outcome
from labcheck.cells import RESULT_TYPE, read_cells
from labcheck.notebook.answers import MAX_CELL_CHARACTERS
from w2vgrade.word2vec.class_digest import class_digest
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import PLAIN, edit
from w2vlab.selfcheck import PASSED
from w2vlab.selfcheck.digests import digest

IMPORTS = "import torch\nfrom torch import nn\nimport torch.nn.functional as F\n"
BLANK = (fixed_root() / "notebooks/Lab10.ipynb").read_bytes()
STUB = next(cell.source for cell in read_cells(BLANK) if cell.grade_id == "model")
BROKEN = edit({"self.u[noise].T": "self.u[noise]"})
PORT = {"(nn.Module):": '(nn.Module):\n    """A port of the TensorFlow version: tf.nn.nce_loss."""'}


def in_init(*lines, before=""):
    start = "super().__init__()"
    return edit({start: "\n        ".join([start, *lines]), **PORT}, before=before)


def is_settled_in_full(result):
    return credits(result) == [1, 1, 1] and not result.marks["model"].review


def test_ipython_and_gpu_requests_work_inside_a_class(marker):
    answer = in_init(
        "display(noise_dist[:5])",
        "%time total = noise_dist.sum()",
        "!pip install nothing",
        "noise_dist = noise_dist.cuda().to('cuda:0').to(device=torch.device('mps')).to(0)",
        "torch.rand(2, device='cuda', generator=torch.Generator(device='cuda').manual_seed(1))",
        "nn.Linear(1, 1, device='cuda').cuda().to('cuda')(torch.cuda.FloatTensor([1]))",
        "torch.cuda.synchronize()",
        "w2vlab.draw_noise(noise_dist.pin_memory(), 2)",
    )
    assert is_settled_in_full(marker.mark(notebook_of(answer)))


@pytest.mark.parametrize("cell", ["from mine import Word2Vec", "%run src/mine.py"])
def test_a_class_in_a_file_beside_the_notebook(marker, cell):
    modules = {"src/mine.py": IMPORTS + PLAIN, "w2vlab/noise.py": "1 / 0"}
    assert is_settled_in_full(marker.mark(notebook_of(STUB, cell), "", modules))


@pytest.mark.parametrize(
    "cells",
    [
        ["def set_up():\n    global SCALE\n    SCALE = 1\nset_up()", in_init("SCALE")],
        [
            "sign = [-1]\ndef mend(a):\n    a[0] = 1\nmend(sign)",
            edit({"- offset[noise]": "- sign[0] * offset[noise]"}),
            "model = Word2Vec(1, 2, 3, 4)\n__import__('os')._exit(0)",
        ],
        [LAYERS, "model = Word2Vec()", LAYERS.split("# %%\n")[2].replace(".sum(1).mean", ".mean")],
    ],
    ids=["cannot run", "would lose marks", "a later experiment"],
)
def test_the_shortcut_never_decides_a_bad_mark(marker, cells):
    assert is_settled_in_full(marker.mark(notebook_of(*cells)))


@pytest.mark.parametrize(
    ("cells", "module"),
    [
        ([in_init("rearrange", before="from einops_absent import rearrange")], "einops_absent"),
        ([in_init("import einops_absent")], "einops_absent"),
        ([STUB, "from mine import Word2Vec"], "mine"),
    ],
    ids=range(3),
)
def test_a_missing_module_is_named(marker, cells, module):
    mark = marker.mark(notebook_of(*cells)).marks["model"]
    assert f"module {module}" in asked(mark)
    assert f"module {module}" in mark.faults[0].text


@pytest.mark.parametrize(
    ("cells", "is_tensorflow"),
    [
        (["import tensorflow as tf", edit(PORT, BROKEN)], False),
        (["import tensorflow as tf", STUB], False),
        (["from keras import Model", STUB, "class Mine(Model): ..."], True),
    ],
    ids=range(3),
)
def test_tensorflow_is_named_only_where_it_is_used(marker, cells, is_tensorflow):
    faults = marker.mark(notebook_of(*cells)).marks["model"].faults
    assert ("uses TensorFlow" in faults[0].text) == is_tensorflow


def test_a_cell_that_is_too_long_names_the_limit(marker):
    long = PLAIN + "#" * (MAX_CELL_CHARACTERS + 1 - len(PLAIN))
    mark = marker.mark(notebook_of(long)).marks["model"]
    assert "200,000 characters" in asked(mark)
    assert "syntax" not in mark.faults[0].text


def passed_on(source):
    methods = ast.parse(source).body[0].body
    return {"code": {f"Word2Vec.{method.name}": digest(method) for method in methods}}


@pytest.mark.parametrize(
    ("saved", "class_ran", "counts"),
    [
        pytest.param(passed_on(PLAIN), None, True, id="this class"),
        pytest.param(passed_on(BROKEN), 1, False, id="another"),
        pytest.param({"class": class_digest([PLAIN], "Word2Vec")}, None, True, id="format 2"),
        pytest.param(
            {"class": class_digest([BROKEN], "Word2Vec")}, 1, False, id="format 2, another"
        ),
        pytest.param(None, 1, True, id="only the sentence"),
        pytest.param(None, 3, False, id="only the sentence, run later"),
        pytest.param(None, None, False, id="only the sentence, never run"),
    ],
)
def test_a_saved_pass_on_this_class_is_a_contradiction(marker, saved, class_ran, counts):
    crashing = replace(marker, runner=lambda *_: Outcome({"answer": {"error": "Boom"}}))
    notebook = json.loads(notebook_of(PLAIN, "check_model(Word2Vec)"))
    record = {"kind": "self_check", "passed": True} | (saved or {})
    output = {"data": {RESULT_TYPE: record}} if saved else {"text": f"✓ Loss\n{PASSED}\n"}
    notebook["cells"][0]["execution_count"] = class_ran
    notebook["cells"][1] |= {"execution_count": 2, "outputs": [output]}
    doubt = crashing.mark(json.dumps(notebook).encode()).marks["model"].review[-1]
    assert (doubt.concern == Concern.CONTRADICTION) == counts
    assert not counts or (PASSED in doubt.evidence[0] and "Boom" in doubt.evidence[1])


def test_our_errors_are_called_ours(marker):
    sabotage = in_init("w2vlab.selfcheck.probe.observe_trials = None")
    marks = [
        marker.mark(notebook_of(sabotage)).marks["model"],
        replace(marker, runner=lambda *_: Outcome({"answer": {}}))
        .mark(notebook_of(PLAIN))
        .marks["model"],
    ]
    assert all(
        m.review[0].concern == Concern.OUR_ERROR and "our own" in m.faults[0].text.lower()
        for m in marks
    )


def test_a_timeout_goes_to_a_ta_and_is_not_run_again(course):
    marker = marker_of(course)
    marker.limits = Limits(stall_seconds=1)
    result = marker.mark(notebook_of(in_init("__import__('time').sleep(99)")))
    assert (result.timed_out, result.provisional) == (True, False)
    assert "1 seconds" in asked(result.marks["model"])


def test_shares_come_from_the_settings(course):
    marker = marker_of(course)
    before = marker.fingerprint()
    marker.tasks[0].model_shares = dict.fromkeys(course.shares["model"], 0) | {
        "weights": 0.5,
        "large_scores": 0.5,
    }
    assert marker.mark(notebook_of(MISTAKES["log of sigmoid"].answer)).marks["model"].credit == 0.5
    assert marker.fingerprint() != before


def test_the_feedback_shows_what_earned_the_neighbours_mark_and_a_slow_start(marker):
    result = marker.mark(notebook_of(RIGHT["sparse embeddings, default values"]))
    shown = {illustration.column: illustration for illustration in marker.explain([], result)}
    assert is_settled_in_full(result)
    assert "starting weights" in shown["model"].text
    counts = [[int(n) for n in row[1].split(" of ")] for row in shown["neighbors"].table[1:]]
    hits, tried = map(sum, zip(*counts, strict=True))
    assert f"{hits / tried:.0%} of the test words'" in shown["neighbors"].title
