"""Mark one notebook: pick out its class, probe it in the sandbox, and judge what comes back."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

import w2vlab
from autograder.class_marks import CLASS_COLUMNS, GRADER_SEED, judge_class, no_class_marks
from autograder.course import COLUMNS, Course
from autograder.marks import Mark, Result
from autograder.program import CLASS_NAME, Notebook, Program
from autograder.reference import load_bands
from autograder.report_marks import judge_report, results_in
from autograder.retraining import grading_corpus, job_plan
from autograder.sandbox import Outcome, run_job
from autograder.sources import assignment, column_of, grade_cells, grade_id
from w2vlab import LabError
from w2vlab._support.saved import Cell, read_cells

RETRIES = 3
_TENSORFLOW = re.compile(r"\b(tensorflow|keras)\b|\btf\.")
_MARKING_CODE = [
    "marking",
    "statements",
    "program",
    "runner",
    "sandbox",
    "retraining",
    "marks",
    "*_marks",
]


class Marker:
    def __init__(
        self, course: Course, seed: int = GRADER_SEED, private: tuple[Path, ...] = ()
    ) -> None:
        self.limits, self.seed = course.settings.limits, seed
        self.private = (course.root / "solutions", *private)
        self.bands, self.ids = load_bands(course), grading_corpus().ids
        self.questions = {
            column: cell
            for cell in grade_cells(assignment(course))
            if (column := column_of(grade_id(cell))) not in COLUMNS
        }

    def fingerprint(self) -> str:
        """Changes whenever the same upload might earn other credit."""
        files = [
            path for name in _MARKING_CODE for path in Path(__file__).parent.glob(f"{name}.py")
        ]
        files += Path(w2vlab.__file__).parent.rglob("*.py")
        questions = {column: cell.source for column, cell in self.questions.items()}
        facts = [self.bands, questions, self.limits.model_dump(), self.seed]
        facts += [path.read_text(encoding="utf-8") for path in sorted(files)]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()

    def mark(self, content: bytes) -> Result:
        try:
            cells = read_cells(content)
        except LabError as error:
            return Result(unreadable=str(error))
        notebook = Notebook(cells)
        programs = notebook.model_programs()
        result = self._mark_class(notebook, programs)
        attempted = (
            any(not program.blank for program in programs)
            or bool(result.marks["model"].review)
            or any(map(_has_picture, cells))
        )
        result.marks["report"] = judge_report(results_in(cells), self.bands["corpora"], attempted)
        for column in self.questions:
            result.marks[column] = self._mark_question(column, notebook, attempted)
        return result

    def _mark_class(self, notebook: Notebook, programs: list[Program]) -> Result:
        answers = [program for program in programs if not program.blank]
        if not answers:
            return _without_answer(notebook, blank=bool(programs))
        results: list[Result] = []
        for program in answers:
            results.append(self._mark_program(program))
            if _credit(results[-1]) == len(CLASS_COLUMNS):
                break
        best = max(results, key=_credit)
        if len(answers) > 1:
            cell = (best.class_cell or 0) + 1
            best.notes.append(
                f"{len(answers)} versions of the class; marked the one in cell {cell}"
            )
        if best is not results[0]:
            best.marks["model"].review = "an earlier version of the class beat the last one"
        if (name := answers[results.index(best)].name) != CLASS_NAME:
            best.notes.append(f"marked the class {name}, as there is no written {CLASS_NAME}")
        return best

    def _mark_program(self, program: Program) -> Result:
        outcome = self._run(program)
        result = judge_class(outcome.messages, self.bands["grading"], self.seed, outcome.stopped)
        if _credit(result) == 0 and _TENSORFLOW.search("\n".join(program.statements)):
            result = _tensorflow()
        return replace(result, class_cell=program.cell)

    def _run(self, program: Program) -> Outcome:
        """A statement that hangs or ends the process is dropped, and the rest get another try."""
        plan = job_plan(program, self.seed)
        for _ in range(RETRIES):
            outcome = run_job(plan, self.ids, self.limits, self.private)
            culprit = outcome.messages.get("statement", -1)
            if not (outcome.stopped and culprit in range(len(plan["statements"]))):
                break
            if not program.name and culprit == len(plan["statements"]) - 1:
                break  # dropping the test itself would pass it
            plan["statements"][int(culprit)] = "pass"
        return outcome

    def _mark_question(self, column: str, notebook: Notebook, attempted: bool) -> Mark:
        cell = self.questions[column]
        if cell.metadata.nbgrader.get("solution") or cell.cell_type != "code":
            return Mark(0, review="to be marked in the formgrader" * attempted)
        outcome = self._run(notebook.program_for_test(cell.source))
        if outcome.messages.get("test") == {"passed": True}:
            return Mark(1.0)
        return Mark(0, ["Your answer did not pass this question's tests."], outcome.stopped)


def _without_answer(notebook: Notebook, blank: bool) -> Result:
    if error := notebook.syntax_error():
        return no_class_marks(
            f"Your class has a syntax error: {error}", "syntax error in the class"
        )
    if any(s.imports and _TENSORFLOW.search(s.source) for s in notebook.statements):
        return _tensorflow()
    if blank:
        return no_class_marks("The Word2Vec class is not written: it is still the handout's stub.")
    return no_class_marks("We found no class Word2Vec in your notebook.", "no Word2Vec class")


def _tensorflow() -> Result:
    fault = "Your answer uses TensorFlow. This lab needs PyTorch: subclass torch.nn.Module."
    return no_class_marks(fault, "a TensorFlow answer; PyTorch is needed")


def _credit(result: Result) -> float:
    return sum(result.marks[column].credit for column in CLASS_COLUMNS)


def _has_picture(cell: Cell) -> bool:
    return any(output.keys() & {"image/png", "image/jpeg", "other"} for output in cell.outputs)
