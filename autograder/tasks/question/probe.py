"""In the sandbox: an instructor's test cell, with the lab's sizes set by us."""

from autograder.isolation import assertions
from autograder.isolation.script import Script
from autograder.tasks.shared.conditions import pinned_at
from w2vlab.selfcheck.problem import small_problem


def observe(script: Script) -> None:
    assertions.observe(script, pinned_at(small_problem(script.job.seed), script))
