"""The assignment's marked parts, as a TA meets them."""

import hashlib
import itertools
import re
from dataclasses import dataclass, replace
from typing import Any

from nbformat import NotebookNode

from autograder.notebook.guides import notes_in

COLUMN = "part"  # in a cell's metadata, where its id does not give its column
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


def column_for(cell: NotebookNode) -> str:
    return cell.metadata.get(COLUMN) or column_of(grade_id(cell))


def points_of(cell: NotebookNode) -> float:
    return cell.metadata.nbgrader.get("points") or 0


def is_graded(cell: NotebookNode) -> bool:
    """Not the self-check, which is a grade cell of no points only so that Validate sees it."""
    flags = cell.metadata.get("nbgrader", {})
    is_self_check = grade_id(cell) == "self_check" and not flags.get("points")
    return bool(flags.get("grade") or flags.get("task")) and not is_self_check


def is_answer(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def is_test(cell: NotebookNode) -> bool:
    """Every other graded cell is marked by a TA."""
    is_code = cell.cell_type == "code" and not cell.metadata.get("nbgrader", {}).get("task")
    return is_code and is_graded(cell) and not is_answer(cell)


def grade_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return list(filter(is_graded, notebook.cells))


def by_column(notebook: NotebookNode) -> dict[str, list[NotebookNode]]:
    """The graded cells. Only tests can share a column."""
    columns: dict[str, list[NotebookNode]] = {}
    for cell in grade_cells(notebook):
        columns.setdefault(column_for(cell), []).append(cell)
    return columns


def box_of(cell: NotebookNode) -> str:
    """What nbgrader's gradebook calls the one box for this cell's column."""
    return f"{column_for(cell)}_test" if COLUMN in cell.metadata else grade_id(cell)


def handed_out(cell: NotebookNode) -> str:
    """What students get of a solved cell, apart from the stub."""
    public = _NOT_HANDED_OUT.sub("", cell.source)
    return "" if is_answer(cell) and "BEGIN SOLUTION" not in cell.source else public


def parts_of(notebook: NotebookNode) -> dict[str, Part]:
    """An answer cell belongs to the part that has its name, or else to the next graded cell, or the last."""
    parts, since = dict[str, Part](), list[NotebookNode]()
    graded = [grade_id(cell) for cell in grade_cells(notebook)]
    for place, cell in enumerate(notebook.cells):
        since.append(cell)
        if is_graded(cell):
            later = notebook.cells[place + 1 :] if grade_id(cell) == graded[-1] else []
            part = _part(since, list(filter(is_answer, later)))
            parts[part.column], since = _joined(parts.get(part.column), part), []
    homes = {cell: part.column for part in parts.values() for cell in part.answer_cells}
    homes |= {
        grade_id(c): column_for(c)
        for c in notebook.cells
        if is_answer(c) and column_for(c) in parts
    }
    for column, part in parts.items():
        own = tuple(cell for cell, home in homes.items() if home == column)
        parts[column] = replace(part, answer_cells=own or (f"{column}_comment",))
    return parts


def _joined(first: Part | None, more: Part) -> Part:
    if not first:
        return more
    version = hashlib.sha256(f"{first.version}{more.version}".encode()).hexdigest()[:8]
    return replace(first, answer_cells=first.answer_cells + more.answer_cells, version=version)


def without_points(text: str) -> str:
    """Other points, another task number or other spacing leave a question as it was."""
    return re.sub(r"\([\d.]{1,9} points?\)|\bTask \d+", "", " ".join(text.split()))


def _part(cells: list[NotebookNode], later_answers: list[NotebookNode]) -> Part:
    """`cells` run from the last graded cell to this part's own."""
    cell, answers = cells[-1], [place for place, one in enumerate(cells) if is_answer(one)]
    column = column_for(cell)
    boxes = tuple(map(grade_id, [*(cells[place] for place in answers), *later_answers]))
    questions = [_question_above(cells[:place]) for place in answers]
    given = [
        *(one for question in questions for one in question),
        *(cells[n] for n in answers),
        cell,
    ]
    version = hashlib.sha256(without_points("\n".join(map(handed_out, given))).encode()).hexdigest()
    part = Part(column, grade_id(cell), boxes, version[:8])
    written = cell.cell_type == "markdown"
    if is_test(cell):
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
