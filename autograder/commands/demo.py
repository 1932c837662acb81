"""The whole lab on the sample: a lesson as HTML, a student zip, and a graded synthetic class.

It works on a copy of the course that has a coding task and a written question switched on.
"""

import os
import re
import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from tabulate import tabulate
from tqdm import tqdm

from autograder.authoring.execution import (
    ONE_CORE,
    execute_as_student,
    side_by_side,
    without_hidden_tests,
)
from autograder.authoring.generation import generate, student_zip
from autograder.authoring.layout import data_files, lay_out, released_files, released_names
from autograder.authoring.pages import write_html
from autograder.authoring.release import archive_path, prove
from autograder.commands.demo_class import SOLUTION, WRITTEN, run_students, write_demo_class
from autograder.core.rows import Row
from autograder.course.course import Course
from autograder.course.markers import marker_for_own_code
from autograder.course.sources import source_notebooks
from autograder.grading.pipeline import grade
from autograder.tasks import load_course
from w2vlab import LabError
from w2vlab.corpus import load_corpus
from w2vlab.files import replacing

_MORE_POINTS = {"gradient": 20, WRITTEN: 10}


def run_demo(course: Course, out: Path, every_lesson: bool = False) -> None:
    print(load_corpus("sample"), flush=True)
    demo = _with_more_tasks(course, out / "demo-course")
    marker, files, sources = marker_for_own_code(demo), generate(demo), source_notebooks(demo)
    assignment = without_hidden_tests(sources.pop(demo.name))

    def run(notebook: NotebookNode) -> NotebookNode:
        return execute_as_student(demo, notebook, files, **ONE_CORE)

    def run_past_errors(notebook: NotebookNode) -> NotebookNode:
        for cell in notebook.cells:
            if re.search(r"\b(check_\w+|hand_in)\(", cell.source):
                cell.metadata.tags = ["raises-exception"]
        return run(notebook)

    runs = run_students(assignment, run_past_errors)
    write_html(runs[SOLUTION], out / "solved" / f"{demo.name}.html")
    # The longest lessons come last in the course, so they start first.
    names = list(reversed(sources)) if every_lesson else list(sources)[2:3]
    lessons = side_by_side(lambda name: run(without_hidden_tests(sources[name])), names)
    for name, notebook in zip(names, tqdm(lessons, "lessons", len(names)), strict=True):
        write_html(notebook, out / "solved" / f"{name}.html")
    prove(demo, files, marker.mark, nbformat.writes(runs[SOLUTION]).encode())
    lay_out(files, demo.root / "notebooks")

    shutil.rmtree(out / "grading", ignore_errors=True)
    download, roster = write_demo_class(demo, runs, out)
    _print_class(demo, grade(download, out / "grading", demo, roster, unconfined=True))
    if archive := _zip_last_release(course):
        print(f"\nThe student zip of the last release is {os.path.relpath(archive)}.")
    if not every_lesson:
        print("To run every lesson too: make demo ALL=1")
    print(f"""
Open these, in this order:
  1. {out / "solved" / f"{[*names[::-1], demo.name][0]}.html"}: what a student reads
  2. {out / "grading" / "class.html"}: the graded class, with each student's feedback
  3. make formgrader OUT={out / "grading"}: mark the written question, as a TA""")


def _with_more_tasks(course: Course, folder: Path) -> Course:
    if course.root.is_relative_to(folder.resolve()):
        raise LabError(f"The demo would overwrite {folder}, your course. Choose another --out.")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(course.root / "solutions", folder / "solutions")
    text = course.file.read_text(encoding="utf-8-sig")
    for column in (column for column in _MORE_POINTS if column not in course.points):
        text = re.sub(rf"(?m)^\s*{column}\s*=\s*0.*", "", text)
        line = f"{column} = {_MORE_POINTS[column]}"
        text = re.sub(r"(?m)^\s*\[\s*points\s*\].*", rf"\g<0>\n{line}", text)
    (folder / "course.toml").write_text(text, encoding="utf-8")
    return load_course(folder)


def _print_class(course: Course, rows: list[Row]) -> None:
    table = [
        [
            row.submission.student_id,
            row.status,
            row.total,
            *map(row.entry.scores.get, course.points),
            row.submission.name,
        ]
        for row in rows
    ]
    headers = ["student_id", "status", "total", *course.points, "what it is"]
    print(f"\nA synthetic class:\n{tabulate(table, headers, missingval='-')}")


def _zip_last_release(course: Course) -> Path | None:
    """A fresh checkout has notebooks/, but no zip."""
    archive = archive_path(course)
    if course.borrowed or f"{course.name}.ipynb" not in released_names(course):
        return None
    with replacing(archive) as scratch:
        scratch.write_bytes(student_zip(released_files(course) | data_files(course)))
    return archive
