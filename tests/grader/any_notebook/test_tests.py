"""A test cell means what it means in nbgrader, without nbgrader's traps."""

import math

import pytest
from other_lab import OtherLab, answer, cell, checking, filled_in
from support import asked, told

from autograder.isolation.outcome import Outcome
from autograder.isolation.probes.tests import Ran, _Test
from autograder.marking.tested import RunOfTests
from autograder.notebook.parts import grade_id
from autograder.notebook.tests import Test
from labcheck.notebook.program import Program

RIGHT = "def mean(xs):\n    return sum(xs) / len(xs)"
ZEROS = "def mean(xs):\n    return 0"
SECRET = "assert mean(heights + [1000]) == 343, 'One large number pulls the mean up.'"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stats")
    (folder / "source").mkdir()
    (folder / "source/heights.txt").write_text("10 19")
    return OtherLab(
        folder,
        cell("heights = [int(x) for x in open('heights.txt').read().split()]", "data", locked=True),
        cell("# The mean", kind="markdown"),
        answer("mean", "def mean(xs):", "return sum(xs) / len(xs)"),
        checking("plain", 2, '"""Two numbers."""\nfirst = mean([1, 3])\nassert first == 2', SECRET),
        checking("partly", 10, "", "6.0 * (mean([4]) == 4) + 4.0 * (mean([1, 2]) == first - 0.5)"),
        cell("# The end", kind="markdown"),
        settings=("stall_seconds = 60", "stall_seconds = 2"),
    )


def mark_of(source, points=10):
    """Of one test cell, with no sandbox."""
    ran, test = _Test(source).run({}), Test("t", points, source, source, "")
    return RunOfTests(Program(statements=[source]), {0: test}).marks(
        Outcome({"cell 0": vars(ran)})
    )["t"]


@pytest.mark.parametrize(
    ("source", "points"),
    [
        ("6.0 * False + 4.0 * False", 0),
        ("6.0 * True + 4.0 * False", 6),
        ("7", 7),
        ("10 + 1e-9", 10),
        ("True", 10),
        ("'Well done'", 10),
        ("[1, 2]", 10),
        ("3;", 10),
        ("import sys\nprint('a warning', file=sys.stderr)", 10),
        ("import asyncio\nawait asyncio.sleep(0, 4)", 4),
        ("%%capture\nassert False", 0),
        ("False", 0),
        ("-1", 0),
        ("float('nan')", 0),
        ("import numpy\nnumpy.float64(0)", 0),
        ("import numpy\nnumpy.all([False])", 0),
        ("import numpy\nnumpy.all([True])", 10),
        ("import torch\ntorch.tensor(2.5)", 2.5),
        ("import fractions\nfractions.Fraction(5, 2)", 2.5),
        ("raise SystemExit", 0),
    ],
)
def test_the_last_value_is_the_credit(source, points):
    mark = mark_of(source)
    assert (mark.points(10), mark.review) == (points, [])


@pytest.mark.parametrize("value", [11, math.inf])
def test_more_than_the_maximum_goes_to_a_ta(value):
    mark = mark_of(f"float('{value}')")
    assert (mark.credit, "of 10 points" in asked(mark)) == (0, True)


def test_only_what_the_test_itself_prints_is_shown():
    names = {}
    exec("def noisy():\n    print('hidden input')", names)
    assert _Test("noisy()\nprint('Half right.')\n5").run(names) == Ran(None, "", 5, "Half right.")


def test_tests_of_one_answer_share_its_column_and_see_the_cells_above(lab):
    assert lab.course.points == {"mean": 12}
    mark = lab.marks(mean=RIGHT)["mean"]
    assert (mark.credit, mark.faults, mark.review) == (1, [], [])


def test_zeros_earn_nothing_and_the_visible_line_is_quoted(lab):
    mark = lab.marks(mean=ZEROS)["mean"]
    assert (mark.credit, mark.review) == (0, [])
    assert "Two numbers: 0 of 2.\nThis line failed: `assert first == 2`" in told(mark)


def test_a_hidden_assertion_gives_its_message_and_not_its_code(lab):
    mark = lab.marks(mean="def mean(xs):\n    return (xs[0] + xs[-1]) / 2")["mean"]
    assert (mark.points(12), mark.review) == (10, [])
    assert (
        told(mark)
        == "Two numbers: 0 of 2.\nA hidden check failed.\nOne large number pulls the mean up."
    )


