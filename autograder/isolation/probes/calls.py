"""Call the student's function on each of the job's inputs."""

from collections.abc import Callable
from typing import Any

from autograder.isolation.script import Script
from labcheck.compared.key import Call, call


def observe(script: Script) -> None:
    inputs, results = script.job.inputs

    def look(function: Callable[..., Any]) -> dict[str, Call]:
        seen = {}
        for name, arguments in inputs.items():
            seen[name] = call(function, arguments, results)
            script.heartbeat()
        return seen

    script.send(answer=script.look_at(look, script.pinned()))
