"""The simplest probe: run the program, and then the test code that is the job's input."""

from dataclasses import dataclass

from autograder.isolation.script import Names, Script


@dataclass
class Tested:
    passed: bool
    error_before: str = ""  # the first in the student's own statements


def observe(script: Script, pinned: Names | None = None) -> None:
    names, failures = script.define(pinned)
    errors = [failure.error for failure in failures if not failure.unanswered]
    passed = script.attempt(script.job.inputs, names) is None
    script.send(test=Tested(passed, errors[0] if errors else ""))