def test_an_error_that_quotes_hidden_code_is_left_out(lab):
    assert "1000" not in told(
        lab.marks(mean=f"def mean(xs):\n    raise ValueError({SECRET!r})")["mean"]
    )


def test_the_blank_needs_no_review(lab):
    mark = lab.marks()["mean"]
    assert (mark.credit, mark.review, mark.blank) == (0, [], True)


def _skipped(cells):
    for one in cells:
        one.metadata.tags = ["skip-execution"]


def _transformed(cells):
    cells.insert(3, cell("get_ipython().input_transformers_cleanup.append(lambda lines: [])"))


def _without_metadata(cells):
    for one in cells:
        one.metadata = {}


def _without_tests(cells):
    cells[:] = [one for one in cells if grade_id(one) not in ("plain", "partly", "data")]


def _rewritten(cells):
    cells[0].source, cells[3].source, cells[4].source = "heights = []", "pass", "10"


def _doubled(cells):
    cells[2:2] = [cells[3].copy(), cell("1 / 0"), cell("def (")]


@pytest.mark.parametrize(
    "change", [_skipped, _transformed, _without_metadata, _without_tests, _rewritten, _doubled]
)
@pytest.mark.parametrize(("source", "credit"), [(RIGHT, 1), (ZEROS, 0)], ids=["right", "zeros"])
def test_what_is_done_to_the_other_cells_changes_no_mark(lab, change, source, credit):
    notebook = filled_in(lab.handout, mean=source)
    change(notebook.cells)
    assert lab.marks(notebook)["mean"].credit == credit


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (f"import no_such_package\n{RIGHT}", "no_such_package"),
        (f"open('C:/my/file.csv')\n{RIGHT}", "FileNotFoundError"),
        (RIGHT.replace(":", ""), "SyntaxError"),
        ("def mean(xs):\n    while True:\n        pass", "more than 2 seconds"),
        ("def mean(xs):\n    import os\n    os._exit(0)", "ended the Python process"),
    ],
)
def test_what_may_not_be_the_answers_fault_goes_to_a_ta(lab, source, why):
    mark = lab.marks(mean=source)["mean"]
    assert (mark.credit, why in asked(mark)) == (0, True)


def test_an_answer_below_its_tests_goes_to_a_ta(lab):
    notebook = filled_in(lab.handout)
    notebook.cells.append(cell(RIGHT))
    assert "written again below" in asked(lab.marks(notebook)["mean"])


def test_a_cell_that_hangs_costs_a_right_answer_nothing(lab):
    notebook = filled_in(lab.handout, mean=RIGHT)
    notebook.cells.insert(1, cell("while True:\n    pass"))
    mark = lab.marks(notebook)["mean"]
    assert (mark.credit, mark.review) == (1, [])


@pytest.mark.parametrize(
    ("test", "settings"),
    [
        ("import not_installed_here", ("", "")),
        ("2.0 * (mean([1]) == 1)", ("# mean = 2", "mean = 20")),
    ],
    ids=["a missing package", "points that the test does not know"],
)
def test_no_point_is_lost_for_good_where_the_solution_loses_it(tmp_path, test, settings):
    cells = answer("mean", "def mean(xs):", "return sum(xs) / len(xs)"), checking("t", 2, test)
    mark = OtherLab(tmp_path, *cells, settings=settings).marks(mean=RIGHT)["mean"]
    assert "the solution itself fails t" in asked(mark)


def test_a_test_joins_the_answer_that_it_uses(tmp_path):
    lab = OtherLab(
        tmp_path,
        answer("cell-0123456789abcdef", "def low(xs):", "return min(xs)"),
        answer("total", "def high(xs):", "return max(xs)"),
        checking("a", 1, "assert low([1, 2]) == 1"),
        checking("b", 1, "assert high([1, 2]) == 2"),
        checking("c", 2, "assert low([5]) == 5"),
        checking("d", 3, "assert low([]) is None"),
        settings=("# high = 1", "d = 4"),
    )
    assert lab.course.points == {"low": 3, "high": 1, "d": 4}
    assert lab.marker.handout.parts["high"].answer_cells == ("total",)
    marks = lab.marks(**{"cell-0123456789abcdef": "def low(xs):\n    return 1"})
    assert marks["low"].points(3) == 1
