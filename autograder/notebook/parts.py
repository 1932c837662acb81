"""The assignment's marked parts, as a TA meets them."""

import re
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

_MARKERS = re.compile(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*$")


@dataclass(frozen=True)
class Part:
    column: str
    cell: str  # the id of the cell that holds its points
    # Each has a comment box. A part with no such cell gets a name for one.
    answer_cells: tuple[str, ...]
    question: str = ""  # Markdown, for a written answer
    guide: str = ""
    written: bool = False


def grade_id(cell: Any) -> str:
    return cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")


def column_of(cell_id: str) -> str:
    """The marks of the cell `x_test` go to the column `x`."""
    return cell_id.removesuffix("_test")


def grade_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Without the self-check, which is a grade cell of no points only so that Validate sees it."""
    graded = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("grade")]
    return [cell for cell in graded if grade_id(cell) != "self_check"]


def is_answer(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def parts_of(notebook: NotebookNode) -> dict[str, Part]:
    """An answer cell belongs to the first graded cell from there on, or else to the last one."""
    parts, answers, text = dict[str, Part](), list[str](), ""
    graded = [grade_id(cell) for cell in grade_cells(notebook)]
    for place, cell in enumerate(notebook.cells):
        if is_answer(cell):
            answers.append(grade_id(cell))
        if grade_id(cell) in graded:
            if grade_id(cell) == graded[-1]:
                answers += map(grade_id, filter(is_answer, notebook.cells[place + 1 :]))
            part = _part(cell, answers, text)
            parts[part.column] = part
            answers, text = [], ""
        elif cell.cell_type == "markdown":
            text = cell.source
    return parts


def _part(cell: NotebookNode, answers: list[str], text_above: str) -> Part:
    column = column_of(grade_id(cell))
    boxes = tuple(answers or [f"{column}_comment"])
    if not is_answer(cell):
        return Part(column, grade_id(cell), boxes)
    written, guide = cell.cell_type == "markdown", _MARKERS.sub("", cell.source).strip()
    if guide and not written:
        guide = f"````\n{guide}\n````"
    return Part(column, grade_id(cell), boxes, text_above, guide, written)
