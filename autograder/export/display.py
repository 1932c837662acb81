"""A submission as the formgrader shows it."""

import copy
from collections.abc import Sequence

from nbformat import NotebookNode, v4

from autograder.core.marks import Result
from autograder.core.reasons import Reason
from autograder.export.answers import Shown, pieces_of
from autograder.export.markup import MAX_CHARACTERS
from autograder.notebook.outputs import picture, printed_text
from autograder.notebook.parts import box_of, by_column, column_for, grade_id, is_answer, points_of
from labcheck.cells import Cell

MAX_CELLS, MAX_OUTPUTS = 300, 20
_OPEN_IT = "The student's page has a link to the file itself."


def formgrader_notebook(
    template: NotebookNode, cells: list[Cell], result: Result, review: Sequence[Reason] = ()
) -> NotebookNode:
    """The marks first, then the student's cells. Each mark and comment box appears exactly once."""
    # A graded answer's own cell holds its box, where the gradebook has that under the cell's id.
    boxed = {box_of(cells[0]): cells for cells in by_column(template).values()}
    answers = {grade_id(cell): cell for cell in template.cells if is_answer(cell)}
    places = {cell.grade_id: place for place, cell in enumerate(cells) if cell.grade_id in answers}
    answer_at = {place: name for name, place in (places | result.answer_cells).items()}

    shown = [v4.new_code_cell("\n".join(f"# OPEN: {one.text}" for one in review))] if review else []
    shown += [_mark_cell(cells, result) for name, cells in boxed.items() if name not in answers]
    for place, cell in enumerate(cells):
        if place in answer_at or (place < MAX_CELLS and _worth_showing(cell, template)):
            shown.append(_student_cell(cell))
            if place in answer_at:
                shown[-1].metadata.nbgrader = _flags(answers[answer_at[place]])
    if len(cells) > MAX_CELLS:
        shown.append(v4.new_code_cell(f"# Only the first {MAX_CELLS} cells are shown. {_OPEN_IT}"))
    for name in answers:
        if name not in answer_at.values():
            metadata = {"nbgrader": _flags(answers[name])}
            shown.append(
                v4.new_code_cell("# No cell of the upload has this id.", metadata=metadata)
            )
    return v4.new_notebook(cells=shown, metadata={"kernelspec": template.metadata.kernelspec})


def _worth_showing(cell: Cell, template: NotebookNode) -> bool:
    handout = any(cell.source == own.source for own in template.cells if own.cell_type != "code")
    return not (handout and not cell.attachments) and not (
        cell.grade_id.endswith("_test") and not cell.outputs
    )


def _flags(answer: NotebookNode) -> NotebookNode:
    flags = copy.deepcopy(answer.metadata.nbgrader)
    if box_of(answer) != grade_id(answer):
        flags.grade = False
    return flags


def _mark_cell(graded: list[NotebookNode], result: Result) -> NotebookNode:
    column = column_for(graded[0])
    lines = [f"Unreadable: {result.unreadable}"]
    if mark := result.marks.get(column):
        lines = [f"REVIEW: {reason.text}" for reason in mark.review]
        lines += [fault.text for fault in mark.faults] or (["Passed."] if mark.credit else [])
    output = v4.new_output("stream", name="stdout", text="\n".join(lines))
    flags = {"grade_id": box_of(graded[0]), "points": round(sum(map(points_of, graded)), 6)}
    flags |= {"grade": True, "solution": False, "task": False}
    metadata = {"nbgrader": graded[0].metadata.nbgrader | flags}
    return v4.new_code_cell(f"# {column}", metadata=metadata, outputs=[output])


def _student_cell(cell: Cell) -> NotebookNode:
    """Always a code cell: the formgrader would run HTML in Markdown and raw ones."""
    outputs, source = [], cell.source[:MAX_CHARACTERS]
    pasted = [{"image/png": one.content.partition(",")[2]} for one in _pictures_in(cell)]
    if len(cell.source) > len(source) or len(cell.outputs) > MAX_OUTPUTS:
        source += f"\n# This cell or its output is cut short. {_OPEN_IT}"
    for output in [*cell.outputs[-MAX_OUTPUTS:], *pasted]:
        if found := picture(output):
            outputs.append(v4.new_output("display_data", {found[0]: found[1]}))
        elif text := printed_text(output):
            outputs.append(v4.new_output("stream", name="stdout", text=text + "\n"))
    return v4.new_code_cell(source, outputs=outputs)


def _pictures_in(cell: Cell) -> list[Shown]:
    """Those pasted into its text. A code cell's are among its outputs."""
    pieces = [] if cell.kind == "code" else pieces_of([cell])
    return [piece for piece in pieces if piece.kind == "picture"]
