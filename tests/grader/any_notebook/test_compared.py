"""A question that is compared with the solution. The first lab is the manual's own example."""

import re
import subprocess
import sys

import numpy as np
import pytest
import torch
from other_lab import OtherLab, cell, checking
from support import ROOT, asked, told

from autograder.authoring.layout import lay_out
from labcheck import LabError
from labcheck.compared import Mistake
from labcheck.compared.question import Question
from labcheck.compared.values import Tolerance, packed, unpacked

SOLVED, QUESTION = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/teaching.md").read_text())[
    :2
]
RIGHT = "import numpy\ndef variance(xs):\n    return numpy.var(xs, ddof=1)"


def lab_of(folder, question=QUESTION):
    return OtherLab(folder, cell(SOLVED, "variance", solution=True), checking("same", 3, question))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return lab_of(tmp_path_factory.mktemp("compared"))


@pytest.mark.parametrize(
    ("source", "points", "words", "to_a_ta"),
    [
        (RIGHT, 3, "", False),
        (RIGHT.replace(", ddof=1", ""), 1.5, "n - 1", False),
        (RIGHT.replace(".var", ".std"), 0.75, "standard deviation", False),
        ("def variance(xs):\n    pass_ = 1", 0, "`return` is missing", False),
        ("def variance(xs):\n    return 0", 0, "could not tell why", True),
        ("def variance(xs):\n    return 1 / 0", 0, "ZeroDivisionError", True),
    ],
)
def test_an_answer_earns_what_its_results_show(lab, source, points, words, to_a_ta):
    mark = lab.marks(variance=source)["variance"]
    assert (mark.points(3), words in told(mark), bool(mark.review)) == (points, True, to_a_ta)


def test_the_blank_needs_no_review(lab):
    mark = lab.marks()["variance"]
    assert (mark.credit, mark.review, mark.blank) == (0, [], True)


def test_the_self_check_needs_only_the_release_and_holds_no_code(lab, tmp_path):
    lay_out(lab.files, tmp_path)
    assert not any(
        b"sum(" in lab.files[name] for name in ("Stats.ipynb", "labcheck/keys/same.json")
    )

    def printed(source):
        command = [sys.executable, "-SXutf8", "-c", f"{source}\n{lab.handout.cells[1].source}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8").stdout

    assert "passes the self-check" in printed("from statistics import variance")
    assert "n - 1" in printed("from statistics import pvariance as variance")


def test_the_self_checks_results_earn_nothing(lab):
    looks_up = f"""import json
key = json.loads({lab.files["labcheck/keys/same.json"]!r})
def variance(xs):
    known = [name for name, (given,) in key["inputs"].items() if given == xs]
    return key["formulas"][0]["results"][known[0]]["result"] if known else 0.0"""
    assert lab.marks(variance=looks_up)["variance"].credit == 0


def test_a_students_module_cannot_reach_the_solution(tmp_path):
    lab = lab_of(tmp_path, f"import tabulate\n{QUESTION}")
    mark = lab.marks(modules={"tabulate.py": "1 / 0"}, variance=RIGHT)["variance"]
    assert (mark.credit, mark.review) == (1, [])


def test_inputs_that_never_vary_are_refused(tmp_path):
    with pytest.raises(LabError, match="the grader's own inputs"):
        lab_of(
            tmp_path,
            "from labcheck.compared import compare\ncompare(variance, lambda _: {'a': [1, 2]})",
        )


def test_a_call_that_we_do_not_recognise_never_passes(tmp_path):
    lab = lab_of(tmp_path, QUESTION.replace("compare(", "(same := compare)("))
    assert "solution itself fails" in asked(lab.marks(variance=RIGHT)["variance"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mistakes": [Mistake(lambda x: x + 1e-9, "Close.")]}, "agrees with the solution"),
        ({"mistakes": [Mistake(lambda x: -x, "Sign.", credit=2)]}, "share of the points"),
        ({"mistakes": [Mistake(lambda x: x / 0, "Zero.")]}, "fails on the input 'one'"),
        ({"harder": {"large": {"two": ""}}}, "none of the inputs"),
        ({"shares": {"other": 1}}, "needs a weight"),
    ],
)
def test_a_question_that_cannot_tell_right_from_wrong_is_refused(options, words):
    with pytest.raises(LabError, match=words):
        Question(abs, lambda random: {"one": 1.0}, **options).key(0)


@pytest.mark.parametrize(
    ("yours", "expected", "agrees"),
    [
        ((1, 2.0000001), np.array([1.0, 2.0]), True),
        (torch.ones(2, 1), [1.0, 1.0], False),
        (10**18 + 1, 10**18, False),
        (0.0, 1e-9, False),
        (1e-17, 0.0, True),
        ((1e9, 0.4), (1e9, 0.5), False),
        (float("nan"), 1.0, False),
        (float("nan"), float("nan"), True),
        ({"b": 1, "a": {2, 1}}, {"a": {1, 2}, "b": 1.0}, True),
        ([1, 2], {1, 2}, False),
        ("1", 1, False),
        (None, 0.0, False),
    ],
)
def test_which_results_agree(yours, expected, agrees):
    assert Tolerance(1e-6, 1e-12).agrees(packed(yours), packed(expected)) is agrees


@pytest.mark.parametrize(
    "value",
    [{"b": (1, None), 2: [{3}]}, np.zeros((0, 3), "int8"), torch.tensor([[0.5]]), torch.tensor(2)],
)
def test_an_argument_arrives_as_it_was(value):
    assert repr(unpacked(packed(value))) == repr(value)
