"""Small labs on other subjects, as an instructor would write them for nbgrader."""

import copy

import nbformat
from nbformat import v4

from autograder.authoring.generation import generate
from autograder.commands.new import new_lab
from autograder.course.loading import load_course
from autograder.course.markers import marker_for_own_code
from autograder.notebook.parts import grade_id

_FLAGS = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}


def cell(source, name="", kind="code", **flags):
    made = (v4.new_code_cell if kind == "code" else v4.new_markdown_cell)(source)
    if name:
        made.metadata.nbgrader = _FLAGS | {"grade_id": name} | flags
    return made


def answer(name, head, *lines):
    body = "".join(f"    {line}\n" for line in ("### BEGIN SOLUTION", *lines, "### END SOLUTION"))
    return cell(f"{head}\n{body}", name, solution=True)


def checking(name, points, visible, hidden=""):
    secret = hidden and f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return cell(visible + secret, name, grade=True, locked=True, points=points)


def write_source(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(v4.new_notebook(cells=list(cells), metadata={"kernelspec": kernel}), path)
    return path


def filled_in(handout, **answers):
    notebook = copy.deepcopy(handout)
    for one in notebook.cells:
        one.source = answers.get(grade_id(one), one.source)
    return notebook


class OtherLab:
    def __init__(self, folder, *cells, settings=("", "")):
        new_lab(folder / "lab", write_source(folder / "source/Stats.ipynb", cells))
        file = folder / "lab/course.toml"
        file.write_text(file.read_text().replace(*settings))
        self.course = load_course(file)
        self.marker, self.files = marker_for_own_code(self.course), generate(self.course)
        self.handout = nbformat.reads(self.files["Stats.ipynb"].decode(), 4)

    def marks(self, notebook=None, modules=None, **answers):
        content = v4.writes(notebook or filled_in(self.handout, **answers)).encode()
        return self.marker.mark(content, "", modules).marks
