"""Find the class, probe it, and mark the best version of it."""

from contextlib import suppress
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path

from nbformat import NotebookNode
from pydantic import ValidationError

from autograder.core.marks import Illustration, Mark, Result
from autograder.core.submission import Progress
from autograder.core.term import Term
from autograder.marking.answer import Attempt
from autograder.marking.task import Files, SelfChecked, Task, Topic, Work, WrongAnswer
from autograder.marking.versions import best_version, progress_with
from labcheck.cells import Cell
from labcheck.failures import Failure
from labcheck.notebook.answers import Notebook
from labcheck.notebook.program import Program
from w2vgrade.shared import retraining
from w2vgrade.shared import sections as see
from w2vgrade.shared.band_picture import over_band
from w2vgrade.shared.curves import CURVES_FILE
from w2vgrade.shared.handout import job_for
from w2vgrade.shared.settings import CORPUS_FOLDER, Training
from w2vgrade.word2vec import tensorflow
from w2vgrade.word2vec.inputs import ClassInputs
from w2vgrade.word2vec.judge import CURVE_MARGIN, Judge
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.packed import PackedTerm
from w2vgrade.word2vec.placeholders import training_values
from w2vgrade.word2vec.reference import load_bands
from w2vgrade.word2vec.saved_check import contradictions
from w2vlab.selfcheck.judge import SHARES
from w2vlab.selfcheck.model_class import MODEL
from w2vlab.selfcheck.observations import ModelSeen
from w2vlab.selfcheck.problem import real_sizes

_NO_SELF_CHECK = "We could not run the self-check here. Run check_model(Word2Vec) in your notebook."


