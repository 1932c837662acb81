"""Synthetic notebooks, and a small synthetic class as an LMS would deliver it."""

import copy
import zipfile
from datetime import timedelta
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from autograder.core.course import Course
from autograder.core.sources import grade_id
from autograder.tasks.word2vec.synthetic import RIGHT, WRONG


def with_answer(notebook: NotebookNode, answer: str) -> NotebookNode:
    """A copy whose `model` cell holds the answer's class, with its other cells around it."""
    notebook = copy.deepcopy(notebook)
    place = next(i for i, cell in enumerate(notebook.cells) if grade_id(cell) == "model")
    cells = [nbformat.v4.new_code_cell(source) for source in answer.split("# %%\n")]
    holder = next((cell for cell in cells if "class Word2Vec" in cell.source), cells[-1])
    holder.metadata = notebook.cells[place].metadata
    notebook.cells[place : place + 1] = cells
    return notebook


def write_demo_class(course: Course, solved: NotebookNode, folder: Path) -> tuple[Path, Path]:
    """The LMS's zip and the roster. The saved plots in every answer are the solved notebook's."""

    def answered(answer: str) -> str:
        return nbformat.writes(with_answer(solved, answer))

    lab, on_time = course.name, course.deadline() - timedelta(hours=3)
    blank = (course.root / "notebooks" / f"{lab}.ipynb").read_text(encoding="utf-8")
    own_plots = with_answer(solved, RIGHT["with replacement"])
    for output in (output for cell in own_plots.cells for output in cell.get("outputs", [])):
        if "data" in output:
            output.data = {
                kind: output.data[kind]
                for kind in ("image/png", "text/plain")
                if kind in output.data
            }
    hostile = RIGHT["nested layers, no arguments"] + "# %%\nimport os\nos._exit(1)\n"
    students = {
        "the solution": nbformat.writes(solved),
        "right class beside a crashing cell": answered(hostile),
        "right but a day late": answered(RIGHT["numpy, distinct"]),
        "right with plots of its own": nbformat.writes(own_plots),
        "no correction term": answered(WRONG["no correction"][0]),
        "mean over the noise words": answered(WRONG["mean over noise"][0]),
        "the blank handout": blank,
        "a truncated file": nbformat.writes(solved)[:5_000],
        "nothing handed in": "",
    }
    download, roster = folder / "synthetic-class.zip", folder / "synthetic-roster.csv"
    lines = ["student_id,name,submitted_at"]
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (what, text) in enumerate(students.items(), 1):
            student_id, moment = f"90000000{number}", on_time + timedelta(days="late" in what)
            lines.append(f"{student_id},synthetic: {what},{moment.isoformat() if text else ''}")
            if text:
                archive.writestr(f"{student_id}(合成)/{lab}_{student_id}.ipynb", text)
    roster.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return download, roster
