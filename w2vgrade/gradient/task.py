"""Call the student's gradient function on unseen batches, and compare it with autograd."""

import functools
from dataclasses import asdict
from functools import partial
from typing import Any

from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern
from autograder.marking import causes
from autograder.marking.answer import Answer, Attempt
from autograder.marking.task import Topic, Work, WrongAnswer
from autograder.marking.versions import best_version
from labcheck.checks import total_credit
from labcheck.compared import SELF_CHECK_SEED
from labcheck.compared.key import Key
from labcheck.notebook.program import Program
from w2vgrade.gradient.check import AUTOGRAD, judge_gradients
from w2vgrade.gradient.mistakes import MISTAKES
from w2vgrade.gradient.record import Watched
from w2vgrade.shared import sections as see
from w2vgrade.shared.handout import job_for, wanted
from w2vgrade.shared.optional import OptionalTask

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
        key = _key(self.seed, _GRADING_SMALL, _GRADING)
        job = job_for(program, "gradient.probe", key.inputs, self.seed, "gradient.record")
        return _FUNCTION.measure(work, job, Watched, lambda seen, _: self._judge(seen, key))

    def _judge(self, seen: Watched, key: Key) -> Result:
        checks, reasons = judge_gradients(seen, key), []
        if seen.used_autograd:
            return _FUNCTION.earns_nothing(
                AUTOGRAD, _AUTOGRAD(total_credit(checks, self.check_shares))
            )
        if failure := key.first_error(seen.calls):
            reasons.append(causes.RAISED(_FUNCTION.wanted.name, evidence=[failure.error[:700]]))
        elif (calls := seen.built_ins[len(key.plain) - 1]) > _MOST_CALLS:
            reasons.append(_MANY_CALLS(calls))
        return self.result_of(checks, reasons)

    @classmethod
    def self_check_key(cls) -> dict[str, Any]:
        return asdict(_key(SELF_CHECK_SEED, _FIVE_WORDS, _SELF_CHECK))

    @classmethod
    def mistakes(cls) -> dict[str, WrongAnswer]:
        return MISTAKES


@functools.cache
def _key(seed: int, small: tuple[int, ...], large: tuple[int, ...]) -> Key:
    from w2vgrade.gradient.key import make_key  # it loads torch

    return make_key(seed, small, large)