class Word2Vec(Task):
    columns = {
        "model": "Your class computes the NCE loss of task 1 and its gradients, with the right noise words",
        "curve": "We train your class for a few seconds, and its loss follows our reference curves",
        "neighbors": "After that training, enough of our test words have neighbours of their own kind",
    }
    shares = {"model": SHARES}
    topics = {
        "model": {
            "weights": Topic(
                "Your class has two matrices and a bias, and all of them learn.", see.TWO_LAYERS
            ),
            "noise_words": Topic(
                "You draw new noise words from `noise_dist` in each call.", see.WHICH_NOISE
            ),
            "loss": Topic(
                "Your loss is NCE's, with the correction that fits your noise words.", see.LOSS
            ),
            "gradients": Topic(
                "The gradient of that loss reaches every weight.", see.PULL_AND_PUSH
            ),
            "large_scores": Topic(
                "Your loss stays exact when the scores are very large.", see.LOSS
            ),
        },
        "curve": {
            "": Topic("When we train your class, its loss follows our curves.", see.FULL_RUN)
        },
        "neighbors": {
            "": Topic("After that training, words lie near their own kind.", see.NEIGHBORS)
        },
    }
    sections = {
        "softmax": see.EASIER_QUESTION,
        "correction": see.EASIER_QUESTION,
        "correction_in_bias": see.BIAS,
        "targets_avoided": see.WHY_IT_WORKS,
        "noise_count": see.BATCH_LOSS,
        "large_start": see.HIGH_START,
        "broadcast": see.TWO_LAYERS,
        "shapes_broadcast": see.TWO_LAYERS,
    }
    answer_cell = "model"
    steps, minutes = ("write skip-gram with the NCE loss as one `nn.Module`",), 40

    def __init__(self, term: Term, assignment: NotebookNode, seed: int) -> None:
        self.seed, self.bands, self.model_shares = (
            seed,
            load_bands(term, assignment),
            term.shares["model"],
        )
        self.sizes = real_sizes(Training.of(term).recipe)

    @cached_property
    def _judge(self) -> Judge:
        inputs = ClassInputs(retraining.short_run(retraining.GRADING), self.sizes)
        return Judge(inputs, self.bands.grading, self.model_shares, self.seed)

    def facts(self) -> object:
        return asdict(self.bands), self.model_shares, self.sizes

    def mark(self, work: Work, so_far: Result) -> Result:
        notebook = Notebook(work.cells, MODEL, work.modules)
        result = best_version(
            work, self._judge.answer, partial(self._mark_version, work, notebook), notebook
        )
        if not (result.attempted or notebook.too_long or notebook.syntax_error()):
            self._name_tensorflow(notebook, result)
        model = result.marks["model"]
        if model.credit < 1:
            model.review += contradictions(notebook, model)
        result.attempted |= bool(model.review)
        return result

    def measure(self, work: Work, program: Program) -> Attempt:
        job = job_for(program, "word2vec.probe", self._judge.inputs, self.seed, "word2vec.inputs")
        attempt = self._judge.answer.measure(work, job, ModelSeen, self._judge)
        attempt.result.evidence["program"] = asdict(program)
        return attempt

    def _mark_version(self, work: Work, notebook: Notebook, program: Program) -> Attempt:
        attempt = self.measure(work, program)
        picked = [s for s in notebook.statements if s.source in program.statements]
        if attempt.result.credit == 0 and tensorflow.is_tensorflow(notebook, picked):
            attempt.result.marks, attempt.settled = self._in_tensorflow(), True
        return attempt

    def _name_tensorflow(self, notebook: Notebook, unanswered: Result) -> None:
        if tensorflow.is_tensorflow(notebook, notebook.statements):
            unanswered.marks = self._in_tensorflow()
        elif tensorflow.uses_tensorflow(notebook):
            for mark in unanswered.marks.values():
                mark.review = mark.review or [tensorflow.TENSORFLOW_ELSEWHERE()]

    def _in_tensorflow(self) -> dict[str, Mark]:
        return self._judge.answer.earns_nothing(
            tensorflow.NEEDS_PYTORCH, tensorflow.IN_TENSORFLOW()
        ).marks

    def self_check(self, work: Work, so_far: Result) -> SelfChecked:
        program = so_far.evidence.get("program")
        if not program:  # no class was run, so its faults give nothing away
            return SelfChecked(
                False, "\n".join(fault.text for fault in so_far.marks["model"].faults)
            )
        outcome = work.run(job_for(Program(**program), "word2vec.self_check", None, 0))
        with suppress(ValidationError):
            seen = outcome.read("answer", tuple[bool, str] | Failure)
            if isinstance(seen, Failure):
                return SelfChecked(False, seen.error)
            if seen:
                return SelfChecked(*seen)
        if outcome.stopped:
            return SelfChecked(False, f"We had to stop it, because {outcome.stopped}.")
        return SelfChecked(False, _NO_SELF_CHECK)

    def explain(self, cells: list[Cell], result: Result) -> list[Illustration]:
        tips = [
            Illustration("model", "Advice that costs no marks", text=tip)
            for tip in result.evidence.get("tips", [])
        ]
        if not (losses := result.evidence.get("losses")):
            return tips
        title, band = "Your class in our short run (corpus: sample)", self.bands.grading
        picture = over_band(title, band.steps, losses, band.widened(CURVE_MARGIN))
        alt = "Your class's loss in our run, over the accepted band"
        return [
            *tips,
            Illustration("curve", "Your class, trained by us", picture, alt),
            retraining.neighbor_illustration(
                "neighbors", result.evidence["neighbors"], band.neighbors
            ),
        ]

    @classmethod
    def progress(cls, cells: list[Cell]) -> Progress:
        return progress_with(cells, MODEL)

    @classmethod
    def mistakes(cls) -> dict[str, WrongAnswer]:
        return MISTAKES

    @classmethod
    def placeholders(cls, term: Term) -> dict[str, str]:
        return training_values(term) | {"packed_term": PackedTerm.of(term).line}

    @classmethod
    def student_files(cls, term: Term, assignment: NotebookNode, so_far: Files) -> Files:
        return {"w2vlab.ini": so_far["w2vlab.ini"] + Training.of(term).ini_sections().encode()}

    @classmethod
    def data_files(cls, term: Term) -> Files:
        training = Training.of(term)
        training.check_corpus_file()
        path = training.corpus_file
        return {f"{CORPUS_FOLDER}/{path.name}": path.read_bytes()} if path else {}

    @classmethod
    def inputs(cls, term: Term) -> dict[str, Path]:
        training = Training.of(term)
        own_text = {training.corpus_setting: training.corpus_file} if training.corpus_file else {}
        return {CURVES_FILE: term.root / CURVES_FILE} | own_text
