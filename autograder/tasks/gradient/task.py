"""Call the student's gradient function on unseen batches, and compare it with autograd."""

import functools

from autograder.core.marks import Concern, Doubt
from autograder.core.program import Program
from autograder.core.task import Work
from autograder.tasks._checks import Seen
from autograder.tasks._handout import SELF_CHECK_SEED
from autograder.tasks._optional import OptionalTask, Verdict, wanted

# Vocabulary, width, batch and noise words. No two are equal, so that mix-ups cannot hide.
_FIVE_WORDS, _SELF_CHECK = (5, 4, 2, 3), (11, 3, 4, 5)
_GRADING_SMALL, _GRADING = (9, 2, 3, 5), (150, 7, 6, 4)
# Nudging each weight in turn takes several calls a weight. A derived formula takes far fewer.
_MOST_CALLS = 3 * _GRADING[0] * (2 * _GRADING[1] + 1)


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
    answer_cell = "gradient"
    answers = (wanted("nce_gradients", "gradient"),)

    def verdict(self, work: Work) -> Verdict:
        return self.best_answer(work, self.answers[0], functools.partial(self._mark, work))

    def _mark(self, work: Work, program: Program) -> Verdict:
        key = _key(self.seed, _GRADING_SMALL, _GRADING)
        return self.probe(work, program, key["cases"], lambda s: self._judge(s["answer"], key))

    def _judge(self, seen: Seen, key: Seen) -> Verdict:
        from autograder.tasks.gradient import judge

        verdict = Verdict(judge.judge_gradients(seen, key))
        if judge.used_autograd(seen):
            why = (
                f"it runs autograd, so it has 0; its numbers would earn {self.credit(verdict):.0%}"
            )
            return Verdict(doubts=[Doubt(why, Concern.BY_EYE)], fault=judge.AUTOGRAD)
        if judge.first_error(seen):
            verdict.doubts.append(Doubt("the function raised an error", Concern.CANNOT_RUN))
        elif (calls := int(seen[judge.PLAIN[-1]]["calls"])) > _MOST_CALLS:
            why = f"{calls:,} calls for one small batch: finite differences, or a derivation?"
            verdict.doubts.append(Doubt(why, Concern.BY_EYE))
        return verdict

    @classmethod
    def self_check_key(cls) -> Seen:
        return _key(SELF_CHECK_SEED, _FIVE_WORDS, _SELF_CHECK)

    @classmethod
    def mistakes(cls) -> dict[str, str]:
        from autograder.tasks.gradient.synthetic import WRONG

        return {name: answer for name, (answer, _, _) in WRONG.items()}


@functools.cache
def _key(seed: int, small: tuple[int, ...], large: tuple[int, ...]) -> Seen:
    from autograder.tasks.gradient.key import make_key

    return make_key(seed, small, large)
