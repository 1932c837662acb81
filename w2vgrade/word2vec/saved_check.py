"""A self-check that passed on the student's computer, on a class that the grader finds wrong."""

import re
from collections.abc import Iterator
from typing import Any

from autograder.core.marks import Mark
from autograder.core.reasons import Cause, Concern, Reason
from labcheck.cells import RESULT_TYPE, Cell
from labcheck.notebook.answers import Notebook
from labcheck.notebook.program import Program
from labcheck.notebook.statements import parsing
from labcheck.syntax import parse_or_skip
from w2vgrade.word2vec.class_digest import class_digest
from w2vlab.selfcheck import PASSED
from w2vlab.selfcheck.digests import written_code
from w2vlab.selfcheck.report_origin import code_of

_CONTRADICTED = Cause(
    "self_check_passed",
    Concern.CONTRADICTION,
    "the saved self-check passed, but the grader gives {:.0%}",
)


def contradictions(notebook: Notebook, mark: Mark) -> list[Reason]:
    """Where the notebook has no written class, a pass on any class counts."""
    answers = [program for program in notebook.programs() if not program.blank]
    for number, cell in reversed(list(enumerate(notebook.cells, 1))):
        for record in _passes(cell):
            if not answers or any(_is_about(notebook, one, cell, record) for one in answers):
                evidence = [f"Saved in cell {number}: {PASSED}"]
                evidence += [f"The grader: {fault.text}" for fault in mark.faults]
                return [_CONTRADICTED(mark.credit, evidence=evidence)]
    return []


def _passes(cell: Cell) -> Iterator[dict[str, Any]]:
    for output in cell.outputs:
        record = output.get(RESULT_TYPE)
        if isinstance(record, dict) and record.get("kind") == "self_check":
            if record.get("passed"):
                yield record
        elif PASSED in output.get("text/plain", ""):
            yield {}


def _is_about(notebook: Notebook, program: Program, check: Cell, record: dict[str, Any]) -> bool:
    files = list((notebook.modules | notebook.files).values())
    with parsing():
        if checked := code_of(record):
            written = written_code(map(parse_or_skip, [*files, *program.statements]))
            return set(checked.values()) <= written
        if record.get("class"):
            ways = [program.statements, *([text, *program.statements] for text in files)]
            return any(class_digest(way, program.name) == record["class"] for way in ways)
    return _ran_just_before(notebook, program, check)


def _ran_just_before(notebook: Notebook, program: Program, check: Cell) -> bool:
    """With only the sentence saved, the order in which the cells ran must show it."""
    if not re.search(rf"check_model\(\s*{re.escape(program.name)}\b", check.source):
        return False
    versions = {
        s.cell: notebook.cells[s.cell].run_number for s in notebook.binders.get(program.name, [])
    }
    ran, checked = notebook.cells[program.cell].run_number, check.run_number
    if ran is None or checked is None:
        return ran is checked and len(versions) <= 1
    return ran < checked and not any(ran < other < checked for other in versions.values() if other)
