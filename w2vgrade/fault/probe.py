"""In the sandbox: the student's test on each of the job's classes, or else their mended class."""

from collections.abc import Callable
from functools import partial
from typing import Any

from autograder.isolation.script import Script
from w2vgrade.fault.record import RunOfTest, class_from, record_class, record_test
from w2vgrade.shared.conditions import look_at


def observe(script: Script) -> None:
    classes, rules = script.job.inputs

    def run_test(test: Callable[[type], Any]) -> list[RunOfTest]:
        runs = []
        for seed, source in enumerate(classes, script.job.seed):
            runs.append(record_test(test, class_from(source, rules), seed))
            script.heartbeat()
        return runs

    look = run_test if classes else partial(record_class, seed=script.job.seed, rules=rules)
    script.send(answer=look_at(script, look))
