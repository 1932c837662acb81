"""Marks for `model`, `curve` and `neighbors`: pure functions of what the probe observed."""

from dataclasses import dataclass
from functools import cached_property

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.isolation.outcome import Outcome
from autograder.marking.answer import Answer
from autograder.marking.unexplained import mark_of
from labcheck.checks import Check, Finding
from labcheck.failures import Failure, raised
from w2vgrade.shared import retraining
from w2vgrade.shared.observations import Trained
from w2vgrade.shared.reference import Reference
from w2vgrade.word2vec.inputs import ClassInputs
from w2vlab.selfcheck import advice
from w2vlab.selfcheck.judge import judge_model, judge_trials
from w2vlab.selfcheck.model_class import MODEL
from w2vlab.selfcheck.observations import ModelSeen, SizeSeen
from w2vlab.selfcheck.problem import Problem, small_problem
from w2vlab.selfcheck.size_judge import judge_sizes

CURVE_MARGIN = 0.1  # the band holds a limited number of seeds, so it is widened by this share
_MODEL_FIRST = "Mend the faults under `model` first."
_OTHER_SIZES = Cause(
    "other_sizes", Concern.CANNOT_RUN, "the class does not take our sizes, so it cannot be measured"
)
_STOPPED_EARLY = Cause(
    "stopped_early",
    Concern.CANNOT_RUN,
    "the class was stopped before it was tried at the real sizes: {}",
)
_OUT_OF_MEMORY = Cause(
    "out_of_memory", Concern.CANNOT_RUN, "the class ran out of memory at the real sizes"
)


@dataclass(frozen=True)
class Judge:
    inputs: ClassInputs
    band: Reference
    shares: dict[str, float]
    seed: int

    @property
    def answer(self) -> Answer:
        problem = small_problem(self.seed)
        return Answer(
            MODEL, ("model", "curve", "neighbors"), lambda failure: advice.crashed(failure, problem)
        )

    def __call__(self, seen: ModelSeen, outcome: Outcome) -> Result:
        checks, run = judge_model(seen, self.seed), outcome.read("training", Trained | Failure)
        if isinstance(run, Trained) and run.trials and all(check.passed for check in checks):
            checks[2:] = judge_trials(run.trials, self._training_problem, distinct=None)
            for check in checks:
                check.faults = [f.within("At other sizes, after training") for f in check.faults]
        exact = all(check.passed for check in checks)
        tips, reasons = self._at_real_sizes(seen, checks, outcome)
        model = mark_of(checks, self.shares)
        unexplained, model.review = model.review, reasons or model.review
        result = Result({"model": model})
        result.evidence["tips"] = [tip.text for tip in tips]
        result.add(self._training_marks(run, outcome))
        for mark in (result.marks["curve"], result.marks["neighbors"]):
            if mark.credit < 1 and not mark.review:
                mark.review = [retraining.FELL_SHORT()] if exact else list(unexplained)
        return result

    @cached_property
    def _training_problem(self) -> Problem:
        return self.inputs.short_run.problem(self.seed)

    def _training_marks(self, run: Trained | Failure | None, outcome: Outcome) -> Result:
        if not (isinstance(run, Trained) and run.losses):
            columns = ("curve", "neighbors")
            return Result({c: retraining.why_untrained(run, self.answer, outcome) for c in columns})
        neighbors = retraining.neighbor_lists(run.embedding)
        checks = (
            retraining.judge_curve(run.losses, self.band.widened(CURVE_MARGIN), _MODEL_FIRST),
            retraining.judge_neighbors(neighbors, self.band.neighbors, _MODEL_FIRST),
        )
        marks = {check.key: Mark(check.credit, check.faults, checks=[check]) for check in checks}
        return Result(marks, evidence={"losses": run.losses, "neighbors": neighbors})

    def _at_real_sizes(
        self, seen: ModelSeen, checks: list[Check], outcome: Outcome
    ) -> tuple[list[Finding], list[Reason]]:
        """Advice that costs nothing, and a reason if the class could not be measured there."""
        if "no_matrix" in seen.faults:
            return [], [_OTHER_SIZES()]
        if not checks[0].passed:
            return [], []
        sizes = outcome.read("sizes", dict[str, SizeSeen | Failure])
        if sizes is None:
            return [], [_STOPPED_EARLY(outcome.stopped)] if outcome.stopped else []
        for failure in (one for one in sizes.values() if isinstance(one, Failure)):
            if failure.ours or failure.missing_module:
                return [], [self.answer.blame(failure, raised(failure))[1]]
            if failure.out_of_memory:
                return [], [_OUT_OF_MEMORY(evidence=[failure.error[:700]])]
        return judge_sizes(sizes, checks, self.seed, self.inputs.real_sizes), []
