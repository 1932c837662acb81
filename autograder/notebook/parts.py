"""The assignment's marked parts, as a TA meets them."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from autograder.notebook.guides import notes_in

STUB_LINES = {"YOUR ANSWER HERE", "# YOUR CODE HERE", "raise NotImplementedError()", ""}
_NOT_HANDED_OUT = re.compile(
    r"(?sm)^[^\n]*BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?END \1[^\n]*"
)


@dataclass(frozen=True)
class Part:
    column: str
    cell: str  # the id of the cell that holds its points
    # Each has a comment box. A part with no such cell gets a name for one.
    answer_cells: tuple[str, ...]
    version: str  # changes with what students are given for it
    question: str = ""  # Markdown, where a TA marks the answer
    guide: str = ""  # the solved cell, with its markers
    written: bool = False  # in words, not in code
    stub: str = ""  # what students find in the answer's cell

    @property
    def notes(self) -> str:
        """The model answer and any advice, as Markdown."""
        notes = notes_in(self.guide)
        return notes if self.written or not notes else f"````\n{notes}\n````"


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


def handed_out(cell: NotebookNode) -> str:
    """What students get of a solved cell, apart from the stub."""
    public = _NOT_HANDED_OUT.sub("", cell.source)
    return "" if is_answer(cell) and "BEGIN SOLUTION" not in cell.source else public


def parts_of(notebook: NotebookNode) -> dict[str, Part]:
    """An answer cell belongs to the first graded cell from there on, or else to the last one."""
    parts, answers, text = dict[str, Part](), list[str](), ""
    given, since_text = list[str](), list[str]()
    graded = [grade_id(cell) for cell in grade_cells(notebook)]
    for place, cell in enumerate(notebook.cells):
        if is_answer(cell):
            answers.append(grade_id(cell))
            given += [*since_text, handed_out(cell)]
            since_text = []
        elif grade_id(cell) in graded:
            given.append(handed_out(cell))
        elif cell.cell_type == "markdown":
            text, since_text = cell.source, [cell.source]
        else:
            since_text.append(cell.source)
        if grade_id(cell) in graded:
            if grade_id(cell) == graded[-1]:
                answers += map(grade_id, filter(is_answer, notebook.cells[place + 1 :]))
            part = _part(cell, answers, text, _version(given))
            parts[part.column] = part
            answers, text, given, since_text = [], "", [], []
    return parts


def without_points(text: str) -> str:
    """Other points, another task number or other spacing leave a question as it was."""
    return re.sub(r"\b[\d.]{1,9} points?|Task \d+", "", " ".join(text.split()))


def _version(texts: list[str]) -> str:
    return hashlib.sha256(without_points("\n".join(texts)).encode()).hexdigest()[:8]


def _part(cell: NotebookNode, answers: list[str], text_above: str, version: str) -> Part:
    column = column_of(grade_id(cell))
    boxes = tuple(answers or [f"{column}_comment"])
    if not is_answer(cell):
        return Part(column, grade_id(cell), boxes, version)
    written = cell.cell_type == "markdown"
    return Part(
        column, grade_id(cell), boxes, version, text_above, cell.source, written, handed_out(cell)
    )
