"""The assignment's marked parts, as a TA meets them."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from autograder.core.sources import column_of, grade_cells, grade_id

_MARKERS = re.compile(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*$")


@dataclass(frozen=True)
class Part:
    column: str
    cell: str  # the id of the cell that holds its points
    answer_cells: tuple[
        str, ...
    ]  # each has a comment box; a part with no such cell gets a name for one
    question: str = ""  # Markdown, for a written answer
    guide: str = ""
    written: bool = False


def is_answer(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def parts_of(notebook: NotebookNode) -> dict[str, Part]:
    """An answer cell belongs to the first graded cell from there on, or else to the last one."""
    parts, answers, text = dict[str, Part](), list[str](), ""
    graded = [grade_id(cell) for cell in grade_cells(notebook)]
    for place, cell in enumerate(notebook.cells):
        answers += [grade_id(cell)] * is_answer(cell)
        if (name := grade_id(cell)) in graded:
            if name == graded[-1]:
                answers += map(grade_id, filter(is_answer, notebook.cells[place + 1 :]))
            written = is_answer(cell) and cell.cell_type == "markdown"
            guide = _MARKERS.sub("", cell.source).strip() * is_answer(cell)
            guide = guide if written or not guide else f"````\n{guide}\n````"
            column = column_of(name)
            answers = answers or [f"{column}_comment"]
            parts[column] = Part(
                column, name, tuple(answers), text * is_answer(cell), guide, written
            )
            answers, text = [], ""
        elif cell.cell_type == "markdown":
            text = cell.source
    return parts
