"""What the hidden test cells call, so that plain `nbgrader autograde` gives our marks.

Each returns a plain float and writes nothing to stderr: nbgrader misreads anything else.
"""

import functools
from typing import Any

from autograder.core.marks import Mark, Result
from autograder.core.task import GRADER_SEED
from autograder.tasks import load_course
from autograder.tasks.report.judge import judge_report
from autograder.tasks.word2vec.judge import judge_class
from autograder.tasks.word2vec.probe import observe_training
from autograder.tasks.word2vec.reference import load_bands
from autograder.tasks.word2vec.retraining import GRADING, grading_corpus
from w2vlab._support.figures import shown_results
from w2vlab.selfcheck.gpu import gpu_on_cpu_for
from w2vlab.selfcheck.probe import observe_model, observe_size
from w2vlab.selfcheck.problem import real_problems, real_sizes


def mark_class(namespace: dict[str, Any], column: str, out_of: str) -> float:
    cells_run = tuple(cell for cell in namespace.get("In", ()) if "mark_class(" not in cell)
    return _points(_class_result(namespace["Word2Vec"], cells_run).marks[column], column, out_of)


def mark_report(out_of: str) -> float:
    course = load_course()
    mark = judge_report(
        shown_results, load_bands(course)["corpora"], False, course.shares("report")
    )
    return _points(mark, "report", out_of)


@functools.cache
def _class_result(model_class: type, cells_run: tuple[str, ...]) -> Result:
    course = load_course()
    sizes = real_sizes(course.recipe)
    problems = real_problems(GRADER_SEED, sizes)
    with gpu_on_cpu_for(cells_run):
        seen = {
            "model": observe_model(model_class, GRADER_SEED),
            "training": observe_training(model_class, grading_corpus().ids, GRADING, GRADER_SEED),
            "sizes": {name: observe_size(model_class, one) for name, one in problems.items()},
        }
    band = load_bands(course)["grading"]
    return judge_class(seen, band, GRADER_SEED, "", course.shares("model"), sizes)


def _points(mark: Mark, column: str, out_of: str) -> float:
    for fault in mark.faults:
        print(fault)
    # In solutions/, the placeholder for the points is not filled in yet.
    return mark.points(load_course().points[column] if "{" in out_of else float(out_of))
