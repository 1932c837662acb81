"""Check the student's CBOW class exactly, then train it against a reference curve."""

import functools
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbformat import NotebookNode

from autograder.core.marks import Illustration, Result
from autograder.core.term import Term
from autograder.isolation.outcome import Outcome
from autograder.marking import causes
from autograder.marking.answer import Answer, Attempt
from autograder.marking.task import Topic, Work, WrongAnswer
from autograder.marking.versions import best_version
from labcheck.cells import Cell
from labcheck.checks import Check, total_credit
from labcheck.compared import SELF_CHECK_SEED
from labcheck.compared.key import Key
from labcheck.failures import Failure
from labcheck.notebook.program import Program
from w2vgrade.cbow.mistakes import MISTAKES
from w2vgrade.cbow.reference import CURVE_MARGIN, RECIPE, load_band, write_band
from w2vgrade.shared import retraining
from w2vgrade.shared import sections as see
from w2vgrade.shared.band_picture import over_band
from w2vgrade.shared.handout import job_for, wanted
from w2vgrade.shared.observations import Trained
from w2vgrade.shared.optional import OptionalTask

if TYPE_CHECKING:  # it loads torch, which a course without this task never needs
    from w2vgrade.cbow.record import CbowSeen

_CLASS = Answer(wanted("CBOW", "cbow", "class"), ("cbow",))
_SELF_CHECK, _GRADING = (13, 5), (29, 7)  # vocabulary and width


class Cbow(OptionalTask):
    columns = {"cbow": "Your CBOW class has the exact loss and gradients, and trains as ours does"}
    shares = {
        "cbow": {
            "weights": 10,
            "loss": 30,
            "gradients": 15,
            "large scores": 5,
            "curve": 20,
            "neighbors": 20,
        }
    }
    topics = {
        "cbow": {
            "weights": Topic("Your class has two matrices, and both of them learn.", see.ONE_MODEL),
            "loss": Topic(
                "Your loss is negative sampling's, for the whole context.", see.NEGATIVE_SAMPLING
            ),
            "gradients": Topic(
                "The gradient of that loss reaches every weight.", see.PULL_AND_PUSH
            ),
            "large scores": Topic(
                "Your loss stays exact when the scores are very large.", see.LOSS
            ),
            "curve": Topic("When we train your class, its loss follows our curves.", see.ONE_MODEL),
            "neighbors": Topic(
                "After that training, words lie near their own kind.", see.NEIGHBORS
            ),
        }
    }
    answer_cell = "cbow"
    steps, minutes = ("write CBOW with negative sampling",), 30
    answers = (_CLASS,)

    def __init__(self, term: Term, assignment: NotebookNode, seed: int) -> None:
        super().__init__(term, assignment, seed)
        self._band = load_band(self.solution())

    def facts(self) -> object:
        return [super().facts(), asdict(self._band)]

    def mark(self, work: Work, so_far: Result) -> Result:
        return best_version(work, _CLASS, partial(self._measure, work))

    def _measure(self, work: Work, program: Program) -> Attempt:
        from w2vgrade.cbow.record import CbowSeen

        inputs = _key(self.seed, *_GRADING).inputs, retraining.short_run(RECIPE)
        job = job_for(program, "cbow.probe", inputs, self.seed, "cbow.record")
        return _CLASS.measure(work, job, CbowSeen, self._judge)

    def _judge(self, seen: "CbowSeen", outcome: Outcome) -> Result:
        from w2vgrade.cbow.judge import judge_cbow

        key = _key(self.seed, *_GRADING)
        checks, reasons, evidence = judge_cbow(seen, key), [], {}
        exact, run = (
            all(check.passed for check in checks),
            outcome.read("training", Trained | Failure),
        )
        if seen.cases and (failure := key.first_error(seen.cases)):
            reasons.append(causes.RAISED(_CLASS.wanted.name, evidence=[failure.error[:700]]))
        if isinstance(run, Trained) and run.losses:
            neighbors = retraining.neighbor_lists(run.embedding)
            evidence = {"losses": run.losses, "neighbors": neighbors}
            checks.append(retraining.judge_curve(run.losses, self._band.widened(CURVE_MARGIN)))
            checks.append(retraining.judge_neighbors(neighbors, self._band.neighbors))
            # That is the right loss with a shorter step, which `loss` and `curve` have charged for.
            if any(fault.key == "all_averaged" for fault in checks[1].faults):
                checks[-1].settle([])
        else:
            untrained = retraining.why_untrained(run, _CLASS, outcome)
            reasons = reasons or untrained.review
            if seen.cases:  # or else the fault in the weights says it all
                checks.append(Check("curve", 0, untrained.faults))
        if exact and total_credit(checks, self.check_shares) < 1:
            reasons.append(retraining.FELL_SHORT())
        return self.result_of(checks, reasons, **evidence)

    def explain(self, cells: list[Cell], result: Result) -> list[Illustration]:
        illustrations, run = super().explain(cells, result), result.evidence.get("cbow", {})
        if "losses" not in run:
            return illustrations
        title, band = "Your CBOW in our short run (corpus: sample)", self._band
        picture = over_band(title, band.steps, run["losses"], band.widened(CURVE_MARGIN))
        return [
            *illustrations,
            Illustration(
                "cbow", "Your CBOW, trained by us", picture, "Its loss, over the accepted band"
            ),
            retraining.neighbor_illustration("cbow", run["neighbors"], band.neighbors),
        ]

    @classmethod
    def self_check_key(cls) -> dict[str, Any]:
        accepted = load_band(cls.solution()).widened(CURVE_MARGIN)
        key = _key(SELF_CHECK_SEED, *_SELF_CHECK)
        return {"key": asdict(key), "recipe": asdict(RECIPE), "band": asdict(accepted)}

    @classmethod
    def regenerate(cls, term: Term) -> list[Path]:
        term.editable_root()
        return [write_band(cls.solution())]

    @classmethod
    def mistakes(cls) -> dict[str, WrongAnswer]:
        return MISTAKES


@functools.cache
def _key(seed: int, size: int, width: int) -> Key:
    from w2vgrade.cbow.key import make_key

    return make_key(seed, size, width)
