"""The instructor's notebooks that course.toml declares, with this term's settings filled in."""

import copy
from collections import Counter
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode, reader

from autograder.core.settings import did_you_mean
from autograder.course.course import Course
from autograder.course.placeholders import filled, term_values, unknown_placeholder
from autograder.course.released import read_released
from autograder.notebook.handout import Handout
from autograder.notebook.parts import column_of, grade_cells, grade_id
from w2vlab import LabError

RESERVED_COLUMNS = {"student_id", "status", "total", "late_penalty", "submitted_at", "file", "name"}
RESERVED_COLUMNS |= {"review", "notes", "comments"}
SET_UP = "# Set-up:"  # how the cell that finds the helper begins


def cell_name(notebook: NotebookNode, index: int) -> str:
    """Enough to find the cell: its number from the top, its id and how it begins."""
    cell = notebook.cells[index]
    start = cell.source.strip().partition("\n")[0][:50]
    return f"cell {index + 1} (id {grade_id(cell) or cell.get('id', 'none')}, `{start}`)"


def assignment_path(course: Course) -> Path:
    """The assignment is the notebook with the first task's answer cell."""
    folder, mark = course.root / "solutions", course.tasks[0].answer_cell
    if declared := course.settings.publish.assignment:
        return _declared(folder, "assignment", declared)
    if (folder / course.subject.assignment).is_file():
        return folder / course.subject.assignment
    found = []
    for path in sorted(folder.glob("*.ipynb")):
        with suppress(LabError):
            found += [path] if mark in map(grade_id, _read(path).cells) else []
    if len(found) != 1:
        raise LabError(
            f"{len(found)} notebooks in {folder} have a cell with the id `{mark}`. "
            "Name the assignment in course.toml, as publish.assignment."
        )
    return found[0]


def own_columns(course: Course) -> set[str]:
    """Those of the cells that the assignment's own file has. Its faults are named elsewhere."""
    with suppress(LabError):
        return {column_of(grade_id(cell)) for cell in grade_cells(_read(assignment_path(course)))}
    return set()


def lesson_paths(course: Course) -> list[Path]:
    folder, declared = course.root / "solutions", course.settings.publish.lessons
    if declared is None:
        paths = (folder / f"{name}.ipynb" for name in course.subject.lessons)
        return [path for path in paths if path.is_file()]
    return [_declared(folder, "lessons", name) for name in dict.fromkeys(declared)]


def assignment(course: Course) -> NotebookNode:
    path, mark = assignment_path(course), course.tasks[0].answer_cell
    notebook = _read(path)
    if mark not in map(grade_id, notebook.cells):
        raise LabError(f"{path} has no cell with the id `{mark}`, so it is not the assignment.")
    _add_tasks(notebook, course)
    _set_points(notebook, course)
    _fill(notebook, course, term_values(course))
    return notebook


def handout_of(course: Course) -> Handout:
    return Handout(assignment(course), read_released(course))


def source_notebooks(course: Course) -> dict[str, NotebookNode]:
    """The lessons in order and then the assignment, by released name without the ending."""
    main, values, notebooks = assignment(course), term_values(course), {}
    for path in lesson_paths(course):
        lesson = notebooks[path.stem] = _read(path)
        if (mark := course.tasks[0].answer_cell) in map(grade_id, lesson.cells):
            raise LabError(f"course.toml: publish.lessons has {path.name}, with a `{mark}` cell.")
        if path.stem.casefold() == course.name.casefold():
            raise LabError(f"course.toml: lab.name is also the name of the lesson {path.name}.")
        _fill(lesson, course, values)
        _refuse_unknown(path, lesson, values)
        _share_set_up(main, lesson)
    _refuse_unknown(assignment_path(course), main, values)
    return notebooks | {course.name: main}


def fill_text(text: str, course: Course) -> str:
    """Replace {{lab}}, {{deadline}} and the like."""
    return filled(text, term_values(course))


def _declared(folder: Path, key: str, name: str) -> Path:
    there = {path.name: path for path in folder.glob("*.ipynb")}
    wanted = name.removeprefix("solutions/").removesuffix(".ipynb") + ".ipynb"
    if wanted not in there:
        hint = did_you_mean(wanted, there)
        raise LabError(f"course.toml: publish.{key} has {name}, which is not in {folder}.{hint}")
    return there[wanted]


def _read(path: Path) -> NotebookNode:
    """Without the schema check, which would slow down every grading run."""
    try:
        return nbformat.convert(reader.reads(path.read_text(encoding="utf-8-sig")), 4)
    except (ValueError, KeyError, AttributeError, nbformat.ValidationError) as error:
        raise LabError(f"{path} is not a readable notebook: {error}") from None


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
    columns = Counter(column_of(grade_id(cell)) for cell in grade_cells(notebook))
    for column, count in columns.items():
        if column in RESERVED_COLUMNS:
            raise LabError(f"A graded cell cannot be called {column}: grades.csv has that column.")
        if count > 1:
            raise LabError(f"Two graded cells are called {column}. Give one of them another id.")
    for column in (column for column in course.points if column not in columns):
        hint = did_you_mean(column, [*columns.keys() - course.points.keys(), *course.switched_off])
        raise LabError(
            f"course.toml: points.{column} matches no graded cell in the assignment.{hint}"
        )
    for cell in grade_cells(notebook):
        if (column := column_of(grade_id(cell))) not in course.points:
            raise LabError(f"course.toml: points.{column} is missing, but a graded cell needs it.")
        cell.metadata.nbgrader.points = course.points[column]


def _fill(notebook: NotebookNode, course: Course, values: dict[str, str]) -> None:
    for cell in notebook.cells:
        points = course.points.get(column_of(grade_id(cell)))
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
