"""In the sandbox: call the student's function on each of the job's cases."""

from functools import partial

from autograder.isolation.script import Script
from w2vgrade.gradient.record import record_calls
from w2vgrade.shared.conditions import look_at


def observe(script: Script) -> None:
    record = partial(record_calls, inputs=script.job.inputs, heartbeat=script.heartbeat)
    script.send(answer=look_at(script, record))
