"""Find the class, probe it, and mark the best version of it."""

import functools
from dataclasses import asdict

import numpy as np

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt, Exhibit, Result
from autograder.core.program import Program
from autograder.core.submission import Progress
from autograder.core.task import Outcome, Task, Work
from autograder.tasks._bands import over_band
from autograder.tasks.word2vec import doubts, retraining
from autograder.tasks.word2vec.answer import CLASS_NAME, Notebook
from autograder.tasks.word2vec.judge import CLASS_COLUMNS, judge_class
from autograder.tasks.word2vec.reference import load_bands
from autograder.tasks.word2vec.retraining import SHOWN_WORDS as SHOWN_WORDS
from w2vlab._support.saved import Cell
from w2vlab.selfcheck.judge import SHARES
from w2vlab.selfcheck.problem import real_sizes


class Word2Vec(Task):
    columns = {
        "model": "Your class computes the NCE loss of task 1 and its gradients, with the right noise words",
        "curve": "We train your class for a few seconds, and its loss follows our reference curves",
        "neighbors": "After that training, enough of our test words have neighbours of their own kind",
    }
    shares = {"model": SHARES}
    answer_cell = "model"

    def __init__(self, course: Course, seed: int) -> None:
        self.seed, self.bands, self.model_shares = seed, load_bands(course), course.shares("model")
        self.sizes = real_sizes(course.recipe)

    @functools.cached_property
    def ids(self) -> np.ndarray:
        return retraining.grading_corpus().ids

    def facts(self) -> object:
        return self.bands, self.model_shares, self.sizes

    @classmethod
    def mistakes(cls) -> dict[str, str]:
        from autograder.tasks.word2vec.synthetic import WRONG

        return {name: answer for name, (answer, _) in WRONG.items()}

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        notebook = Notebook(cells)
        programs = notebook.model_programs()
        names = {program.name for program in programs if not program.blank}
        if notebook.syntax_error() or CLASS_NAME in names:
            return Progress.ANSWERED
        return Progress.OTHER_CLASS if names else Progress.BLANK if programs else Progress.NO_CLASS

    def mark(self, work: Work, so_far: Result) -> Result:
        notebook = Notebook(work.cells, work.modules)
        programs = notebook.model_programs()
        if answers := [program for program in programs if not program.blank]:
            result = self._best(work, notebook, answers)
        else:
            result = doubts.without_answer(notebook, bool(programs))
        if result.marks["model"].credit < 1 and (cell := doubts.saved_pass(notebook, answers)):
            doubts.contradict(result, cell)
        result.attempted = bool(answers or result.marks["model"].review)
        return result

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        tips = [
            Exhibit("model", "Advice that costs no marks", text=tip)
            for tip in result.evidence.get("tips", [])
        ]
        if not result.evidence.get("losses"):
            return tips
        title, band = "Your class in our short run (corpus: sample)", self.bands["grading"]
        picture = over_band(title, band["steps"], result.losses, band, retraining.CURVE_MARGIN)
        alt = "Your class's loss in our run, over the accepted band"
        return [
            *tips,
            Exhibit("curve", "Your class, trained by us", picture, alt),
            retraining.neighbor_exhibit("neighbors", result.neighbors, band["neighbors"]),
        ]

    def _best(self, work: Work, notebook: Notebook, answers: list[Program]) -> Result:
        results = [self._with_second_opinions(work, notebook, answers[0])]
        for program in answers[1:]:
            if not _is_full(results[-1]):
                results.append(self._mark_program(work, program)[0])
        best = max(results, key=_credit)
        if len(answers) > 1:
            cell = best.class_cell + 1
            best.notes.append(
                f"{len(answers)} versions of the class; marked the one in cell {cell}"
            )
        if best is not results[0]:
            best.marks["model"].review = Doubt(
                "an earlier version of the class beat the last one", Concern.CONTRADICTION
            )
        elif not _is_full(best) and (error := notebook.too_long or notebook.syntax_error()):
            _doubt(best, Doubt(f"some code cannot be read: {error}", Concern.CANNOT_RUN))
        if (name := best.evidence["program"]["name"]) != CLASS_NAME:
            best.notes.append(f"marked the class {name}, as there is no written {CLASS_NAME}")
        return best

    def _with_second_opinions(self, work: Work, notebook: Notebook, program: Program) -> Result:
        """Picking statements is a shortcut, so it alone never decides that marks are lost."""
        best, outcome = self._mark_program(work, program)
        if _is_full(best):
            return best
        picked = [s for s in notebook.statements if s.source in program.statements]
        if _credit(best) == 0 and doubts.is_tensorflow(notebook, picked):
            best.marks = doubts.tensorflow().marks
            return best
        if outcome.timed_out and outcome.stopped:
            return best  # it would only wait again, and a TA will see it
        for in_order in notebook.second_opinions(program, _cannot_run(best)):
            other, outcome = self._mark_program(work, in_order)
            if _credit(other) > _credit(best):
                best = other
                best.notes.append("the class needed the notebook's other cells, so they were run")
                if not _is_full(best):
                    _doubt(best, Doubt("the mark depends on which cells run", Concern.CANNOT_RUN))
            elif outcome.stopped:
                text = f"running the notebook in order was stopped: {outcome.stopped}"
                _doubt(best, Doubt(text, Concern.CANNOT_RUN))
            if not _cannot_run(other):
                break
        return best

    def _mark_program(self, work: Work, program: Program) -> tuple[Result, Outcome]:
        outcome = work.run(
            retraining.job_plan(program, self.seed) | {"sizes": self.sizes}, self.ids
        )
        band = self.bands["grading"]
        result = judge_class(
            outcome.messages, band, self.seed, outcome.stopped, self.model_shares, self.sizes
        )
        result.answer_cells[self.answer_cell] = result.evidence["class_cell"] = program.cell
        result.evidence["program"] = asdict(program)
        return result, outcome


def _doubt(result: Result, doubt: Doubt) -> None:
    result.marks["model"].review = result.marks["model"].review or doubt


def _cannot_run(result: Result) -> bool:
    concerns = [getattr(mark.review, "concern", None) for mark in result.marks.values()]
    return Concern.CANNOT_RUN in concerns


def _is_full(result: Result) -> bool:
    return _credit(result) == len(CLASS_COLUMNS)


def _credit(result: Result) -> float:
    return sum(result.marks[column].credit for column in CLASS_COLUMNS)
