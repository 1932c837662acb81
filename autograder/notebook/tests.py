"""An instructor's test cells, and where they go in a student's notebook."""

import ast
import re
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from autograder.notebook.parts import grade_id, handed_out, is_answer, is_test, points_of
from labcheck.cells import Cell
from labcheck.checks import points_for
from labcheck.notebook.statements import parsing
from labcheck.syntax import parse_or_skip

_BEGIN, _END = "### BEGIN HIDDEN TESTS\n", "### END HIDDEN TESTS"
_MARKER = re.compile(r"(?m)^.*(BEGIN|END) HIDDEN TESTS.*\n?")
_TITLE = re.compile(r'''\s*(?:"""|\'\'\'|#(?!##) *)\s*(.*?)(?:"""|\'\'\')? *(?:\n|$)''')


@dataclass(frozen=True)
class Test:
    __test__ = False  # pytest would take it for one of its own

    id: str
    points: float
    source: str
    visible: str  # what students get of it
    function: str  # the one that it compares with the solution, if it does

    @classmethod
    def of(cls, cell: NotebookNode) -> "Test":
        function = _compared(cell.source)
        source = cell.source.partition(_BEGIN)[2] if function else cell.source
        return cls(grade_id(cell), points_of(cell), source, handed_out(cell), function)

    @property
    def title(self) -> str:
        """The docstring or comment that it begins with, or else its id."""
        if self.function:
            return f"`{self.function}` agrees with the solution"
        found = _TITLE.match(self.visible)
        return (found and found[1].rstrip(".")[:120]) or self.id

    def earned(self, credit: float) -> str:
        return f"{round(points_for(credit, self.points), 2):g} of {round(self.points, 2):g}"


def add_self_check(cell: NotebookNode) -> None:
    """Hide all of a cell that calls `compare`, and give students its self-check in its place."""
    if is_test(cell) and (function := _compared(cell.source)):
        cell.source = (
            f"# Check `{function}` on a few inputs. The grader uses other inputs.\n"
            "from labcheck.compared import self_check\n\n"
            f'self_check({function}, "{grade_id(cell)}")\n'
            f"{_BEGIN}{_MARKER.sub('', cell.source).strip()}\n{_END}"
        )


def lines_of(source: str) -> set[str]:
    """Its statements, each on one line and in one spelling."""
    with parsing():
        return {line.strip() for line in ast.unparse(parse_or_skip(source)).splitlines()}


def restored(solved: NotebookNode, cells: list[Cell]) -> list[Cell]:
    """The student's cells, with our tests and read-only cells in place of their copies.

    One that is missing goes above the next cell of the handout that is still there.
    """
    places = [_place(cell, cells) for cell in solved.cells]
    ours_ids = {grade_id(cell) for cell in solved.cells if _is_ours(cell)}
    slots = [[replace(c, grade_id="") if c.grade_id in ours_ids else c] for c in cells] + [[]]
    added = [list[Cell]() for _ in slots]
    for number, (cell, place) in enumerate(zip(solved.cells, places, strict=True)):
        if not _is_ours(cell):
            continue
        ours = Cell("code", cell.source if is_test(cell) else handed_out(cell), grade_id(cell))
        if place is not None:
            slots[place] = [ours]
            continue
        above = max((one for one in places[:number] if one is not None), default=-1)
        below = [one for one in places[number:] if one is not None and one > above]
        added[min(below, default=len(cells) if is_test(cell) else above + 1)].append(ours)
    return [cell for before, slot in zip(added, slots, strict=True) for cell in before + slot]


def _is_ours(cell: NotebookNode) -> bool:
    is_locked = cell.metadata.get("nbgrader", {}).get("locked") and not is_answer(cell)
    return is_test(cell) or bool(is_locked and cell.cell_type == "code" and grade_id(cell))


def _place(cell: NotebookNode, cells: list[Cell]) -> int | None:
    """Of its last copy: by its id, or where an editor has dropped that, by its text if that is unique."""
    by_id = [n for n, one in enumerate(cells) if one.grade_id and one.grade_id == grade_id(cell)]
    text = handed_out(cell).split()
    by_text = [n for n, one in enumerate(cells) if not one.grade_id and one.source.split() == text]
    return by_id[-1] if by_id else by_text[0] if text and len(by_text) == 1 else None


def _compared(source: str) -> str:
    """The function in a call of labcheck's `compare`, which the cell must import itself."""
    if "labcheck" not in source:
        return ""
    with parsing():
        tree = parse_or_skip(source)
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("compare") | ast.Attribute(_, "compare"), [ast.Name(name), *_]):
                return name
    return ""
