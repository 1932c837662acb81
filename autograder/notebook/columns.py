"""Which column of the marks each graded cell counts for."""

import ast
import re
from collections.abc import Collection

from nbformat import NotebookNode

from autograder.notebook.parts import COLUMN, column_for, grade_cells, grade_id, is_answer, is_test
from labcheck.notebook.statements import parsing
from labcheck.syntax import parse_or_skip

RESERVED = {"student_id", "status", "total", "late_penalty", "submitted_at", "file", "name"}
RESERVED |= {"review", "notes", "comments"}


def join_tests(notebook: NotebookNode, listed: Collection[str], taken: Collection[str]) -> None:
    """Give each test the column of its answer, unless its own is `listed` in course.toml.

    Where the answer's name is `taken`, or a TA marks it, its tests share the first one's name.
    """
    by_hand = {column_for(cell) for cell in grade_cells(notebook) if not is_test(cell)}
    answers, firsts = list[NotebookNode](), dict[str, str]()
    for cell in notebook.cells:
        if is_answer(cell) and cell.cell_type == "code":
            answers.append(cell)
        elif (
            is_test(cell)
            and answers
            and not (COLUMN in cell.metadata or column_for(cell) in listed)
        ):
            column = column_for(_answer_to(cell, answers))
            if column in {*taken, *by_hand, *RESERVED}:
                column = firsts.setdefault(column, column_for(cell))
            cell.metadata[COLUMN] = column


def name_columns(notebook: NotebookNode) -> None:
    """Where nbgrader made up a cell's id, name its column after its function, or its heading."""
    used, heading = {*map(column_for, notebook.cells), *RESERVED}, ""
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and not is_answer(cell):
            heading = [heading, *re.findall(r"(?m)^#+ +([^(\[:\n]+)", cell.source)][-1]
        is_made_up = re.fullmatch("cell-[0-9a-f]{16}", column_for(cell))
        has_column = is_answer(cell) or (cell in grade_cells(notebook) and not is_test(cell))
        if has_column and (is_made_up or column_for(cell) in RESERVED):
            words = [*functions_in(cell), heading.lower()][0]
            name = (
                re.sub(r"[^A-Za-z0-9]+", "_", words).strip("_")[:30].removesuffix("_test")
                or "question"
            )
            free = (
                name if number == 1 else f"{name}_{number}" for number in range(1, len(used) + 2)
            )
            cell.metadata[COLUMN] = next(one for one in free if one not in used)
            used.add(cell.metadata[COLUMN])


def functions_in(cell: NotebookNode) -> list[str]:
    """The functions and classes that it defines at its top level."""
    return [
        node.name for node in _tree(cell).body if isinstance(node, ast.FunctionDef | ast.ClassDef)
    ]


def _answer_to(test: NotebookNode, above: list[NotebookNode]) -> NotebookNode:
    """The last one that defines a name which the test uses, or else the last of all."""
    used = _names(test, ast.Load)
    defining = [one for one in above if used.intersection([*functions_in(one), *_assigned(one)])]
    named = [one for one in above if grade_id(one) == column_for(test)]
    return (named or defining or above)[-1]


def _assigned(cell: NotebookNode) -> set[str]:
    lines = (node for node in _tree(cell).body if isinstance(node, ast.Assign | ast.AnnAssign))
    nodes = (node for line in lines for node in ast.walk(line) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, ast.Store)}


def _names(cell: NotebookNode, use: type) -> set[str]:
    return {
        n.id for n in ast.walk(_tree(cell)) if isinstance(n, ast.Name) and isinstance(n.ctx, use)
    }


def _tree(cell: NotebookNode) -> ast.Module:
    with parsing():
        return parse_or_skip(cell.source if cell.cell_type == "code" else "")
