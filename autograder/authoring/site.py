"""A static site of the executed lessons. It is built from the release, which has no answers."""

import tempfile
from pathlib import Path

import nbformat
from tqdm import tqdm

from autograder.authoring.execution import execute, title, write_html
from autograder.authoring.release import MarkWork, generate, prove, student_zip
from autograder.core.course import Course


def build_site(course: Course, out: Path, corpus: str, mark_work: MarkWork) -> Path:
    files = generate(course)
    prove(course, files, mark_work)
    links, names = [], [name for name in files if name.endswith(".ipynb")]
    with tempfile.TemporaryDirectory() as folder:
        for name in tqdm(names, "site", unit="page"):
            notebook = nbformat.reads(files[name].decode(), as_version=4)
            if name != f"{course.name}.ipynb":
                notebook = execute(notebook, Path(folder), W2VLAB_CORPUS=corpus)
            page = Path(name).with_suffix(".html").name
            links.append(f"- [{title(notebook)}]({page})")
            notebook.cells.append(nbformat.v4.new_markdown_cell("[All lessons](index.html)"))
            write_html(notebook, out / page)
    archive = f"{course.name}-student.zip"
    (out / archive).write_bytes(student_zip(files))
    contents = [
        f"# {course.name}: Word2Vec",
        "",
        *links,
        "",
        f"To run them, get [{archive}]({archive}).",
    ]
    index = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("\n".join(contents))])
    write_html(index, out / "index.html")
    return out / "index.html"
