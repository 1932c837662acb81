"""In the sandbox: call the student's function on each of the job's cases."""

from functools import partial

from autograder.isolation.script import Script
from autograder.tasks.gradient.record import record_calls
from autograder.tasks.shared.conditions import look_at


def observe(script: Script) -> None:
    record = partial(record_calls, cases=script.job.inputs, heartbeat=script.heartbeat)
    script.send(answer=look_at(script, record))
