"""A course with the tests' own settings, so that they pass in any term."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path

import nbformat

from autograder.authoring.generation import generate
from autograder.authoring.layout import lay_out
from autograder.authoring.manifest import Manifest
from autograder.course.loading import load_course
from autograder.course.sources import assignment_path
from autograder.notebook.parts import column_of, grade_cells, grade_id

CHECKOUT = Path(__file__).parents[1]


@functools.cache
def fixed_root():
    """course.toml, solutions/ and notebooks/, laid out as in a checkout. Do not edit them."""
    root = Path(tempfile.mkdtemp(prefix="w2vlab-term-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    shutil.copy(Path(__file__).with_suffix(".toml"), root / "course.toml")
    shutil.copytree(CHECKOUT / "solutions/student", root / "solutions/student")
    shutil.copy(CHECKOUT / "solutions/reference_curves.json", root / "solutions")
    listed = load_course(root).points
    notebook = nbformat.read(assignment_path(load_course(CHECKOUT)), as_version=4)
    added = [c for c in grade_cells(notebook) if column_of(grade_id(c)) not in listed]
    notebook.cells = [cell for cell in notebook.cells if cell not in added]
    nbformat.write(notebook, root / "solutions/Lab10.ipynb")
    files = generate(load_course(root))
    lay_out(files | {"release.json": Manifest(files=list(files)).content()}, root / "notebooks")
    return root


def copy_of_term(folder):
    """One that a test may edit."""
    return Path(shutil.copytree(fixed_root(), folder, dirs_exist_ok=True))
