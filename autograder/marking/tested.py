"""From how a test cell ended to its points, the student's message, and any doubt."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import ValidationError

from autograder.core.marks import Mark
from autograder.core.reasons import Cause, Concern, Reason
from autograder.isolation.outcome import Outcome
from autograder.isolation.probes.tests import Ran
from autograder.marking import causes
from autograder.notebook.tests import Test, lines_of
from labcheck.checks import Finding
from labcheck.failures import NOT_FINISHED, Failure
from labcheck.notebook.program import Program

_NOT_RUN = Cause("answer_not_run", Concern.CANNOT_RUN, "the answer could not be run: {}")
_TOO_MANY = Cause("too_many_points", Concern.CONTRADICTION, "the test {} gave {:g} of {:g} points")
_BELOW = Cause("defined_below", Concern.CONTRADICTION, "{} is written again below its test")
_ROUNDING = 1e-6
_DISTINCTIVE = 15  # characters; shorter lines of code recur by chance


@dataclass
class RunOfTests:
    """One program, with tests among its statements."""

    program: Program
    tests: dict[int, Test]  # by place
    is_picked: bool = False  # it has only what its tests need, so any error in it may matter
    own_text: str = ""  # all that the student added to the handout
    written_below: dict[str, str] = field(default_factory=dict)  # by test: a function that it tests

    def marks(self, outcome: Outcome) -> dict[str, Mark]:
        """By the test's id."""
        marks, errors, stopped = {}, list[Failure](), ""
        for place in range(len(self.program.statements)):
            ran, stopped = self._read(outcome, place), outcome.dropped.get(place, stopped)
            if not (test := self.tests.get(place)):
                errors += (
                    [ran.failure] if ran and ran.failure and not ran.failure.unanswered else []
                )
                continue
            if not ran or place in outcome.dropped:
                why = outcome.dropped.get(place) or outcome.stopped or "it gave no result"
                mark = _lost(test, 0, f"We had to stop it, because {why}.")
                mark.review = [causes.STOPPED(f"the test {test.id}", why)]
            elif (mark := _mark(test, ran, errors)).credit < 1:
                mark.review += self._doubts(test, ran.failure, errors)
                mark.review += [causes.STOPPED("a cell above the test", stopped)] if stopped else []
            marks[test.id] = mark
        return marks

    def _read(self, outcome: Outcome, place: int) -> Ran | None:
        """An error that quotes hidden code keeps only its kind."""
        try:
            ran = outcome.read(f"cell {place}", Ran)
        except ValidationError:
            return None
        if ran and ran.failure and any(line in ran.failure.error for line in self._hidden):
            ran.failure.error = ran.failure.error.partition(":")[0][:40]
        return ran

    @cached_property
    def _hidden(self) -> set[str]:
        tests = self.tests.values()
        lines = {line for test in tests for line in lines_of(test.source) - lines_of(test.visible)}
        return {line for line in lines if len(line) >= _DISTINCTIVE}

    def _doubts(self, test: Test, failure: Failure | None, errors: list[Failure]) -> list[Reason]:
        """Why the lost points may be due to this machine or to the order of cells, not to the answer."""
        if name := self.written_below.get(test.id):
            return [_BELOW(name)]
        suspects = [one for one in [*errors, failure] if one and _is_of_the_machine(one)]
        if self.is_picked:
            suspects += errors
        elif failure and failure.undefined_name:
            name = "".join(re.findall(r"'(\w+)'", failure.error)[:1])
            is_written = re.search(rf"\b{name}\b", self.own_text)
            suspects += [*errors[-1:], failure] if errors or is_written else []
        evidence = dict.fromkeys(one.error for one in suspects[:5])
        return [_NOT_RUN(suspects[0].error[:470], evidence=evidence)] if suspects else []


def _is_of_the_machine(failure: Failure) -> bool:
    return bool(failure.missing_module or failure.out_of_memory or failure.no_access)


def _mark(test: Test, ran: Ran, errors: list[Failure]) -> Mark:
    if ran.failure and ran.failure.unanswered:
        return Mark(0, [NOT_FINISHED], blank=True)
    if ran.failure:
        return _lost(test, 0, ran.printed, *_failure_lines(test, ran.failure, ran.line, errors))
    if (
        ran.value is None
        or not test.points
        or math.isclose(ran.value, test.points, rel_tol=_ROUNDING)
    ):
        return Mark(1.0)
    if ran.value > test.points:
        mark = _lost(test, 0, "A TA will look at this test.")
        mark.review = [_TOO_MANY(test.id, ran.value, test.points)]
        return mark
    return _lost(test, ran.value if ran.value > 0 else 0, ran.printed)


def _failure_lines(test: Test, failure: Failure, line: str, errors: list[Failure]) -> list[str]:
    is_visible = line.strip() in lines_of(test.visible)
    lines = [
        f"This line failed: `{line.strip()[:300]}`" if is_visible else "A hidden check failed."
    ]
    lines.append(failure.error.removeprefix("AssertionError: "))
    if failure.undefined_name and errors:
        lines.append(f"A cell above it raised an error. {errors[-1].error}")
    return lines


def _lost(test: Test, earned: float, *said: str) -> Mark:
    lines = [line.strip() for line in said if line.strip()]
    credit = earned and earned / test.points
    heading = f"{test.title}: {test.earned(credit)}." if test.points else f"{test.title}:"
    return Mark(credit, [Finding(f"test:{test.id}", "\n".join([heading, *lines]), test.title)])
