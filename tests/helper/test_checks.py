import pytest
import torch

from w2vlab._support.checks import check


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
