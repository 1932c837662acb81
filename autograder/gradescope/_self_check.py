"""What a student may see at once. It is a run of its own, which is given no hidden input."""

from dataclasses import dataclass

import numpy as np

from autograder.core.marks import Result
from autograder.core.program import Program
from autograder.core.task import Task, Work
from autograder.tasks.word2vec.retraining import job_plan


@dataclass(frozen=True)
class Checked:
    passed: bool = False
    text: str = "We could not run the self-check here. Run check_model(Word2Vec) in your notebook."


class SelfCheck(Task):
    """It gives no marks, and leaves what it found in `checked`."""

    checked = Checked()

    def mark(self, work: Work, so_far: Result) -> Result:
        if program := so_far.evidence.get("program"):
            plan = job_plan(Program(**program), seed=0)
            plan |= {"probe": f"{__package__}._probe", "modules": [plan["probe"]]}
            outcome = work.run(plan, np.zeros(0, int))
            seen = outcome.messages.get("self_check")
            if isinstance(seen, dict):
                text = seen.get("text") or seen.get("error")
                self.checked = Checked(seen.get("passed") is True, str(text))
            elif outcome.stopped:
                self.checked = Checked(text=f"We had to stop it, because {outcome.stopped}.")
        elif model := so_far.marks.get("model"):  # no class was run, so this gives nothing away
            self.checked = Checked(text="\n".join(model.faults) or Checked.text)
        return Result()
