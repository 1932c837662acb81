"""Synthetic notebooks, and a small synthetic class as an LMS would deliver it."""

import csv
import zipfile
from datetime import timedelta
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from autograder.authoring.preview import with_answer
from autograder.course.course import Course
from autograder.notebook.parts import grade_id
from autograder.tasks.report.synthetic import as_own
from autograder.tasks.word2vec.mistakes import MISTAKES
from autograder.tasks.word2vec.samplers import PLAIN, SAMPLERS


def write_demo_class(
    course: Course, solved: NotebookNode, folder: Path, with_copy: bool = False
) -> tuple[Path, Path]:
    """The LMS's zip and the roster. Each run is its student's own, unless `with_copy` adds one."""
    lab, on_time = course.name, course.calendar.deadline() - timedelta(hours=3)
    students: dict[str, tuple[str, str]] = {}

    def next_id() -> str:
        return str(900_000_001 + len(students))

    def own(answer: str = "", cell_id: str = "model") -> NotebookNode:
        return as_own(with_answer(solved, answer, cell_id) if answer else solved, next_id())

    def add(what: str, work: NotebookNode | str) -> None:
        students[next_id()] = what, work if isinstance(work, str) else nbformat.writes(work)

    add("the solution", own())
    add("right class beside a crashing cell", _crashing(own(PLAIN)))
    add("right but a day late", own(SAMPLERS["per pair, distinct"]))
    add("right with plots of its own", _only_pictures(own(SAMPLERS["with replacement"])))
    add("no correction term", own(MISTAKES["no correction"].answer))
    add("mean over the noise words", own(MISTAKES["mean over noise"].answer))
    add("the blank handout", (course.root / "notebooks" / f"{lab}.ipynb").read_text("utf-8"))
    add("a truncated file", nbformat.writes(solved)[:5_000])
    add("nothing handed in", "")
    for task in (task for task in course.tasks if task.optional and task.mistakes()):
        name, mistake = next(iter(task.mistakes().items()))
        add(f"{task.answer_cell} task: {name}", own(mistake.answer, task.answer_cell))
    if with_copy:
        lender, lent = next_id(), own()
        add("a run that was passed on", lent)
        add(f"a copy of the run of {lender}", lent)

    download, roster = folder / "synthetic-class.zip", folder / "synthetic-roster.csv"
    rows = [["student_id", "name", "submitted_at"]]
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for student_id, (what, text) in students.items():
            moment = on_time + timedelta(days=what.endswith("a day late"))
            rows.append([student_id, f"synthetic: {what}", moment.isoformat() if text else ""])
            if text:
                archive.writestr(f"{student_id}(合成)/{lab}_{student_id}.ipynb", text)
    with roster.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    return download, roster


def _crashing(notebook: NotebookNode) -> NotebookNode:
    place = 1 + [grade_id(cell) for cell in notebook.cells].index("model")
    notebook.cells.insert(place, nbformat.v4.new_code_cell("import os\nos._exit(1)\n"))
    return notebook


def _only_pictures(notebook: NotebookNode) -> NotebookNode:
    """As if the student had drawn with matplotlib, which saves no record of the numbers."""
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if "data" in output:
            output.data = {k: v for k, v in output.data.items() if k in ("image/png", "text/plain")}
    return notebook
