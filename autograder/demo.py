"""The whole lab on the sample: lessons to HTML, the release, and a graded synthetic class."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from tqdm import tqdm

from autograder.authoring.execution import execute, write_html
from autograder.authoring.release import release
from autograder.core.course import Course
from autograder.core.sources import source_notebooks
from autograder.marking import Marker
from autograder.pipeline import grade
from autograder.synthetic.uploads import write_demo_class
from w2vlab.corpus import load_corpus


def run_demo(course: Course, out: Path) -> None:
    print(load_corpus("sample"), flush=True)
    sources = source_notebooks(course)

    def run(name: str) -> NotebookNode:
        with tempfile.TemporaryDirectory() as folder:
            one_core = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            return execute(sources[name], Path(folder), **one_core)

    names, solved = sorted(sources, reverse=True), {}  # the longest ones are last by name
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for name, notebook in zip(
            names, tqdm(pool.map(run, names), "notebooks", len(names)), strict=True
        ):
            solved[name] = notebook
            write_html(notebook, out / "solved" / f"{name}.html")
    archive = release(course, Marker(course).mark, nbformat.writes(solved[course.name]).encode())

    shutil.rmtree(out / "grading", ignore_errors=True)
    download, roster = write_demo_class(course, solved[course.name], out)
    rows = grade(download, out / "grading", course, roster)
    print("\nA synthetic class:\n" + f"{'student_id':<12}{'status':<12}", end="")
    print("".join(f"{column:>10}" for column in ["total", *course.points]), " what it is")
    for row in rows:
        marks = [row.total, *map(row.entry.scores.get, course.points)]
        numbers = "".join(f"{'-' if mark is None else format(mark, 'g'):>10}" for mark in marks)
        print(f"{row.submission.student_id:<12}{row.status:<12}{numbers}  {row.submission.name}")
    print(f"\nSolved notebooks: {out / 'solved'}")
    print(f"Class page:       {out / 'grading' / 'class.html'}")
    print(f"Student zip:      {os.path.relpath(archive)}")
