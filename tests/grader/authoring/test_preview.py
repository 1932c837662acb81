"""What each known answer would earn under the settings as they are now."""

import re

import nbformat
import pytest
from grader.authoring.tiny_lessons import files_in
from support import replace_in

from autograder.authoring.preview import preview
from autograder.course.loading import load_course
from autograder.course.markers import marker_of
from autograder.course.sources import assignment
from autograder.marking.task import WrongAnswer
from w2vgrade.gradient.task import Gradient
from w2vlab import LabError

CHECKS = 'd_embedding = 1, d_output = 1, d_bias = 2, "repeated words" = 0, "large scores" = 0'


def test_the_table_follows_points_and_shares_and_writes_nothing(term, monkeypatch, capsys):
    replace_in(term / "course.toml", "[points]", "[points]\ngradient = 8\nlarge_k = 5")
    replace_in(term / "course.toml", "[publish]", f"[shares]\ngradient = {{ {CHECKS} }}\n[publish]")
    no_bias = (
        "\ndef nce_gradients(*given):\n"
        "    first, second, bias = right(*given)\n"
        "    return first, second, 0 * bias + 7\n"
    )
    mistake = Gradient.solution().replace("def nce_gradients", "def right") + no_bias
    monkeypatch.setattr(
        Gradient, "mistakes", classmethod(lambda cls: {"no bias": WrongAnswer(mistake, "")})
    )
    course, before = load_course(term), files_in(term)
    unrun = nbformat.writes(assignment(course)).encode()  # so its report earns nothing
    preview(course, marker_of(course), "gradient", unrun)
    out = capsys.readouterr().out
    cells = (re.split(r"\*? {2,}", line) for line in out.splitlines())
    rows = {name: marks for name, *marks in cells}
    assert rows["the solution"] == ["40", "20", "20", "0", "8", "5", "93"]
    assert rows["the blank handout"] == ["0"] * 7
    assert rows["gradient: no bias"] == [".", ".", ".", ".", "4", ".", "109"]
    assert "d_bias: 4 (50%)" in out
    assert "model: " not in out
    assert files_in(term) == before


def test_an_unknown_part_is_named(term):
    with pytest.raises(LabError, match="Did you mean model"):
        preview(load_course(term), None, "modle")
