"""Call the student's gradient function on unseen batches, and compare it with autograd."""

import functools
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern
from autograder.marking import causes
from autograder.marking.answer import Answer, Attempt
from autograder.marking.task import Mistake, Topic, Work
from autograder.marking.versions import best_version
from autograder.tasks.gradient.mistakes import MISTAKES
from autograder.tasks.shared import sections as see
from autograder.tasks.shared.checks import Key
from autograder.tasks.shared.handout import job_for, wanted
from autograder.tasks.shared.optional import OptionalTask
from autograder.tasks.shared.student_files import SELF_CHECK_SEED
from w2vlab.selfcheck.checks import total_credit
from w2vlab.selfcheck.notebook.program import Program

if TYPE_CHECKING:  # it loads torch, which a course without this task never needs
    from autograder.tasks.gradient.record import Call

# Vocabulary, width, batch and noise words. No two are equal, so that mix-ups cannot hide.
_FIVE_WORDS, _SELF_CHECK = (5, 4, 2, 3), (11, 3, 4, 5)
_GRADING_SMALL, _GRADING = (9, 2, 3, 5), (150, 7, 6, 4)
# Nudging each weight in turn takes several calls a weight. A derived formula takes far fewer.
_MOST_CALLS = 3 * _GRADING[0] * (2 * _GRADING[1] + 1)
_FUNCTION = Answer(wanted("nce_gradients", "gradient", "function"), ("gradient",))
_AUTOGRAD = Cause(
    "autograd", Concern.BY_EYE, "it runs autograd, so it has 0; its numbers would earn {:.0%}"
)
_MANY_CALLS = Cause(
    "many_calls",
    Concern.BY_EYE,
    "{:,} calls for one small batch: finite differences, or a derivation?",
)


class Gradient(OptionalTask):
    columns = {"gradient": "Your function computes NCE's gradients for one batch, without autograd"}
    shares = {
        "gradient": {
            "d_embedding": 25,
            "d_output": 25,
            "d_bias": 15,
            "repeated words": 25,
            "large scores": 10,
        }
    }
    topics = {
        "gradient": {
            "d_embedding": Topic(
                "Your gradient of the embedding matrix is right.", see.PULL_AND_PUSH
            ),
            "d_output": Topic("Your gradient of the output matrix is right.", see.PULL_AND_PUSH),
            "d_bias": Topic("Your gradient of the bias is right.", see.PULL_AND_PUSH),
            "repeated words": Topic("A word that comes twice gets both gradients.", see.CHEAP_STEP),
            "large scores": Topic("Your gradients stay exact for very large scores.", see.LOSS),
        }
    }
    answer_cell = "gradient"
    steps, minutes = ("derive and code NCE's gradients by hand",), 45
    answers = (_FUNCTION,)

    def mark(self, work: Work, so_far: Result) -> Result:
        return best_version(work, _FUNCTION, partial(self._measure, work))

    def _measure(self, work: Work, program: Program) -> Attempt:
        from autograder.tasks.gradient.record import Call

        key = _key(self.seed, _GRADING_SMALL, _GRADING)
        job = job_for(program, "gradient.probe", key.cases, self.seed, "gradient.record")
        return _FUNCTION.measure(work, job, dict[str, Call], lambda seen, _: self._judge(seen, key))

    def _judge(self, seen: dict[str, "Call"], key: Key) -> Result:
        from autograder.tasks.gradient import judge

        checks, reasons = judge.judge_gradients(seen, key), []
        if judge.used_autograd(seen):
            return _FUNCTION.earns_nothing(
                judge.AUTOGRAD, _AUTOGRAD(total_credit(checks, self.check_shares))
            )
        if failure := judge.first_error(seen):
            reasons.append(causes.RAISED(_FUNCTION.wanted.name, evidence=[failure.error[:700]]))
        elif (calls := seen[judge.PLAIN[-1]].calls) > _MOST_CALLS:
            reasons.append(_MANY_CALLS(calls))
        return self.result_of(checks, reasons)

    @classmethod
    def self_check_key(cls) -> dict[str, Any]:
        return asdict(_key(SELF_CHECK_SEED, _FIVE_WORDS, _SELF_CHECK))

    @classmethod
    def mistakes(cls) -> dict[str, Mistake]:
        return MISTAKES


@functools.cache
def _key(seed: int, small: tuple[int, ...], large: tuple[int, ...]) -> Key:
    from autograder.tasks.gradient.key import make_key

    return make_key(seed, small, large)
