"""The instructor's notebooks, with this term's settings filled in."""

import re
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.core.course import Course
from w2vlab import LabError

RESERVED_COLUMNS = {"student_id", "status", "total", "late_penalty", "submitted_at", "file", "name"}


def grade_id(cell: Any) -> str:
    return cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")


def column_of(cell_id: str) -> str:
    """The marks of the cell `x_test` go to the column `x`."""
    return cell_id.removesuffix("_test")


def grade_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Without the self-check, which is a grade cell of no points only so that Validate sees it."""
    graded = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("grade")]
    return [cell for cell in graded if grade_id(cell) != "self_check"]


def source_notebooks(course: Course) -> dict[str, NotebookNode]:
    """By released name, without the ending. The assignment has the first task's answer cell."""
    notebooks, mark = {}, course.tasks[0].answer_cell
    for path in sorted((course.root / "solutions").glob("*.ipynb")):
        try:
            notebook = nbformat.read(path, as_version=4)
        except (ValueError, nbformat.ValidationError) as error:
            raise LabError(f"{path} is not a readable notebook: {error}") from None
        is_assignment = any(grade_id(cell) == mark for cell in notebook.cells)
        if is_assignment and course.name in notebooks:
            raise LabError(f"{path} is a second notebook with a `{mark}` cell. Keep only one.")
        if is_assignment:
            _add_tasks(notebook, course)
            _set_points(notebook, course)
        _fill(notebook, course)
        notebooks[course.name if is_assignment else path.stem] = notebook
    if course.name not in notebooks:
        raise LabError(
            f"No notebook in {course.root / 'solutions'} has a cell with the id `{mark}`."
        )
    return notebooks


def assignment(course: Course) -> NotebookNode:
    return source_notebooks(course)[course.name]


def _add_tasks(notebook: NotebookNode, course: Course) -> None:
    """After the last graded cell, so that handing in stays the last step."""
    place = 1 + notebook.cells.index(grade_cells(notebook)[-1])
    notebook.cells[place:place] = [cell for task in course.tasks for cell in task.cells(course)]


def _set_points(notebook: NotebookNode, course: Course) -> None:
    cells = {column_of(grade_id(cell)): cell for cell in grade_cells(notebook)}
    for column in cells.keys() & (RESERVED_COLUMNS | {"review", "notes", "comments"}):
        raise LabError(f"A graded cell cannot be called {column}: grades.csv has that column.")
    for column in course.points.keys() - cells.keys():
        raise LabError(f"course.toml: points.{column} matches no graded cell in the assignment.")
    for column, cell in cells.items():
        if column not in course.points:
            raise LabError(f"course.toml: points.{column} is missing, but a graded cell needs it.")
        cell.metadata.nbgrader.points = course.points[column]


def fill_text(text: str, course: Course) -> str:
    """Replace {{lab}}, {{deadline}} and the like."""
    for name, value in _term_values(course).items():
        text = text.replace("{{" + name + "}}", value)
    return text


def _fill(notebook: NotebookNode, course: Course) -> None:
    for cell in notebook.cells:
        if (column := column_of(grade_id(cell))) in course.points:
            cell.source = cell.source.replace("{{points}}", f"{course.points[column]:g}")
        cell.source = fill_text(cell.source, course)
        unknown = re.search(r"(?<![\w}^\\])\{\{\w+\}\}", cell.source)  # but not LaTeX's braces
        if unknown and cell.cell_type == "markdown":
            raise LabError(
                f"{unknown[0]} is not a placeholder. Use {', '.join(_term_values(course))}."
            )


def _term_values(course: Course) -> dict[str, str]:
    lab, late = course.settings.lab, course.settings.late
    rows = [
        f"| `{column}` | {course.rubric.get(column, 'The question of that name')} | {points:g} |"
        for column, points in course.points.items()
    ]
    total = f"| **Total** | | **{sum(course.points.values()):g}** |"
    policy = "There is no automatic penalty for late work."
    if late.percent_per_day and late.max_percent:
        policy = (
            f"Late work loses {late.percent_per_day:g}% of its mark for each day or part of a day"
        )
        policy += f", at most {late.max_percent:g}%." if late.max_percent < 100 else "."
        if late.grace_minutes:
            policy += f" The first {late.grace_minutes:g} minutes are free."
    return {
        "lab": lab.name,
        "lms": lab.lms,
        "deadline": f"{course.deadline():%Y-%m-%d (%a) %H:%M}, {lab.time_zone.key} time",
        "late_policy": policy,
        "rubric": "\n".join(["| Part | What earns it | Points |", "|:--|:--|--:|", *rows, total]),
    }
