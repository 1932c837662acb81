"""The instructor's notebooks that course.toml declares, with this term's settings filled in."""

import copy
import re
from collections import Counter
from pathlib import Path

from nbformat import NotebookNode

from autograder.core.settings import did_you_mean
from autograder.course.assignment_file import declared, read_notebook
from autograder.course.course import Course
from autograder.course.placeholders import filled, term_values, unknown_placeholder
from autograder.notebook.columns import RESERVED
from autograder.notebook.handout import Handout
from autograder.notebook.parts import (
    by_column,
    grade_cells,
    grade_id,
    is_graded,
    is_test,
    points_of,
)
from autograder.notebook.released import read_released
from labcheck import LabError

SET_UP = "# Set-up:"  # how the cell that finds the helper begins


def cell_name(notebook: NotebookNode, index: int) -> str:
    """Enough to find the cell: its number from the top, its id and how it begins."""
    cell = notebook.cells[index]
    start = cell.source.strip().partition("\n")[0][:50]
    return f"cell {index + 1} (id {grade_id(cell) or cell.get('id', 'none')}, `{start}`)"


def assignment_path(course: Course) -> Path:
    return course.subject.assignment_path(course.root, course.settings)


def lesson_paths(course: Course) -> list[Path]:
    folder, listed = course.root / "solutions", course.settings.publish.lessons
    if listed is None:
        paths = (folder / f"{name}.ipynb" for name in course.subject.lessons)
        return [path for path in paths if path.is_file()]
    return [declared(folder, "lessons", name) for name in dict.fromkeys(listed)]


def assignment(course: Course) -> NotebookNode:
    path, mark = assignment_path(course), course.tasks[0].answer_cell
    notebook = course.subject.read_assignment(course.root, course.settings)
    if mark and mark not in map(grade_id, notebook.cells):
        raise LabError(f"{path} has no cell with the id `{mark}`, so it is not the assignment.")
    _add_tasks(notebook, course)
    refuse_unfit(notebook, path)
    _set_points(notebook, course)
    _fill(notebook, course, term_values(course))
    return notebook


def refuse_unfit(notebook: NotebookNode, path: Path) -> None:
    """Cells that would give a wrong mark without a word."""
    for index, cell in ((n, cell) for n, cell in enumerate(notebook.cells) if is_graded(cell)):
        where = f"{path}, {cell_name(notebook, index)}"
        if not re.fullmatch(r"[\w-]+", grade_id(cell)):
            raise LabError(f"{where} is graded, so it needs an id of letters, digits, - and _.")
        if is_test(cell) and re.search(r"(?m)^\s*### *(HASHED +)?AUTOTEST", cell.source):
            raise LabError(
                f"{where} has AUTOTEST lines, which only nbgrader turns into tests. Run `nbgrader "
                "generate_assignment --source_with_tests`, and take the notebook from source_with_tests/."
            )
    for name, count in Counter(map(grade_id, grade_cells(notebook))).items():
        if count > 1:
            raise LabError(f"Two graded cells are called {name}. Give one of them another id.")


def handout_of(course: Course) -> Handout:
    return Handout(assignment(course), read_released(course))


def source_notebooks(course: Course) -> dict[str, NotebookNode]:
    """The lessons in order and then the assignment, by released name without the ending."""
    main, values, notebooks = assignment(course), term_values(course), {}
    for path in lesson_paths(course):
        lesson = notebooks[path.stem] = read_notebook(path)
        if (mark := course.tasks[0].answer_cell) and mark in map(grade_id, lesson.cells):
            raise LabError(f"course.toml: publish.lessons has {path.name}, with a `{mark}` cell.")
        if path.stem.casefold() == course.name.casefold():
            raise LabError(f"course.toml: lab.name is also the name of the lesson {path.name}.")
        _fill(lesson, course, values)
        _refuse_unknown(path, lesson, values)
        _share_set_up(main, lesson)
    if course.subject.package:  # any other notebook may have double braces of its own
        _refuse_unknown(assignment_path(course), main, values)
    return notebooks | {course.name: main}


def fill_text(text: str, course: Course) -> str:
    """Replace {{lab}}, {{deadline}} and the like."""
    return filled(text, term_values(course))


def _add_tasks(notebook: NotebookNode, course: Course) -> None:
    """After the last graded cell, so that handing in stays the last step."""
    graded = grade_cells(notebook)
    place = 1 + notebook.cells.index(graded[-1]) if graded else len(notebook.cells)
    added, number = [], 0
    for task in course.tasks:
        number += len(task.steps)
        for cell in task.cells(course):
            cell.source = filled(
                cell.source, {"task": str(number), "task_minutes": str(task.minutes)}
            )
            added.append(cell)
    notebook.cells[place:place] = added


def _set_points(notebook: NotebookNode, course: Course) -> None:
    columns = by_column(notebook)
    for column, cells in columns.items():
        if column in RESERVED:
            raise LabError(f"A graded cell cannot be called {column}: grades.csv has that column.")
        if len(cells) > 1 and not all(map(is_test, cells)):
            raise LabError(f"Two graded cells are called {column}. Give one of them another id.")
    for column in (column for column in course.points if column not in columns):
        listed = course.settings.points.keys()
        hint = did_you_mean(column, [*columns.keys() - listed, *course.switched_off])
        raise LabError(
            f"course.toml: points.{column} matches no graded cell in the assignment.{hint}"
        )
    for column, cells in columns.items():
        for cell in cells if column in course.settings.points else ():
            share = course.shares[column][grade_id(cell)] if len(cells) > 1 else 1
            cell.metadata.nbgrader.points = round(share * course.points[column], 10)


def _fill(notebook: NotebookNode, course: Course, values: dict[str, str]) -> None:
    for cell in notebook.cells:
        points = points_of(cell) if is_graded(cell) else course.points.get(grade_id(cell))
        own = {} if points is None else {"points": f"{points:g}"}
        cell.source = filled(cell.source, values | own)


def _refuse_unknown(path: Path, notebook: NotebookNode, values: dict[str, str]) -> None:
    for index, cell in enumerate(notebook.cells):
        if mistake := unknown_placeholder(cell.source, values, cell.cell_type == "code"):
            raise LabError(f"solutions/{path.name}, {cell_name(notebook, index)}: {mistake}")


def _share_set_up(main: NotebookNode, lesson: NotebookNode) -> None:
    """The assignment has the one copy. It replaces the lesson's, or goes below the title."""
    wanted, found = (
        [c for c in notebook.cells if c.cell_type == "code" and c.source.startswith(SET_UP)]
        for notebook in (main, lesson)
    )
    if wanted and found:
        found[0].source = wanted[0].source
    elif wanted:
        has_title = bool(lesson.cells) and lesson.cells[0].cell_type == "markdown"
        lesson.cells.insert(int(has_title), copy.deepcopy(wanted[0]))
        lesson.cells[int(has_title)].id = "set-up"
        lesson.nbformat_minor = max(lesson.nbformat_minor, main.nbformat_minor)
