"""`w2vlab new`: start a lab from an nbgrader source notebook."""

import json
import re
from datetime import date, timedelta
from pathlib import Path

import nbformat
import tzlocal
from nbformat import NotebookNode

from autograder.authoring.layout import lay_out
from autograder.course.assignment_file import read_notebook
from autograder.course.sources import refuse_unfit
from autograder.notebook.columns import join_tests, name_columns
from autograder.notebook.parts import by_column, points_of
from labcheck import LabError

_MOST_BYTES = 100_000_000  # of the files that go with the notebook
_HIDDEN_TESTS = re.compile(r"(?s)BEGIN HIDDEN TESTS.*?END HIDDEN TESTS")
_SETTINGS = """\
# What changes from term to term. Edit this file, then run `w2vlab release`.

[lab]
name = "{name}" # students hand in {name}_<student id>.ipynb
term = ""
deadline = {deadline} 23:59:00
time_zone = "{zone}"
package = "" # none: the notebook is all there is

[points] # They come from the cells. Give a part other points here, and its cells are scaled to them.
{points}

[late]
percent_per_day = 0 # of the earned mark, for each day or part of a day

[extensions] # a student's own deadline
# "111000001" = {deadline} 23:59:00

[publish]
assignment = {assignment}
files = {files} # in solutions/student/. Those in solutions/hidden/ go to the tests alone

[limits]
seconds = 600      # for one notebook
stall_seconds = 60 # for one cell
"""


def new_lab(folder: Path, source: Path) -> None:
    notebook = _prepared(source)
    if taken := [name for name in ("course.toml", "solutions") if (folder / name).exists()]:
        raise LabError(f"{folder} has {taken[0]} already. Nothing was changed. Name a new folder.")
    name = re.sub(r"^[^A-Za-z]", r"Lab\g<0>", re.sub(r"[^A-Za-z0-9_-]+", "_", source.stem))[:40]
    public, hidden, others = _files_beside(source, notebook)
    files = {f"solutions/{name}.ipynb": (nbformat.v4.writes(notebook) + "\n").encode()}
    for place, names in (("student", public), ("hidden", hidden)):
        files |= {f"solutions/{place}/{one}": (source.parent / one).read_bytes() for one in names}
    join_tests(notebook, (), ())
    points = {column: sum(map(points_of, cells)) for column, cells in by_column(notebook).items()}
    files["course.toml"] = _SETTINGS.format(
        name=name,
        deadline=(deadline := date.today() + timedelta(days=14)),
        zone=tzlocal.get_localzone_name() or "UTC",
        points="\n".join(f"# {column} = {most:g}" for column, most in points.items()),
        assignment=json.dumps(f"{name}.ipynb"),
        files=json.dumps(public, ensure_ascii=False),
    ).encode()
    lay_out(files, folder)
    print(f"{name} has {sum(points.values()):g} points:")
    print(*(f"  {column}: {most:g}" for column, most in points.items()), sep="\n")
    for lead, names in {
        "Students and the tests get": public,
        "Only the tests get": hidden,
        "Left out, as the notebook does not name them (see [publish] to add one)": others[:20],
    }.items():
        if names:
            print(f"{lead}: {', '.join(names)}")
    settings = folder / "course.toml"
    print(f"\nSet the deadline in {settings}: it is {deadline} for now.")
    print(f"Then run: w2vlab release --course {settings}")


def _prepared(source: Path) -> NotebookNode:
    notebook = read_notebook(source)
    if not by_column(notebook):
        raise LabError(
            f"{source} has no graded cell. Mark the cells with nbgrader's toolbar first."
        )
    if any("checksum" in cell.metadata.get("nbgrader", {}) for cell in notebook.cells) and any(
        re.search("(?m)^[ #]*YOUR (CODE|ANSWER) HERE", cell.source) for cell in notebook.cells
    ):
        raise LabError(f"{source} is a student's copy. Give the one in nbgrader's folder `source`.")
    kernel = notebook.metadata.setdefault(
        "kernelspec", {"name": "python3", "display_name": "Python 3"}
    )
    if (language := kernel.get("language", "python")).lower() != "python":
        raise LabError(f"{source} is in {language}, and w2vlab runs only Python.")
    refuse_unfit(notebook, source)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs, cell.execution_count = [], None
    name_columns(notebook)
    return notebook


def _files_beside(source: Path, notebook: NotebookNode) -> tuple[list[str], list[str], list[str]]:
    """Those that students get, those that only hidden tests name, and all others.

    nbgrader hands out every file in the folder. We take only what the notebook names.
    """
    whole = "\n".join(cell.source for cell in notebook.cells)
    shown, folder = _HIDDEN_TESTS.sub("", whole), source.parent
    tops = [
        p for p in sorted(folder.iterdir()) if p != source and not p.name.startswith((".", "__"))
    ]
    named = [path for path in tops if _is_named(path, whole) and path.suffix != ".ipynb"]
    public, hidden, size = list[str](), list[str](), 0
    for top in named:
        for path in filter(Path.is_file, [top, *sorted(top.rglob("*"))]):
            name = path.relative_to(folder).as_posix()
            if "/." in name or "__pycache__" in name or path.suffix == ".ipynb":
                continue
            if (size := size + path.stat().st_size) > _MOST_BYTES:
                raise LabError(
                    f"The files that {source} names have more than {_MOST_BYTES // 10**6} MB."
                )
            is_secret = path.name in whole and path.name not in shown
            (public if _is_named(top, shown) and not is_secret else hidden).append(name)
    return public, hidden, [path.name for path in tops if path not in named]


def _is_named(path: Path, text: str) -> bool:
    name, stem = re.escape(path.name), re.escape(path.stem)
    ways = (
        [rf"""["'(/]{name}/""", rf"""["']{name}["']"""]
        if path.is_dir()
        else [rf"(?<![\w.-]){name}\b"]
    )
    if path.is_dir() or path.suffix == ".py":
        ways.append(rf"(?m:^\s*(from|import) +{stem}\b)")
    return bool(re.search("|".join(ways), text))
