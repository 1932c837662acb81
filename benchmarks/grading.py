"""`w2vlab grade` against plain `nbgrader autograde`, on the same synthetic notebooks."""

import csv
import multiprocessing
import os
import re
import shutil
import tempfile
from argparse import Namespace
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import nbformat
import torch
from tqdm import tqdm

from autograder.authoring.execution import execute
from autograder.authoring.preview import with_answer, with_id
from autograder.course.course import Course
from autograder.course.loading import load_course
from autograder.course.sources import assignment
from autograder.notebook.parts import grade_id
from benchmarks.measure import Cost, measure
from tests.synthetic.students import as_own
from tests.synthetic.word2vec import RIGHT

CLASS_SIZE = 100  # more students than this are graded apart, to show how the cost grows
PLAIN_STUDENTS = 3  # nbgrader is serial, so a few give its time for each
STYLES = ["flat parameters", "with replacement", "numpy, distinct", "binomial expected count"]


def speed(options: Namespace) -> None:
    course, root, students = load_course(), options.out / "grading", options.students
    shutil.rmtree(root, ignore_errors=True)
    _write_uploads(course, root, students)
    size = min(students, CLASS_SIZE)
    ours = _grade(root, "class", size)
    floor = _floor()

    measure("-m", "nbgrader", "generate_assignment", course.name, cwd=root / "plain")
    autograde = ["-m", "nbgrader", "autograde", course.name, "--Execute.timeout=600"]
    plain = measure(*autograde, cwd=root / "plain", W2VLAB_CORPUS="sample")
    measure("-m", "nbgrader", "export", cwd=root / "plain")
    each, plain_each = ours.seconds / size, plain.seconds / min(PLAIN_STUDENTS, size)
    totals = _counts(root / "plain", "score")
    print(f"plain nbgrader: {plain_each:.1f} s each, {plain.megabytes:.0f} MB; totals {totals}")
    print(f"ours: {each:.2f} s each ({plain_each / each:.1f} times as fast)")
    print(
        f"the classes' own calls: {floor:.2f} s each; at most {plain_each / floor:.1f} times as "
        "fast with a grader that took no time",
        flush=True,
    )
    if students > size:
        print(f"{_grade(root, 'all', students).seconds / ours.seconds:.1f} times as long")


def sandboxes(options: Namespace) -> None:
    """The same class under each of Linux's mechanisms, in turn, twice."""
    root, students = options.out / "sandboxes", min(options.students, CLASS_SIZE)
    shutil.rmtree(root, ignore_errors=True)
    _write_uploads(load_course(), root, students)
    paths = {"bubblewrap": os.environ["PATH"], "Landlock": str(root / "no programs")}
    seconds, tables = dict.fromkeys(paths, 0.0), set()
    for number, name in enumerate([*paths, *reversed(paths)]):
        out = root / f"graded-{number}"
        cost = measure("-m", "autograder", "grade", root / "class", "--out", out, PATH=paths[name])
        if f"confined by {name}" not in cost.output:
            raise SystemExit(f"This machine does not grade under {name}.")
        print(f"{name}, {students} students: {cost}", flush=True)
        seconds[name] += cost.seconds
        tables.add((out / "grades.csv").read_bytes())
    print(f"Landlock takes {seconds['Landlock'] / seconds['bubblewrap']:.2f} times as long")
    print("The marks are the same." if len(tables) == 1 else "THE MARKS DIFFER.")


def _floor() -> float:
    """The seconds for each student if every core did nothing but call their classes."""
    cores, command = os.cpu_count() or 1, ("-m", "benchmarks.floors", "graded_calls", *STYLES * 3)
    with ThreadPoolExecutor(cores) as pool:
        runs = list(pool.map(lambda _: measure(*command), range(cores)))
    return 1 / sum(1 / float(run.last_line) for run in runs)


def _write_uploads(course: Course, root: Path, students: int) -> None:
    """Each student has their own id, their own run and their own text of the class."""
    lab, source = course.name, assignment(course)
    with tempfile.TemporaryDirectory() as folder:
        solved = execute(with_id(source, "900000"), Path(folder), W2VLAB_CORPUS="sample")
    for cell in solved.cells:
        if grade_id(cell) == "tsne":
            cell.source = cell.source.replace("center_table.weight", "a")
        cell.source = cell.source.replace('"900000"', '""')
    write = partial(_write_upload, solved, lab, root, students)
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(None, spawn, torch.set_num_threads, (1,)) as pool:
        list(tqdm(pool.map(write, range(students)), "synthetic students", students))
    (root / "plain/source" / lab).mkdir(parents=True)
    nbformat.write(source, root / "plain/source" / lab / f"{lab}.ipynb")


def _write_upload(
    solved: nbformat.NotebookNode, lab: str, root: Path, students: int, number: int
) -> None:
    student_id = str(900_001 + number)
    answer = re.sub(r"\bh\b", f"hidden_{number}", RIGHT[STYLES[number % len(STYLES)]])
    notebook = as_own(with_answer(solved, answer, "model"), student_id)
    places = {
        f"class/{lab}_{student_id}.ipynb": number < CLASS_SIZE,
        f"all/{lab}_{student_id}.ipynb": students > CLASS_SIZE,
        f"plain/submitted/{student_id}/{lab}/{lab}.ipynb": number < PLAIN_STUDENTS,
    }
    for path in (root / place for place, wanted in places.items() if wanted):
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, path)


def _grade(root: Path, uploads: str, students: int) -> Cost:
    cost, out = _measure_grading(root, uploads), root / f"{uploads}-graded"
    found = f"totals {_counts(out, 'total')}, statuses {_counts(out, 'status')}"
    print(f"ours, {students} students: {cost}; {found}")
    print(f"ours again, nothing changed: {_measure_grading(root, uploads)}", flush=True)
    return cost


def _measure_grading(root: Path, uploads: str) -> Cost:
    return measure("-m", "autograder", "grade", root / uploads, "--out", root / f"{uploads}-graded")


def _counts(folder: Path, column: str) -> dict[str, int]:
    with (folder / "grades.csv").open(encoding="utf-8-sig") as file:
        return dict(Counter(row[column] for row in csv.DictReader(file)))
