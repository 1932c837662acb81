import copy
import json

import nbformat
import pytest
from fixed_term import copy_of_term
from support import ROOT, run_python
from synthetic.students import records_of

from autograder.core.marks import Mark, Result
from autograder.course.loading import load_course
from autograder.course.markers import marker_of
from autograder.marking.task import Work
from labcheck.cells import RESULT_TYPE, read_cells
from w2vlab.selfcheck.report import results_in


@pytest.mark.parametrize(
    ("kind", "change", "credit", "reviewed"),
    [
        ("curve", {"losses": [9.0] * 40}, 0.8, True),
        ("curve", {"steps": [10], "losses": [4.0]}, 0.8, True),
        ("curve", {"corpus": "novels.txt"}, 0.8, True),
        ("curve", {"losses": "forged"}, 0.6, True),
        ("tsne", {"structure": 1.0}, 0.85, True),
        ("tsne", {"kind": "something else"}, 0.7, True),
        ("neighbors", {"word": "same"}, 0.85, False),
    ],
)
def test_the_report_mark(marker, solved, kind, change, credit, reviewed):
    results = results_in(read_cells(nbformat.writes(solved).encode()))
    results = [record | change if record["kind"] == kind else record for record in results]
    mark = marker.tasks[1].mark_results(results, attempted=True)
    assert (mark.credit, bool(mark.review)) == (credit, reviewed)
    assert mark.faults


def test_a_record_without_its_picture_does_not_count():
    cell = {"cell_type": "code", "outputs": [{"data": {RESULT_TYPE: {"kind": "tsne"}}}]}
    assert results_in(read_cells(json.dumps({"cells": [cell]}).encode())) == []


def test_the_shares_are_settings(tmp_path, solved):
    pack = copy_of_term(tmp_path)
    with (pack / "course.toml").open("a", encoding="utf-8") as file:
        file.write("\n[shares.report]\ncurve = 3\ntsne = 0\nneighbors = 1\n")
    task = marker_of(load_course(pack / "course.toml")).tasks[1]
    cells = read_cells(nbformat.writes(solved).encode())

    def mark_without(call):
        work = Work([cell for cell in cells if call not in cell.source], run=None)
        return task.mark(work, Result()).marks["report"]

    assert mark_without("plot_tsne(") == Mark(1)
    assert mark_without("show_neighbors(").credit == 0.75


def test_the_task_loads_no_slow_library():
    loaded = "import sys, w2vgrade.report.task; print(*sys.modules)"
    assert not {"torch", "matplotlib"} & set(run_python(ROOT, "-c", loaded).split())


@pytest.mark.parametrize("factor", [0.2, 200])
def test_a_curve_with_a_seam_goes_to_a_ta(marker, solved, factor):
    curve = next(
        record for record in records_of(copy.deepcopy(solved)) if record["kind"] == "curve"
    )
    curve["losses"][0] *= factor
    assert marker.tasks[1].mark_results([curve], attempted=False).review[0].key == "seam"
