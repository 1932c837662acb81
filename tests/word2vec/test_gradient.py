import pytest
from optional_tasks import task_of
from support import asked, mark_here, told
from synthetic.gradient import FINITE_DIFFERENCES, RIGHT

from autograder.core.reasons import Concern
from w2vgrade.gradient.mistakes import MISTAKES
from w2vgrade.gradient.task import Gradient


def mark(answer, **settings):
    return mark_here(task_of(Gradient, **settings), [answer]).marks["gradient"]


@pytest.mark.parametrize("seed", [7, 8])
@pytest.mark.parametrize("answer", [*RIGHT.values(), Gradient.solution()], ids=[*RIGHT, "ours"])
def test_a_right_answer_earns_everything(answer, seed):
    found = mark(answer, seed=seed)
    assert (found.credit, found.faults, found.review) == (1, [], [])


@pytest.mark.parametrize("name", MISTAKES)
def test_a_slip_is_named_and_earns_its_part(name):
    mistake = MISTAKES[name]
    found = mark(mistake.answer)
    assert found.credit == pytest.approx(mistake.credit)
    assert mistake.advice in told(found)
    assert bool(found.review) == (name.startswith("autograd") or name in ("no return", "all zeros"))


def test_a_ta_is_told_what_an_autograd_answer_would_earn():
    assert "would earn 100%" in asked(mark(MISTAKES["autograd: backward"].answer))


def test_finite_differences_keep_their_mark_until_a_ta_has_looked():
    found = mark(FINITE_DIFFERENCES)
    assert (found.credit, found.review[0].concern) == (1, Concern.BY_EYE)


def test_the_self_checks_numbers_earn_nothing():
    key = Gradient.self_check_key()
    table = {str(case[4]["tensor"]): name for name, case in key["inputs"].items()}
    found = mark(
        f"def nce_gradients(*a):\n    name = {table}.get(str(a[4].tolist()), 'a larger problem')\n"
        f"    return [one['tensor'] for one in {key['formulas'][0]['results']}[name].values()]"
    )
    assert found.credit == 0


def test_shares_come_from_the_course():
    answer = MISTAKES["+= drops repeated targets"].answer
    assert mark(answer, shares={"repeated words": 1}).credit == pytest.approx(2 / 3, abs=1e-6)
    found = mark(answer, shares={"d_output": 1})
    assert (found.credit, found.faults) == (1, [])


def test_the_better_version_is_marked_and_a_ta_is_told_if_it_is_not_the_last():
    right, wrong = RIGHT["index_add_"], MISTAKES["no correction"].answer
    last, earlier = mark(f"{wrong}# %%\n{right}"), mark(f"{right}# %%\n{wrong}")
    assert (last.credit, last.review) == (1, [])
    assert (earlier.credit, earlier.review[0].concern) == (1, Concern.CONTRADICTION)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("def nce_gradients(a:\n    pass", "syntax error"),
        ("x = 1", "no function nce_gradients"),
        ("def nce_gradients(a=1 / 0):\n    return a", "ZeroDivisionError"),
    ],
)
def test_an_answer_that_cannot_run_goes_to_a_ta(answer, words):
    found = mark(answer)
    assert (found.credit, found.review[0].concern) == (0, Concern.CANNOT_RUN)
    assert words in found.faults[0].text


def test_an_answer_that_needs_the_cells_to_run_in_order_earns_everything():
    answer = RIGHT["index_add_"].replace("bias - log_count", "bias - SIGN * log_count")
    found = mark(f"globals()['SIGN'] = 1\n# %%\n{answer}")
    assert (found.credit, found.review) == (1, [])


def test_an_answer_in_a_cell_that_is_too_long_names_the_limit():
    found = mark(FINITE_DIFFERENCES + "\n# " + "x" * 200_000)
    assert found.credit == 0
    assert "200,000" in told(found)
    assert found.review
