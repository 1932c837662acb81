"""The assignment's marked parts, as a TA meets them."""

import hashlib
import itertools
import re
from dataclasses import dataclass, replace
from typing import Any

from nbformat import NotebookNode

from autograder.notebook.guides import notes_in

STUB_LINES = {"YOUR ANSWER HERE", "# YOUR CODE HERE", "raise NotImplementedError()", ""}
_PASTED = re.compile(r"!\[[^\]]*\]\(attachment:[^)]*\)")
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
    asked: tuple[str, ...] = ()  # the question's cells, as Markdown, where a TA marks the answer
    guide: str = ""  # the solved cell, with its markers
    written: bool = False  # in words, not in code
    stub: str = ""  # what students find in the answer's cell
    pictures: tuple[str, ...] = ()  # those pasted into the question, in base64

    @property
    def question(self) -> str:
        return _PASTED.sub("", "\n\n".join(self.asked))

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
    parts, since = dict[str, Part](), list[NotebookNode]()
    graded = [grade_id(cell) for cell in grade_cells(notebook)]
    for place, cell in enumerate(notebook.cells):
        since.append(cell)
        if grade_id(cell) in graded:
            later = notebook.cells[place + 1 :] if grade_id(cell) == graded[-1] else []
            part = _part(since, list(filter(is_answer, later)))
            parts[part.column], since = part, []
    return parts


def without_points(text: str) -> str:
    """Other points, another task number or other spacing leave a question as it was."""
    return re.sub(r"\([\d.]{1,9} points?\)|\bTask \d+", "", " ".join(text.split()))


def _part(cells: list[NotebookNode], later_answers: list[NotebookNode]) -> Part:
    """`cells` run from the last graded cell to this part's own."""
    cell, answers = cells[-1], [place for place, one in enumerate(cells) if is_answer(one)]
    column = column_of(grade_id(cell))
    boxes = tuple(map(grade_id, [*(cells[place] for place in answers), *later_answers]))
    questions = [_question_above(cells[:place]) for place in answers]
    given = [
        *(one for question in questions for one in question),
        *(cells[n] for n in answers),
        cell,
    ]
    version = hashlib.sha256(without_points("\n".join(map(handed_out, given))).encode()).hexdigest()
    part = Part(column, grade_id(cell), boxes or (f"{column}_comment",), version[:8])
    written = cell.cell_type == "markdown"
    if not (is_answer(cell) or written):
        return part
    asked = [one for question in questions for one in question] if is_answer(cell) else [cell]
    pasted = (kinds for one in asked for kinds in one.get("attachments", {}).values())
    return replace(
        part,
        asked=tuple(map(_as_markdown, asked)),
        guide=cell.source,
        written=written,
        stub=handed_out(cell),
        pictures=tuple("".join(data) for kinds in pasted for data in kinds.values()),
    )


def _question_above(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Back to the cell that has a heading or asks something, but never past another answer."""
    found: list[NotebookNode] = []
    for cell in itertools.takewhile(lambda cell: not grade_id(cell), reversed(cells)):
        found.insert(0, cell)
        if cell.cell_type == "markdown" and re.search(r"(?m)^#|[?？]", cell.source):
            return found
    return list(itertools.dropwhile(lambda cell: cell.cell_type != "markdown", found))


def _as_markdown(cell: NotebookNode) -> str:
    return f"````\n{handed_out(cell)}\n````" if cell.cell_type == "code" else handed_out(cell)
