"""What the hidden test cells call, so that plain `nbgrader autograde` gives our marks.

Each returns a plain float and writes nothing to stderr: nbgrader misreads anything else.
"""

import functools
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.core.marks import Mark, Result
from autograder.course.loading import load_course
from autograder.course.sources import assignment
from autograder.marking.task import GRADER_SEED, Work
from autograder.places import INSTALLED_PACK
from labcheck.cells import Cell, shown_results
from labcheck.notebook.program import Program
from w2vgrade.lab import SUBJECT
from w2vgrade.report.task import Report
from w2vgrade.shared.in_process import run_here
from w2vgrade.word2vec.packed import PackedTerm
from w2vgrade.word2vec.reference import Bands
from w2vgrade.word2vec.task import Word2Vec
from w2vlab.selfcheck.gpu import gpu_on_cpu_for
from w2vlab.selfcheck.model_class import CLASS_NAME

_given: list[PackedTerm] = []


def use_term(packed: str) -> None:
    """In solutions/, the placeholder is not filled in yet, and the course is at hand."""
    _given[:] = [] if "{" in packed else [PackedTerm.read(packed)]


def mark_class(namespace: dict[str, Any], column: str, out_of: str) -> float:
    cells_run = tuple(cell for cell in namespace.get("In", ()) if "mark_class(" not in cell)
    return _points(_class_result(namespace[CLASS_NAME], cells_run).marks[column], column, out_of)


def mark_report(out_of: str) -> float:
    course = load_course(INSTALLED_PACK if _given else None)
    task = Report(course, assignment(course), GRADER_SEED)
    for term in _given:
        task.corpora, task.part_shares = term.corpora, term.shares["report"]
    return _points(task.mark_results(shown_results, attempted=False), "report", out_of)


def nbgrader_points(
    namespace: dict[str, Any], column: str, out_of: str, shares: dict[str, float]
) -> float:
    """For an optional task. Its cell brings its settings, as nbgrader has no course.toml."""
    (task,) = [task for task in SUBJECT.tasks if column in task.columns]
    course = replace(load_course(INSTALLED_PACK), shares={column: shares})
    work = Work(
        [Cell("code", source) for source in namespace["In"]], run_here, may_run_all_cells=False
    )
    mark = task(course, assignment(course), GRADER_SEED).mark(work, Result()).marks[column]
    return _points(mark, column, out_of)


@functools.cache
def _class_result(model_class: type, cells_run: tuple[str, ...]) -> Result:
    course = load_course(INSTALLED_PACK if _given else None)
    task = Word2Vec(course, assignment(course), GRADER_SEED)
    for term in _given:
        task.bands = Bands(term.grading or task.bands.grading, term.corpora)
        task.model_shares, task.sizes = term.shares["model"], term.sizes
    work = Work([], partial(run_here, given={CLASS_NAME: model_class}))
    with gpu_on_cpu_for(cells_run):
        return task.measure(work, Program(CLASS_NAME, ["pass"])).result


def _points(mark: Mark, column: str, out_of: str) -> float:
    for fault in mark.faults:
        print(fault.text)
    for reason in mark.review:
        print(f"For a TA: {reason.text}")
    # In solutions/, the placeholder for the points is not filled in yet.
    return mark.points(load_course().points[column] if "{" in out_of else float(out_of))
