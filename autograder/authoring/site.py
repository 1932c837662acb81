"""A static site of the executed lessons. It is built from the release, which has no answers."""

import tempfile
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from tqdm import tqdm

from autograder.authoring.execution import execute
from autograder.authoring.generation import generate, left_out, student_zip
from autograder.authoring.layout import data_files, lay_out
from autograder.authoring.pages import Link, Neighbours, page, title
from autograder.authoring.release import MarkWork, archive_path, prove
from autograder.authoring.summary import left_out_text
from autograder.course.course import Course
from autograder.course.sources import fill_text
from autograder.files import OurFiles


def build_site(course: Course, out: Path, mark_work: MarkWork, **environment: str) -> Path:
    """The lessons run with `environment`."""
    files = generate(course)
    OurFiles(out).refuse_others(["index.html"])  # before the lessons take their minutes
    print(left_out_text(left_out(course)), end="", flush=True)
    prove(course, files, mark_work)
    notebooks, names = {}, [name for name in files if name.endswith(".ipynb")]
    # One folder for all, as a student has: a lesson may use what an earlier one saved.
    with tempfile.TemporaryDirectory() as folder:
        lay_out(
            {
                n: d
                for n, d in files.items()
                if n.split("/")[0] not in ("labcheck", *course.packages)
            },
            Path(folder),
        )
        for name in tqdm(names, "site", unit="page"):
            notebook = nbformat.reads(files[name].decode(), as_version=4)
            if name != f"{course.name}.ipynb":
                notebook = execute(notebook, Path(folder), **environment)
            notebooks[name.removesuffix(".ipynb")] = notebook
    return write_site(course, notebooks, student_zip(course, files | data_files(course)), out)


def write_site(
    course: Course, notebooks: dict[str, NotebookNode], zipped: bytes, out: Path
) -> Path:
    """Pages of an earlier build that are no longer published are removed."""
    links = [Link(title(notebook), f"{name}.html") for name, notebook in notebooks.items()]
    archive, contents = archive_path(course).name, Link("All lessons", "index.html")
    pages = {contents.address: page(_index(course, links, archive))}
    for before, link, after, notebook in zip(
        [None, *links], links, [*links[1:], None], notebooks.values(), strict=False
    ):
        pages[link.address] = page(notebook, Neighbours(contents, before, after))
    wanted = {name: text.encode() for name, text in pages.items()} | {archive: zipped}
    files = OurFiles(out)
    files.refuse_others(wanted)
    files.remove(*{*files.names()} - wanted.keys())
    for name, content in wanted.items():
        files.write(name, content)
    return out / contents.address


def _index(course: Course, links: list[Link], archive: str) -> NotebookNode:
    lines = [
        fill_text("# {{lab_title}}: ", course) + course.subject.title,
        fill_text("\n**Deadline: {{deadline}}.**\n", course),
        *(f"- [{link.text}]({quote(link.address)})" for link in links),
        f"\nTo run them, get [{archive}]({archive}).",
    ]
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("\n".join(lines))])
