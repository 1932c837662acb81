import ast
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import nbformat

from autograder.core.settings import Limits
from autograder.course.markers import marker_for_own_code
from autograder.marking.marker import Marker
from autograder.notebook.handout import Handout
from autograder.store.workspace import Workspace
from autograder.upgrades.formats_1_and_2 import OldFolder
from w2vgrade.shared.handout import defined_in
from w2vgrade.shared.in_process import run_here

ROOT = Path(__file__).parents[1]
CLASS_COLUMNS = ("model", "curve", "neighbors")


def notebook_of(*sources):
    """A bare notebook with no metadata. `# %%` also starts a new cell."""
    cells = [part for source in sources for part in source.split("# %%\n")]
    return json.dumps({"cells": [{"cell_type": "code", "source": c} for c in cells]}).encode()


def zip_of(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


NO_HANDOUT = Handout(nbformat.v4.new_notebook(), {})


def class_from(source):
    return defined_in(source, "Word2Vec")


def mark_here(task, sources, student_id=""):
    """The way that `grade` marks a notebook of these cells, without the sandbox."""
    return Marker([task], run_here, Limits(), NO_HANDOUT).mark(notebook_of(*sources), student_id)


def told(mark):
    """What the student reads."""
    return " ".join(fault.text for fault in mark.faults)


def asked(mark):
    """What the TA reads."""
    return " ".join(reason.text for reason in mark.review)


def lesson_code(number):
    """A solved lesson's imports, functions, classes and capitalised constants."""
    (path,) = (ROOT / "solutions").glob(f"{number:02}_*.ipynb")
    namespace = {"__name__": "lesson"}
    for cell in nbformat.read(path, as_version=4).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else []:
            if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
                exec(ast.unparse(node), namespace)
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper():
                with suppress(NameError):  # it depends on the corpus, which is not loaded
                    exec(ast.unparse(node), namespace)
    return namespace


def credits(result):
    return [result.marks[column].credit for column in CLASS_COLUMNS]


def read_grades(folder):
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def copy_of_checkout(folder):
    from fixed_term import copy_of_term

    for name in ("autograder", "labcheck", "w2vgrade", "w2vlab"):
        shutil.copytree(ROOT / name, folder / name)
    return copy_of_term(folder)


def run_python(checkout, *arguments):
    """What Python prints when it runs on that checkout's code."""
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def add_written_question(pack):
    """Worth 3 points, in the column `why`."""
    path = pack / "solutions/Lab10.ipynb"
    notebook = nbformat.read(path, 4)
    flags = {"schema_version": 3, "locked": False, "task": False, "grade": True, "solution": True}
    guide = "=== BEGIN SOLUTION ===\nIt avoids $\\sum_w e^{s_w}$.\n=== END SOLUTION ==="
    notebook.cells += [
        nbformat.v4.new_markdown_cell("**Why** is NCE fast, for $k \\ll V$?"),
        nbformat.v4.new_markdown_cell(
            guide, metadata={"nbgrader": flags | {"grade_id": "why", "points": 1}}
        ),
    ]
    nbformat.write(notebook, path)
    replace_in(pack / "course.toml", "[points]", "[points]\nwhy = 3")


def from_format_1(submissions):
    """These, as they are read from a folder that kept only each file's path."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        zipfile.ZipFile(ROOT / "tests/released/360d0af/grading.zip").extract("gradebook.db", folder)
        empty = {"name": "", "digest": "", "doubts": [], "earlier_marks": {}}
        stored = [empty | {"student_id": s.student_id, "file": s.file} for s in submissions]
        old = OldFolder(
            workspace, {"format_version": 1, "lab": "Lab10", "tests": "", "submissions": stored}
        )
    return [record.uploads[-1].submission for record in old.students]


def release_of(course, **options):
    from autograder.authoring.release import release  # it loads nbgrader, which is slow

    return release(course, marker_for_own_code(course).mark, **options)
