"""The whole lab on the sample: lessons to HTML, a student zip, and a graded synthetic class.

It works on a copy of the course that has one extra task switched on.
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
from autograder.commands.demo_class import write_demo_class
from autograder.core.rows import Row
from autograder.course.course import Course
from autograder.course.markers import marker_for_own_code
from autograder.course.sources import source_notebooks
from autograder.grading.pipeline import grade
from autograder.tasks import load_course
from w2vlab import LabError
from w2vlab.corpus import load_corpus
from w2vlab.files import replacing

_EXTRA_TASK, _EXTRA_POINTS = "gradient", 20


def run_demo(course: Course, out: Path) -> None:
    print(load_corpus("sample"), flush=True)
    demo = _with_extra_task(course, out / "demo-course")
    marker, files, sources = marker_for_own_code(demo), generate(demo), source_notebooks(demo)

    def run(name: str) -> NotebookNode:
        return execute_as_student(demo, without_hidden_tests(sources[name]), files, **ONE_CORE)

    names, solved = list(reversed(sources)), {}  # the longest ones come last in the course
    for name, notebook in zip(
        names, tqdm(side_by_side(run, names), "notebooks", len(names)), strict=True
    ):
        solved[name] = notebook
        write_html(notebook, out / "solved" / f"{name}.html")
    prove(demo, files, marker.mark, nbformat.writes(solved[demo.name]).encode())
    lay_out(files, demo.root / "notebooks")

    shutil.rmtree(out / "grading", ignore_errors=True)
    download, roster = write_demo_class(demo, solved[demo.name], out, with_copy=True)
    _print_class(demo, grade(download, out / "grading", demo, roster, unconfined=True))
    print(f"\nSolved notebooks: {out / 'solved'}")
    print(f"Class page:       {out / 'grading' / 'class.html'}")
    print(f"As a TA:          make formgrader OUT={out / 'grading'}")
    if archive := _zip_last_release(course):
        print(
            f"Student zip:      {os.path.relpath(archive)} (the last release, with its own tasks)"
        )


def _with_extra_task(course: Course, folder: Path) -> Course:
    if course.root.is_relative_to(folder.resolve()):
        raise LabError(f"The demo would overwrite {folder}, your course. Choose another --out.")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(course.root / "solutions", folder / "solutions")
    text = course.file.read_text(encoding="utf-8-sig")
    if _EXTRA_TASK not in course.points:
        text = re.sub(rf"(?m)^\s*{_EXTRA_TASK}\s*=\s*0.*", "", text)
        text = re.sub(
            r"(?m)^\s*\[\s*points\s*\].*", rf"\g<0>\n{_EXTRA_TASK} = {_EXTRA_POINTS}", text
        )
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
