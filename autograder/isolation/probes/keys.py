"""Run the solution up to a compared question's cell, and make its key. No student's code is here."""

from autograder.isolation.script import Script
from labcheck import LabError
from labcheck.compared import asked


def observe(script: Script) -> None:
    names, _ = script.define(script.pinned())
    asked.clear()
    if failure := script.attempt(script.job.inputs, names):
        script.send(key=failure.error.removeprefix("LabError: "))
    elif len(asked) != 1:
        script.send(key="The cell must call `compare` once.")
    else:
        try:
            script.send(key=asked[0].key(script.job.seed))
        except LabError as error:
            script.send(key=str(error))
