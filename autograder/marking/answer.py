"""One class or function that a task asks for: measure it, and say why if that cannot be done."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.core.job import Job
from autograder.core.marks import NOT_RUN, Mark, Result
from autograder.core.reasons import Concern, Reason
from autograder.isolation.outcome import Outcome
from autograder.marking import causes
from autograder.marking.task import Work
from labcheck import LabError
from labcheck.checks import Finding
from labcheck.failures import Failure, raised
from labcheck.notebook.picking import Wanted

# Types are checked on reading. A judge raises one of these if the numbers have the wrong shape.
_MALFORMED = (ValueError, LookupError, ArithmeticError, LabError)


@dataclass
class Attempt:
    """What one program earned."""

    result: Result
    stopped: str = ""  # why we ended its job, if we did
    settled: bool = False  # running more of the notebook could not help

    @property
    def cannot_run(self) -> bool:
        return any(mark.has(Concern.CANNOT_RUN) for mark in self.result.marks.values())


@dataclass(frozen=True)
class Answer:
    wanted: Wanted
    columns: tuple[str, ...]  # what it earns; the first takes what is said of the whole answer
    explain_error: Callable[[Failure], Finding] = raised

    def measure(
        self, work: Work, job: Job, kind: Any, judge: Callable[[Any, Outcome], Result]
    ) -> Attempt:
        """The job's probe sends `answer`, a `kind` or a Failure. It is judged out here."""
        outcome = work.run(job)
        try:
            seen = outcome.read("answer", kind | Failure)
            if seen is None:
                result = self.earns_nothing(*self.stopped(outcome))
            elif isinstance(seen, Failure):
                result = self.earns_nothing(*self.blame(seen, self.explain_error(seen)))
            else:
                with np.errstate(all="ignore"):
                    result = judge(seen, outcome)
        except _MALFORMED:
            told = "We could not read our own measurements of your answer. A TA will look at it."
            reason = causes.MALFORMED_OBSERVATIONS(evidence=[traceback.format_exc()[-3_000:]])
            result = self.earns_nothing(Finding("our_error", told), reason)
        # After a timeout, another run would only wait again.
        return Attempt(result, outcome.stopped, outcome.timed_out and bool(outcome.stopped))

    def earns_nothing(self, fault: Finding, *reasons: Reason, blank: bool = False) -> Result:
        first, *others = self.columns
        text = f"This needs a {self.wanted.name} {self.wanted.noun} that runs. See `{first}`."
        faults = {first: fault} | dict.fromkeys(others, Finding(NOT_RUN, text))
        return Result({c: Mark(0, [one], [*reasons], blank=blank) for c, one in faults.items()})

    def stopped(self, outcome: Outcome) -> tuple[Finding, Reason]:
        text = f"We had to stop your {self.wanted.noun}, because {outcome.stopped}."
        fault = Finding("stopped", text, "We had to stop the code")
        return fault, causes.STOPPED(self.wanted.name, outcome.stopped)

    def blame(self, failure: Failure, fault: Finding) -> tuple[Finding, Reason]:
        """What the student and the TA are told of an error: `fault`, unless it is not the answer's."""
        name, evidence = self.wanted.name, [failure.error[:700]]
        if module := failure.missing_module[:100]:
            text = (
                f"{name} needs the module {module}, which the grading machine does not have. If it "
                "is a file of your own, it must be handed in beside the notebook. A TA will look at it."
            )
            fault = Finding("missing_module", text, "The answer needs a missing module")
            return fault, causes.MISSING_MODULE(name, module, evidence=evidence)
        if failure.ours:
            text = "Our own code could not measure your answer. A TA will look at it."
            return Finding("our_error", text), causes.PROBE_FAILED(evidence=evidence)
        return fault, causes.RAISED(name, evidence=evidence)
