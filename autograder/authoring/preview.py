"""What the solution, the blank and each known mistake would earn, before anything is released."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace

import nbformat
from nbformat import NotebookNode
from tabulate import tabulate
from tqdm import tqdm

from autograder.authoring.contradictions import refuse_contradictions
from autograder.authoring.execution import side_by_side
from autograder.authoring.generation import generate
from autograder.authoring.release import run_solution, written_columns
from autograder.authoring.summary import rubric_text
from autograder.core.marks import Mark
from autograder.core.settings import did_you_mean
from autograder.course.course import Course
from autograder.marking.marker import Marker
from autograder.notebook.parts import grade_id
from labcheck import LabError


@dataclass
class Trial:
    name: str
    marks: dict[str, Mark]  # of the columns that this answer is about


def preview(
    course: Course, marker: Marker, part: str | None = None, solved: bytes | None = None
) -> None:
    """Print the table. `part` keeps only the mistakes of the task that has that column."""
    refuse_contradictions(course)
    if part and part not in course.points:
        hint = did_you_mean(part, course.points) or f" These have: {', '.join(course.points)}."
        raise LabError(f"{part} is not a part that has points.{hint}")
    print(rubric_text(course), end="\n\n")
    files, by_hand = generate(course), written_columns(course)
    solved = solved or run_solution(course, files)
    table = []
    for trial in _trials(marker, solved, files[f"{course.name}.ipynb"], part):
        cells, total = [], 0.0
        for column, most in course.points.items():
            mark = trial.marks.get(column)
            for_ta = column in by_hand and mark is not None and bool(mark.review)
            earned = most if mark is None or for_ta else mark.points(most)
            cells.append("." if mark is None else f"{earned:g}{'*' if mark.review else ''}")
            total += earned
        table.append([trial.name, *cells, f"{total:g}"])
    print("\nA dot is a part that the mistake does not touch; the total gives it full marks.")
    print("* goes to a TA for review. Written answers count as full, unless they are blank.\n")
    headers = ["", *course.points, "total"]
    print(
        tabulate(
            table,
            headers,
            "plain",
            colglobalalign="right",
            colalign=["left"],
            disable_numparse=True,
        )
    )


def with_answer(notebook: NotebookNode, answer: str, cell_id: str) -> NotebookNode:
    """A copy whose answer cell holds the answer. Where `# %%` splits it, cells are added above."""
    notebook = copy.deepcopy(notebook)
    place = next(i for i, cell in enumerate(notebook.cells) if grade_id(cell) == cell_id)
    is_text = notebook.cells[place].cell_type == "markdown"
    new_cell = nbformat.v4.new_markdown_cell if is_text else nbformat.v4.new_code_cell
    cells = [new_cell(source) for source in answer.split("# %%\n")]
    cells[-1].metadata = notebook.cells[place].metadata
    notebook.cells[place : place + 1] = cells
    return notebook


def _trials(marker: Marker, solved: bytes, blank: bytes, part: str | None) -> Iterator[Trial]:
    notebook = nbformat.reads(solved.decode(), as_version=4)
    jobs = [("the solution", marker, solved), ("the blank handout", marker, blank)]
    for task in (task for task in marker.tasks if not part or part in task.columns):
        alone = replace(marker, tasks=[task])  # the others would only repeat the solution's marks
        for name, mistake in task.mistakes().items():
            content = nbformat.writes(
                with_answer(notebook, mistake.answer, task.answer_cell)
            ).encode()
            jobs.append((f"{task.answer_cell}: {name}", alone, content))
    trials = side_by_side(lambda job: Trial(job[0], job[1].mark(job[2]).marks), jobs)
    yield from tqdm(trials, "marking", len(jobs), unit="answer", delay=2)


def with_id(notebook: NotebookNode, student_id: str) -> NotebookNode:
    """A copy with the id typed in, as a student would before running it."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = cell.source.replace('student_id = ""', f'student_id = "{student_id}"')
    return notebook
