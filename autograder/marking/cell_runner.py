"""Run an instructor's test cells and compared questions, on a student's notebook or on the solution."""

import functools
import re
import threading
from dataclasses import replace

import nbformat
from nbformat import NotebookNode

from autograder.core.job import Job
from autograder.core.marks import Mark, Result
from autograder.isolation.outcome import Outcome
from autograder.isolation.probes import calls, keys, tests
from autograder.marking import causes
from autograder.marking.answer import Answer
from autograder.marking.task import Files, RunJob, Work
from autograder.marking.tested import RunOfTests
from autograder.marking.unexplained import mark_of
from autograder.marking.versions import best_version
from autograder.notebook.columns import functions_in
from autograder.notebook.handout import Handout
from autograder.notebook.parts import grade_id, is_answer, is_test
from autograder.notebook.tests import Test, restored
from labcheck.cells import Cell, read_cells
from labcheck.checks import Finding
from labcheck.compared.judge import judge_calls
from labcheck.compared.key import Call, Key
from labcheck.notebook.picking import Wanted
from labcheck.notebook.program import Program

_OUR_ERROR = Finding("our_error", "We could not mark this question. A TA will look at it.")


class CellRunner:
    """A lab whose notebook is too slow to run whole overrides `runs`, `job` and `wanted`."""

    def __init__(self, assignment: NotebookNode, handout: Handout, data: Files, seed: int) -> None:
        self.assignment, self.handout, self.data, self.seed = assignment, handout, data, seed
        self._keys, self._marks = dict[tuple[str, int], Key | str](), dict[str, Mark]()
        self._lock = threading.RLock()

    def runs(self, work: Work, wanted: list[Test]) -> list[RunOfTests]:
        """As nbgrader does: all the cells in order, so that a test sees what those above it made."""
        by_id = {test.id: test for test in wanted}
        others = {grade_id(cell) for cell in self.assignment.cells if is_test(cell)} - by_id.keys()
        cells = restored(self.assignment, work.cells)
        cells = [cell for cell in cells if cell.kind == "code" and cell.grade_id not in others]
        places = {n: by_id[cell.grade_id] for n, cell in enumerate(cells) if cell.grade_id in by_id}
        statements = [places[n].source if n in places else c.source for n, c in enumerate(cells)]
        run = RunOfTests(Program(statements=statements[: max(places) + 1]), places)
        run.own_text = self.handout.own_text(work.cells)
        run.written_below = {t.id: self._written_below(t, cells[n:]) for n, t in places.items()}
        return [run]

    def job(self, program: Program, probe: str, inputs: object) -> Job:
        return Job(probe, program, inputs, self.seed, data=self.data)

    def wanted(self, function: str, cell_id: str) -> Wanted:
        return Wanted(function, cell_id, "function")

    def test(self, work: Work, wanted: list[Test]) -> dict[str, Mark]:
        """By the test's id."""
        marks: dict[str, Mark] = {}
        for run in self.runs(work, wanted) if wanted else ():
            marks |= run.marks(work.run(self.job(run.program, tests.__name__, list(run.tests))))
        return marks

    def compare(self, work: Work, test: Test) -> Result:
        """Its one mark is under the test's id."""
        key = self.key(test, work.run_ours, self.seed)
        if isinstance(key, str):
            return Result({test.id: Mark(0, [_OUR_ERROR])})
        cells = [
            c for c in self.assignment.cells if is_answer(c) and test.function in functions_in(c)
        ]
        answer = Answer(self.wanted(test.function, grade_id(cells[0]) if cells else ""), (test.id,))

        def judge(seen: dict[str, Call], _: Outcome) -> Result:
            mark = mark_of(checks := judge_calls(seen, key), key.shares)
            if mark.credit < 1:  # not rounded, or a third of 3 points would be 0.99
                mark.credit = sum(key.shares[check.key] * check.credit for check in checks)
            if failure := key.first_error(seen):
                cause = causes.WRONG_RETURN if failure.wrong_return else causes.RAISED
                mark.review = [cause(test.function, evidence=[failure.error[:700]])]
            return Result({test.id: mark})

        def job(program: Program) -> Job:
            return self.job(program, calls.__name__, (key.inputs, key.results))

        return best_version(
            work, answer, lambda p: answer.measure(work, job(p), dict[str, Call], judge)
        )

    def key(self, test: Test, run: RunJob, seed: int) -> Key | str:
        """Or why the solution gives none. It is made in a job of its own, which no student is in."""
        with self._lock:
            if (test.id, seed) not in self._keys:
                (one,) = self.runs(self._solution(run), [test])
                above = replace(one.program, statements=one.program.statements[:-1])
                outcome = run(replace(self.job(above, keys.__name__, test.source), seed=seed))
                found = outcome.read("key", Key | str) or outcome.our_error
                self._keys[test.id, seed] = found or f"It was stopped, because {outcome.stopped}."
            return self._keys[test.id, seed]

    def solutions_fault(self, test: Test, beside: list[Test], run: RunJob) -> str:
        """Why the solution loses points on this test here, as for a missing package. Else empty."""
        if test.function:
            key = self.key(test, run, self.seed)
            return key if isinstance(key, str) else ""
        with self._lock:
            self._marks = self._marks or self.test(self._solution(run), beside)
        mark = self._marks[test.id]
        lines = [*(fault.text for fault in mark.faults), *(reason.text for reason in mark.review)]
        return "\n".join(lines) if mark.credit < 1 else ""

    @functools.cached_property
    def _solved(self) -> list[Cell]:
        return read_cells(nbformat.v4.writes(self.assignment).encode())

    def _solution(self, run: RunJob) -> Work:
        return Work(self._solved, run)

    def _written_below(self, test: Test, below: list[Cell]) -> str:
        """A function that the test uses, which the solution has only above it and the student below."""
        place = list(map(grade_id, self.assignment.cells)).index(test.id)
        above, later = self.assignment.cells[:place], self.assignment.cells[place:]
        names = {name for cell in filter(is_answer, above) for name in functions_in(cell)}
        names &= set(re.findall(r"\w+", test.source))
        names -= {name for cell in later for name in functions_in(cell)}
        again = (n for cell in below for n in re.findall(r"(?m)^(?:def|class) +(\w+)", cell.source))
        return next((name for name in again if name in names), "")
