"""Made-up lessons that run in a second, and a release that does not run the assignment."""

import re

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring.release import release
from autograder.core.marks import Mark, Result
from autograder.course.loading import load_course

ANSWER = {"grade": False, "grade_id": "one", "locked": False, "schema_version": 3, "solution": True}


def write_lesson(term, name, *sources, declared=True):
    """A source that starts with "md:" is Markdown."""
    cells = [new_markdown_cell(f"# Lesson {name}", id="title")]
    for number, source in enumerate(sources):
        new_cell = new_markdown_cell if source.startswith("md:") else new_code_cell
        metadata = {"nbgrader": ANSWER} if "BEGIN SOLUTION" in source else {}
        cells.append(new_cell(source.removeprefix("md:"), id=f"c{number}", metadata=metadata))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, term / "solutions" / f"{name}.ipynb")
    settings = (term / "course.toml").read_text(encoding="utf-8")
    if declared and f'"{name}"' not in settings:
        settings = re.sub(r"(lessons = \[[^\]]*)", rf'\1"{name}", ', settings)
        (term / "course.toml").write_text(settings, encoding="utf-8")


def perfect_marker(content):
    return Result({"model": Mark(float(content == b"solved"))})


def quick_release(term, **options):
    return release(load_course(term), perfect_marker, b"solved", **options)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
