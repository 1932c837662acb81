"""The lessons' exercises, with their answers and the hints of their checks."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring.pages import title
from autograder.notebook.parts import is_answer
from labcheck.syntax import parse_or_skip

_HEADING = re.compile(r"(?m)^### (Exercise .+)$")
_NOT_THE_ANSWER = re.compile(
    r"(?m)^ *(### (BEGIN|END) SOLUTION|# (about )?\d+ (or \d+ )?lines?\b.*)\n?"
)


@dataclass(frozen=True)
class Exercise:
    title: str
    question: list[NotebookNode]
    answer: str
    hint: str  # for any mistake; it does not give the answer
    advice: list[str]  # for the common ones


def exercises_in(lesson: NotebookNode) -> Iterator[Exercise]:
    name, question = "", list[NotebookNode]()
    for place, cell in enumerate(lesson.cells):
        if cell.cell_type == "markdown" and (found := _HEADING.search(cell.source)):
            name, question = found[1], [new_markdown_cell(cell.source[found.end() :].strip())]
        elif not is_answer(cell):
            question = [*question, cell]
        elif name:
            checks = (one.source for one in lesson.cells[place:] if "check(" in one.source)
            answer = _NOT_THE_ANSWER.sub("", cell.source).strip()
            yield Exercise(name, question, answer, *_hints_in(next(checks, "")))
            name = ""


def worked_answers(lessons: dict[str, NotebookNode]) -> NotebookNode:
    cells = [
        new_markdown_cell(
            "# The exercises, with worked answers\n\nTry each one before you read on."
        )
    ]
    for lesson in lessons.values():
        cells.append(new_markdown_cell(f"## {title(lesson)}"))
        for one in exercises_in(lesson):
            cells += [new_markdown_cell(f"### {one.title}"), *one.question]
            cells += [
                new_markdown_cell(f"**Answer.** {as_markdown(one.hint)}"),
                new_code_cell(one.answer),
            ]
            slips = "\n".join(f"- {as_markdown(text)}" for text in one.advice)
            summary = "<summary>What the check says about common mistakes</summary>"
            cells += [new_markdown_cell(f"<details>{summary}\n\n{slips}\n\n</details>")] * bool(
                slips
            )
    return new_notebook(cells=cells)


def _hints_in(source: str) -> tuple[str, list[str]]:
    given = {n.arg: n.value for n in ast.walk(parse_or_skip(source)) if isinstance(n, ast.keyword)}
    pairs = getattr(given.get("hints"), "elts", [])
    advice = (getattr(pair.elts[-1], "value", "") for pair in pairs if isinstance(pair, ast.Tuple))
    return getattr(given.get("hint"), "value", ""), list(dict.fromkeys(filter(None, advice)))


def as_markdown(text: str) -> str:
    """A hint is not Markdown, but for its backticks."""
    return re.sub(r"(`[^`]*`)|([*_<>|\[\]$\\])", lambda found: found[1] or f"\\{found[2]}", text)
