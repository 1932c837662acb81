"""`w2vlab grade` against plain `nbgrader autograde`, on the same synthetic notebooks."""

import csv
import itertools
import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

import nbformat

from autograder.authoring.execution import execute
from autograder.core.sources import assignment, grade_id
from autograder.synthetic.uploads import with_answer
from autograder.tasks import load_course
from autograder.tasks.word2vec.synthetic import RIGHT
from benchmarks.measure import measure

PLAIN_STUDENTS = 3  # nbgrader is serial, so a few give its time for each
STYLES = ["flat parameters", "with replacement", "numpy, distinct", "binomial expected count"]


def speed(options: Namespace) -> None:
    course, root = load_course(), options.out / "grading"
    lab, source = course.name, assignment(course)
    shutil.rmtree(root, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        solved = execute(source, Path(folder))
    for cell in solved.cells:
        if grade_id(cell) == "tsne":
            cell.source = cell.source.replace("center_table.weight", "a")
    for number, style in zip(range(options.students), itertools.cycle(STYLES)):
        notebook = with_answer(solved, f"{RIGHT[style]}\n# student {number}")
        for parent in ["uploads"] + ["plain/submitted"] * (number < PLAIN_STUDENTS):
            path = root / parent / f"{900_000 + number}" / lab / f"{lab}.ipynb"
            path.parent.mkdir(parents=True)
            nbformat.write(notebook, path)
    (root / "plain/source" / lab).mkdir(parents=True)
    nbformat.write(source, root / "plain/source" / lab / f"{lab}.ipynb")

    ours = measure("-m", "autograder", "grade", root / "uploads", "--out", root / "ours")
    again = measure("-m", "autograder", "grade", root / "uploads", "--out", root / "ours")
    measure("-m", "nbgrader", "generate_assignment", lab, cwd=root / "plain")
    autograde = ["-m", "nbgrader", "autograde", lab, "--Execute.timeout=600"]
    plain = measure(*autograde, cwd=root / "plain", W2VLAB_CORPUS="sample")
    measure("-m", "nbgrader", "export", cwd=root / "plain")
    each, plain_each = (
        ours.seconds / options.students,
        plain.seconds / min(PLAIN_STUDENTS, options.students),
    )
    print(f"ours, {options.students} students: {ours}; totals {_totals(root / 'ours', 'total')}")
    print(f"ours again, nothing changed: {again}")
    print(f"plain nbgrader: {plain_each:.1f} s each; totals {_totals(root / 'plain', 'score')}")
    print(f"ours: {each:.1f} s each ({plain_each / each:.1f} times as fast)")


def _totals(folder: Path, column: str) -> list[float]:
    with (folder / "grades.csv").open(encoding="utf-8-sig") as file:
        return sorted({float(row[column]) for row in csv.DictReader(file)})
