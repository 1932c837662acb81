"""The questions that are cells in the notebook: tested, compared with the solution, or written."""

import copy
import hashlib
import json
from dataclasses import asdict, replace
from typing import ClassVar

from nbformat import NotebookNode

from autograder.core.marks import Illustration, Mark, Result
from autograder.core.reasons import Cause, Concern
from autograder.core.submission import Progress
from autograder.core.term import Term
from autograder.marking.cell_runner import CellRunner
from autograder.marking.task import Files, RunJob, SelfChecked, Task, Work
from autograder.notebook.handout import Handout
from autograder.notebook.parts import by_column, is_test
from autograder.notebook.released import read_released
from autograder.notebook.tests import Test
from labcheck import LabError
from labcheck.cells import Cell
from labcheck.checks import Check, Finding
from labcheck.compared import KEYS, SELF_CHECK_SEED

_FOR_A_TA = Cause("written_answer", Concern.BY_EYE, "to be marked in the formgrader")
_OURS_FAILS = Cause(
    "solution_fails", Concern.OUR_ERROR, "the solution itself fails {} on this machine"
)


class Questions(Task):
    runner_class: ClassVar[type[CellRunner]] = CellRunner

    def __init__(self, term: Term, assignment: NotebookNode, seed: int) -> None:
        self.seed, self.handout = seed, Handout(assignment, read_released(term))
        graded = {c: cells for c, cells in by_column(assignment).items() if c in term.questions}
        self.tests = {
            c: [Test.of(one) for one in cells if is_test(one)] for c, cells in graded.items()
        }
        every = [test for own in self.tests.values() for test in own]
        self.compared = [test for test in every if test.function]
        self.plain = [test for test in every if not test.function]
        paths = term.published_files() | term.hidden_files() if every else {}
        data, self.hidden = {n: path.read_bytes() for n, path in paths.items()}, term.hidden_files()
        self.runner = self.runner_class(assignment, self.handout, data, seed)

    def facts(self) -> object:
        """With all of the solution's code, as tests and keys depend on it."""
        cells = self.runner.assignment.cells if self.plain or self.compared else []
        return [
            {
                column: [(test.id, test.points) for test in own]
                for column, own in self.tests.items()
            },
            [cell.source for cell in cells if cell.cell_type == "code"],
            {name: hashlib.sha256(data).hexdigest() for name, data in self.runner.data.items()},
        ]

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        texts = [cell.source for cell in cells if cell.is_answer and cell.kind == "markdown"]
        written = any(text.strip() and "YOUR ANSWER HERE" not in text for text in texts)
        return Progress.OTHER_ANSWER if written else Progress.NO_ANSWER

    def mark(self, work: Work, so_far: Result) -> Result:
        result, marks = Result(), self.runner.test(work, self.plain)
        for test in self.compared:
            found = self.runner.compare(work, test)
            marks[test.id] = found.marks.pop(test.id)
            result.add(found)
        for test in (one for one in [*self.plain, *self.compared] if marks[one.id].credit < 1):
            if why := self.runner.solutions_fault(test, self.plain, work.run_ours):
                marks[test.id].review = [_OURS_FAILS(test.id, evidence=[why])]
                result.provisional = True  # what the machine lacks may be there at the next run
        for column, own in self.tests.items():
            result.marks[column] = _joined(own, marks) if own else self._written(column, work.cells)
        return result

    def explain(self, cells: list[Cell], result: Result) -> list[Illustration]:
        tables = []
        for column, own in (one for one in self.tests.items() if len(one[1]) > 1):
            credits = {check.key: check.credit for check in result.marks[column].checks}
            rows = [[t.title, t.earned(credits[t.id])] for t in own if t.id in credits]
            tables += (
                [Illustration(column, "Test by test", table=[["Test", "Points"], *rows])]
                if rows
                else []
            )
        return tables

    def self_check(self, work: Work, so_far: Result) -> SelfChecked | None:
        """The tests as students have them, with none of our hidden code or files."""
        runner = copy.copy(self.runner)
        runner.data = {name: data for name, data in runner.data.items() if name not in self.hidden}
        visible = [replace(test, source=test.visible, points=0) for test in self.plain]
        faults = {f.text: 0 for mark in runner.test(work, visible).values() for f in mark.faults}
        text = "\n\n".join(faults) or "Your notebook passes the tests that you can see in it."
        return SelfChecked(not faults, text) if visible else None

    def self_check_files(self, run: RunJob) -> Files:
        """The key of each compared question, for other inputs than the grader's."""
        files = {}
        for test in self.compared:
            theirs, ours = (
                self.runner.key(test, run, seed) for seed in (SELF_CHECK_SEED, self.seed)
            )
            if isinstance(theirs, str) or isinstance(ours, str):
                raise LabError(
                    f"In the cell {test.id}: {theirs if isinstance(theirs, str) else ours}"
                )
            if all(theirs.inputs.get(name) == ours.inputs[name] for name in ours.plain):
                raise LabError(
                    f"In the cell {test.id}, `inputs` gives the self-check the grader's own inputs. "
                    "Draw at least one of them from `random`."
                )
            files[f"{KEYS}/{test.id}.json"] = json.dumps(asdict(theirs)).encode()
        return files

    def _written(self, column: str, cells: list[Cell]) -> Mark:
        if not self.handout.is_blank(column, cells):
            return Mark(0, review=[_FOR_A_TA()])
        return Mark(0, [Finding("not_answered", "This question is not answered.")], blank=True)


def _joined(tests: list[Test], marks: dict[str, Mark]) -> Mark:
    """One mark for the tests of one answer. Those of no points count only where all are so."""
    counted = [(test, marks[test.id]) for test in [t for t in tests if t.points] or tests]
    weights = [test.points or 1 for test, _ in counted]
    earned = sum(weight * mark.credit for weight, (_, mark) in zip(weights, counted, strict=True))
    checks = [Check(test.id, mark.credit, mark.faults, test.title) for test, mark in counted]
    return Mark(
        earned / sum(weights),
        list(dict.fromkeys(fault for _, mark in counted for fault in mark.faults)),
        list(dict.fromkeys(reason for _, mark in counted for reason in mark.review)),
        checks=checks if len(tests) > 1 else [],
        blank=all(mark.blank for _, mark in counted),
    )
