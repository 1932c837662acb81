"""The whole lab on the sample: a lesson as HTML, a student zip, and a graded synthetic class.

It works on a copy of the course that has a coding task and a written question switched on.
"""

import os
import re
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
from autograder.authoring.layout import data_files, released_files, released_names
from autograder.authoring.pages import page
from autograder.authoring.release import archive_path, prove
from autograder.core.rows import Row
from autograder.course.course import Course
from autograder.course.loading import load_course
from autograder.course.markers import marker_for_own_code
from autograder.course.sources import source_notebooks
from autograder.files import OurFiles
from autograder.grading.pipeline import grade
from labcheck import LabError
from labcheck.files import replacing
from w2vgrade.commands.demo_class import (
    DOWNLOAD,
    ROSTER,
    SOLUTION,
    WRITTEN,
    run_students,
    write_demo_class,
)
from w2vlab.corpus import load_corpus

_MORE_POINTS = {"gradient": 20, WRITTEN: 10}
_COURSE = "demo-course"


def run_demo(course: Course, out: Path, every_lesson: bool = False) -> None:
    if course.root.is_relative_to((out / _COURSE).resolve()):
        raise LabError(
            f"The demo would overwrite {out / _COURSE}, your course. Choose another --out."
        )
    ours = _cleared(out)
    print(load_corpus("sample"), flush=True)
    demo = _with_more_tasks(course, ours)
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
    ours.write(f"solved/{demo.name}.html", page(runs[SOLUTION]))
    # The longest lessons come last in the course, so they start first.
    names = list(reversed(sources)) if every_lesson else list(sources)[2:3]
    lessons = side_by_side(lambda name: run(without_hidden_tests(sources[name])), names)
    for name, notebook in zip(names, tqdm(lessons, "lessons", len(names)), strict=True):
        ours.write(f"solved/{name}.html", page(notebook))
    prove(demo, files, marker.mark, nbformat.writes(runs[SOLUTION]).encode())
    for name, content in files.items():
        ours.write(f"{_COURSE}/notebooks/{name}", content)

    write_demo_class(demo, runs, ours)
    _print_class(demo, grade(out / DOWNLOAD, out / "grading", demo, out / ROSTER, unconfined=True))
    ours.adopt("grading/state.json")
    if archive := _zip_last_release(course):
        print(f"\nThe student zip of the last release is {os.path.relpath(archive)}.")
    if not every_lesson:
        print("To run every lesson too: make demo ALL=1")
    print(f"""
Open these, in this order:
  1. {out / "solved" / f"{[*names[::-1], demo.name][0]}.html"}: what a student reads
  2. {out / "grading" / "class.html"}: the graded class, with each student's feedback
  3. make formgrader OUT={out / "grading"}: mark the written question, as a TA""")


def _cleared(out: Path) -> OurFiles:
    """Without what an earlier demo wrote. A grading folder is ours only as the demo left it."""
    files, grading = OurFiles(out), OurFiles(out / "grading")
    is_demos = files.is_ours("grading/state.json") or not (out / "grading/state.json").exists()
    files.refuse_others(
        [_COURSE, "solved", DOWNLOAD, ROSTER, *([] if is_demos else ["grading/state.json"])]
    )
    grading.remove(*(name for name in grading.names() if name != ".gitignore"))
    files.remove(*files.names())
    return files


def _with_more_tasks(course: Course, files: OurFiles) -> Course:
    for path in filter(Path.is_file, (course.root / "solutions").rglob("*")):
        files.write(f"{_COURSE}/{path.relative_to(course.root).as_posix()}", path.read_bytes())
    text = course.file.read_text(encoding="utf-8-sig")
    for column in (column for column in _MORE_POINTS if column not in course.points):
        text = re.sub(rf"(?m)^\s*{column}\s*=\s*0.*", "", text)
        line = f"{column} = {_MORE_POINTS[column]}"
        text = re.sub(r"(?m)^\s*\[\s*points\s*\].*", rf"\g<0>\n{line}", text)
    files.write(f"{_COURSE}/course.toml", text)
    return load_course(files.folder / _COURSE)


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
        scratch.write_bytes(student_zip(course, released_files(course) | data_files(course)))
    return archive
