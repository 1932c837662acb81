"""In the sandbox: the student's CBOW on each of the job's cases, and then in a short run."""

from autograder.isolation.script import Script
from w2vgrade.cbow.record import record_cases, record_training
from w2vgrade.shared.conditions import look_at


def observe(script: Script) -> None:
    cases, short_run = script.job.inputs

    def look(model_class: type) -> object:
        seen = record_cases(model_class, cases)
        script.send(answer=seen)  # now, in case training has to be stopped
        script.send(
            training=record_training(model_class, short_run, script.job.seed, script.heartbeat)
        )
        return seen

    script.send(answer=look_at(script, look))
