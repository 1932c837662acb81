"""Find and read the instructor's notebooks in solutions/."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode, reader

from autograder.core.settings import did_you_mean
from autograder.notebook.parts import grade_cells, grade_id
from labcheck import LabError


def read_notebook(path: Path) -> NotebookNode:
    """Without the schema check, which would slow down every grading run."""
    try:
        return nbformat.convert(reader.reads(path.read_text(encoding="utf-8-sig")), 4)
    except (ValueError, KeyError, AttributeError, nbformat.ValidationError) as error:
        raise LabError(f"{path} is not a readable notebook: {error}") from None


def declared(folder: Path, key: str, name: str) -> Path:
    """The notebook that `publish.<key>` names."""
    there = {path.name: path for path in folder.glob("*.ipynb")}
    wanted = name.removeprefix("solutions/").removesuffix(".ipynb") + ".ipynb"
    if wanted not in there:
        hint = did_you_mean(wanted, there)
        raise LabError(f"course.toml: publish.{key} has {name}, which is not in {folder}.{hint}")
    return there[wanted]


def find_assignment(folder: Path, named: str, usual: str, answer_cell: str) -> Path:
    """The one that is named, or the usual one, or the only one with that cell or any graded cell."""
    if named:
        return declared(folder, "assignment", named)
    if (folder / usual).is_file():
        return folder / usual
    found = []
    for path in sorted(folder.glob("*.ipynb")):
        with suppress(LabError):
            notebook = read_notebook(path)
            ids: Collection[str] = list(map(grade_id, notebook.cells))
            found += (
                [path] if (answer_cell in ids if answer_cell else grade_cells(notebook)) else []
            )
    if len(found) != 1:
        what = f"a cell with the id `{answer_cell}`" if answer_cell else "graded cells"
        raise LabError(
            f"{len(found)} notebooks in {folder} have {what}. "
            "Name the assignment in course.toml, as publish.assignment."
        )
    return found[0]
