"""A whole lab that has nothing to do with words: write `double(x)`."""

import nbformat

from autograder.core.job import Job
from autograder.core.marks import Mark, Result
from autograder.course.course import Subject
from autograder.marking.answer import Answer
from autograder.marking.task import Task
from autograder.marking.versions import best_version, progress_with
from w2vlab.selfcheck.checks import Finding
from w2vlab.selfcheck.notebook.picking import Wanted

FUNCTION = Answer(Wanted("double", "double", "function"), ("double",))
INPUTS = [0, 3, -8, 21]
PROBE = """
def observe(script):
    script.send(answer=script.look_at(lambda double: [double(x) for x in script.job.inputs]))
"""
SETTINGS = """
lab = { name = "Lab1", deadline = 2026-10-21 23:59:00, time_zone = "UTC" }
points = { double = 8 }
"""


class Double(Task):
    columns = {"double": "Your function doubles every number"}
    answer_cell = "double"

    def mark(self, work, so_far):
        def measure(program):
            return FUNCTION.measure(work, Job("toy_probe", program, INPUTS), list[float], judge)

        return best_version(work, FUNCTION, measure)

    @classmethod
    def progress(cls, cells):
        return progress_with(cells, FUNCTION.wanted)


def judge(seen, _):
    wrong = [x for x, result in zip(INPUTS, seen, strict=True) if result != 2 * x]
    faults = [Finding("not_doubled", f"double({x}) is wrong.") for x in wrong]
    return Result({"double": Mark(1 - len(wrong) / len(INPUTS), faults)})


def write_course(folder):
    (folder / "solutions").mkdir(parents=True)
    (folder / "course.toml").write_text(SETTINGS)
    (folder / "toy_probe.py").write_text(PROBE)
    flags = {"grade_id": "double", "grade": True, "solution": True, "points": 1}
    cell = nbformat.v4.new_code_cell(
        "def double(x):\n    return 2 * x", metadata={"nbgrader": flags}
    )
    notebook = nbformat.v4.new_notebook(
        cells=[cell], metadata={"kernelspec": {"name": "python3", "display_name": "Python"}}
    )
    nbformat.write(notebook, folder / "solutions/Lab1.ipynb")


ARITHMETIC = Subject("Arithmetic", (Double,))
