"""Find the class, probe it, and mark the best version of it."""

import re

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt, Exhibit, Result
from autograder.core.program import Program
from autograder.core.submission import Progress
from autograder.core.task import Task, Work
from autograder.tasks._bands import over_band
from autograder.tasks.word2vec.answer import CLASS_NAME, Notebook
from autograder.tasks.word2vec.judge import CLASS_COLUMNS, judge_class, no_class_marks
from autograder.tasks.word2vec.reference import load_bands
from autograder.tasks.word2vec.retraining import CURVE_MARGIN, grading_corpus, job_plan
from w2vlab._support.saved import Cell

SHOWN_WORDS = ["three", "june", "north", "could"]
_TENSORFLOW = re.compile(r"\b(tensorflow|keras)\b|\btf\.")


class Word2Vec(Task):
    columns = {
        "model": "Your class computes the NCE loss of task 1 and its gradients, with the right noise words",
        "curve": "We train your class for a few seconds, and its loss follows our reference curves",
        "neighbors": "After that training, related words are neighbours",
    }
    answer_cell = "model"

    def __init__(self, course: Course, seed: int) -> None:
        self.seed, self.bands, self.ids = seed, load_bands(course), grading_corpus().ids

    def facts(self) -> object:
        return self.bands

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        notebook = Notebook(cells)
        programs = notebook.model_programs()
        names = {program.name for program in programs if not program.blank}
        if notebook.syntax_error() or CLASS_NAME in names:
            return Progress.ANSWERED
        return Progress.OTHER_CLASS if names else Progress.BLANK if programs else Progress.NO_CLASS

    def mark(self, work: Work, so_far: Result) -> Result:
        notebook = Notebook(work.cells)
        programs = notebook.model_programs()
        answers = [program for program in programs if not program.blank]
        result = self._best(work, answers) if answers else _without_answer(notebook, bool(programs))
        result.attempted = bool(answers or result.marks["model"].review)
        return result

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        if not result.evidence.get("losses"):
            return []
        title, band = "Your class in our short run (corpus: sample)", self.bands["grading"]
        picture = over_band(title, band["steps"], result.losses, band, CURVE_MARGIN)
        alt = "Your class's loss in our run, over the accepted band"
        table = [[w, ", ".join(result.neighbors[w])] for w in SHOWN_WORDS if w in result.neighbors]
        return [
            Exhibit("curve", "Your class, trained by us", picture, alt),
            Exhibit("neighbors", "After that run", table=[["Word", "Nearest neighbours"], *table]),
        ]

    def _best(self, work: Work, answers: list[Program]) -> Result:
        results: list[Result] = []
        for program in answers:
            results.append(self._mark_program(work, program))
            if _credit(results[-1]) == len(CLASS_COLUMNS):
                break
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
        if (name := answers[results.index(best)].name) != CLASS_NAME:
            best.notes.append(f"marked the class {name}, as there is no written {CLASS_NAME}")
        return best

    def _mark_program(self, work: Work, program: Program) -> Result:
        outcome = work.run(job_plan(program, self.seed), self.ids)
        result = judge_class(outcome.messages, self.bands["grading"], self.seed, outcome.stopped)
        if _credit(result) == 0 and _TENSORFLOW.search("\n".join(program.statements)):
            result = _tensorflow()
        result.answer_cells[self.answer_cell] = result.evidence["class_cell"] = program.cell
        return result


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
