from math import inf, nan

import pytest
import torch

from w2vlab import LabError
from w2vlab._support.exercises import check


def unanswered():
    raise NotImplementedError


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (lambda: torch.tensor([1.0, 2.0]), "Correct"),
        (lambda: (1, 2.5), "largest difference: 0.5"),
        (lambda: [2, 1], "Hint: reversed"),
        (lambda: [[1, 2]], "shape is (1, 2)"),
        (lambda: [1, float("nan")], "Not yet"),
        (lambda: None, "returned None"),
        (lambda: 1 / 0, "ZeroDivisionError"),
        (unanswered, "Not answered"),
    ],
)
def test_exercise_checks_say_what_is_wrong_and_never_raise(capsys, answer, verdict):
    check(answer, [1, 2], hints=[([2, 1], "reversed")])
    assert verdict in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answer", "sign"),
    [
        (lambda: {"small": 1, "large": 5}, 5),
        (lambda: {"small": 1, "large": 5}, {"large": 5.0001}),
        (lambda: {"small": 1, "large": 5}, lambda yours: yours["large"] > 4),
        (lambda: {"small": 1, "large": nan}, nan),
        (lambda: {"small": 1, "large": inf}, inf),
        (lambda: {}["word"], LookupError),
    ],
)
def test_a_hint_is_chosen_by_its_sign(capsys, answer, sign):
    others = [1, -inf, {"small": 5}, lambda yours: yours[9], TypeError]
    hints = [*((other, "another") for other in others), (sign, "this one")]
    check(answer, {"small": 1, "large": 2}, hints, hint="general")
    assert capsys.readouterr().out.endswith("Hint: this one\n")


def test_the_first_wrong_case_is_named_and_shown(capsys):
    check(lambda: {"c": 9, "b": torch.tensor(2.5), "a": 1.0001}, {"a": 1, "b": 2, "c": 3})
    assert capsys.readouterr().out.splitlines() == [
        "✗ Not yet: b.",
        "  yours:    2.5",
        "  expected: 2",
        "  largest difference: 0.5",
    ]


def test_a_missing_case_is_wrong(capsys):
    check(lambda: {"a": 1}, {"a": 1, "b": 2})
    assert "Not yet" in capsys.readouterr().out


def test_rows_are_shown_side_by_side(capsys):
    check(lambda: [("a", "b"), ("b", "c")], [("a", "b"), ("b", "a"), ("b", "c")])
    assert capsys.readouterr().out.splitlines()[1:] == [
        "  yours:       expected:",
        "  ['a', 'b']   ['a', 'b']",
        "  ['b', 'c'] ≠ ['b', 'a']",
        "  (nothing)  ≠ ['b', 'c']",
    ]


def test_a_long_result_is_shown_around_its_first_wrong_row(capsys):
    rows = [[i, i] for i in range(500)]
    check(lambda: [*rows[:300], [0, 0], *rows[301:]], rows)
    printed = capsys.readouterr().out
    assert "≠ [300, 300]" in printed
    assert len(printed.splitlines()) < 20


def test_strict_checks_stop_a_solved_lesson_that_is_wrong(monkeypatch):
    monkeypatch.setenv("W2VLAB_STRICT_CHECKS", "1")
    check(lambda: 1, 1)
    with pytest.raises(LabError, match="Not answered"):
        check(unanswered, 1)
