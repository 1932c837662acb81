"""Check the student's CBOW class exactly, then train it against a reference curve."""

import functools
from dataclasses import asdict
from pathlib import Path

import numpy as np

from autograder.core.course import Course
from autograder.core.marks import Concern, Doubt, Exhibit, Result
from autograder.core.program import Program
from autograder.core.task import Work
from autograder.tasks._bands import over_band, widened
from autograder.tasks._checks import Check, Seen, crashed
from autograder.tasks._handout import SELF_CHECK_SEED
from autograder.tasks._optional import OptionalTask, Verdict, wanted
from autograder.tasks.cbow.reference import CURVE_MARGIN, RECIPE, load_band, write_band
from autograder.tasks.word2vec import retraining
from w2vlab._support.saved import Cell
from w2vlab.selfcheck.findings import Finding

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
    answer_cell = "cbow"
    answers = (wanted("CBOW", "cbow"),)

    def __init__(self, course: Course, seed: int) -> None:
        super().__init__(course, seed)
        self._band = load_band(self.solution())

    def facts(self) -> object:
        return [super().facts(), self._band]

    def verdict(self, work: Work) -> Verdict:
        return self.best_answer(work, self.answers[0], functools.partial(self._mark, work))

    def _mark(self, work: Work, program: Program) -> Verdict:
        cases = _key(self.seed, *_GRADING)["cases"]
        inputs = {"cases": cases, "recipe": asdict(RECIPE), "seed": self.seed}
        return self.probe(work, program, inputs, self._judge, retraining.grading_corpus().ids)

    def _judge(self, seen: Seen) -> Verdict:
        from autograder.tasks.cbow.judge import judge_cbow, raised

        verdict = Verdict(judge_cbow(seen["answer"], _key(self.seed, *_GRADING)))
        exact, run = all(check.credit == 1 for check in verdict.checks), seen.get("training", {})
        if raised(seen["answer"]) or "error" in run:
            verdict.doubts.append(Doubt("the class raised an error", Concern.CANNOT_RUN))
        if "losses" in run:
            losses = np.array(run["losses"], float).reshape(len(self._band["steps"]))
            neighbors = retraining.neighbor_lists(run["embedding"])
            verdict.evidence = {"losses": losses.tolist(), "neighbors": neighbors}
            verdict.checks += [self._judge_curve(losses), self._judge_neighbors(neighbors)]
        elif "training" in seen and "cases" in seen["answer"]:
            verdict.checks.append(Check("curve", 0, [_why_untrained(run)]))
        if exact and self.credit(verdict) < 1:
            why = "the loss is exact, yet training fell short"
            verdict.doubts.append(Doubt(why, Concern.CONTRADICTION))
        return verdict

    def _judge_curve(self, losses: np.ndarray) -> Check:
        low, high = widened(self._band, CURVE_MARGIN)
        inside = (low <= losses) & (losses <= high)
        if inside.all():
            return Check("curve", 1.0)
        at = int(np.argmin(inside))
        fault = (
            f"In our training run, the loss was outside the band at {(~inside).sum()} of "
            f"{len(inside)} points. At step {self._band['steps'][at]:,} it was {losses[at]:.3g}; "
            f"we expect {low[at]:.3g} to {high[at]:.3g}."
        )
        learning = 0 < losses[-1] < 0.9 * losses[0]  # on another scale, which earns a quarter
        credit = max(0.75 * float(inside.mean()), 0.25 * bool(learning))
        return Check("curve", credit, [Finding(fault, "CBOW's loss left the band in our run")])

    def _judge_neighbors(self, neighbors: dict[str, list[str]]) -> Check:
        credit = retraining.judge_neighbors(neighbors, self._band["neighbors"]).credit
        fault = (
            f"After our training run, {retraining.neighbor_score(neighbors):.0%} of the test words' "
            f"neighbours were related. A right model reaches about {self._band['neighbors']:.0%}."
        )
        return Check("neighbors", credit, [Finding(fault, "Few related neighbours")] * (credit < 1))

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        exhibits, run = super().explain(cells, result), result.evidence.get("cbow", {})
        if "losses" not in run:
            return exhibits
        title, band = "Your CBOW in our short run (corpus: sample)", self._band
        picture = over_band(title, band["steps"], run["losses"], band, CURVE_MARGIN)
        return [
            *exhibits,
            Exhibit(
                "cbow", "Your CBOW, trained by us", picture, "Its loss, over the accepted band"
            ),
            retraining.neighbor_exhibit("cbow", run["neighbors"], band["neighbors"]),
        ]

    @classmethod
    def self_check_key(cls) -> Seen:
        band = load_band(cls.solution())
        low, high = (side.tolist() for side in widened(band, CURVE_MARGIN))
        accepted = {"steps": band["steps"], "low": low, "high": high}
        return _key(SELF_CHECK_SEED, *_SELF_CHECK) | {"recipe": asdict(RECIPE), "band": accepted}

    @classmethod
    def regenerate(cls, course: Course) -> list[Path]:
        course.editable_root()
        return [write_band(cls.solution())]

    @classmethod
    def mistakes(cls) -> dict[str, str]:
        from autograder.tasks.cbow.synthetic import WRONG

        return {name: answer for name, (answer, _, _) in WRONG.items()}


def _why_untrained(run: Seen) -> str:
    if "error" in run:
        return Finding(f"In our training run: {crashed(run)}", "The code raised an error")
    if "diverged_at" in run:
        fault = (
            f"In our training run, the loss became NaN or infinite at step {run['diverged_at']:d}."
        )
        return Finding(fault, "The loss became NaN or infinite")
    return "We could not find your two matrices at the sizes of our training run."


@functools.cache
def _key(seed: int, size: int, width: int) -> Seen:
    from autograder.tasks.cbow.key import make_key

    return make_key(seed, size, width)
