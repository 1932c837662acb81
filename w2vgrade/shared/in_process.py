"""Run a job with no sandbox: for our own answers, and inside plain nbgrader's kernel."""

import importlib
import io
import linecache
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from pydantic_core import from_json

from autograder.core.job import Job
from autograder.core.settings import Limits
from autograder.isolation.outcome import Outcome
from autograder.isolation.runner import encoded
from autograder.isolation.script import Names, Script
from w2vgrade.shared.threads import one_thread


def run_here(job: Job, limits: Limits | None = None, given: Names | None = None) -> Outcome:
    """It holds the job to no limit. `given` has names that the program need not define."""
    outcome = Outcome()

    def send(**message: Any) -> None:
        outcome.messages |= from_json(encoded(message), allow_inf_nan=True)

    def execute(source: str, names: Names) -> None:
        names.update(given or {})
        execute_here(source, names)

    with one_thread(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        importlib.import_module(job.probe).observe(Script(job, send, execute))
    return outcome


def execute_here(source: str, names: Names) -> None:
    """Its text is kept, as a notebook keeps a cell's, so that an error can quote its line."""
    label = f"<cell {hash(source)}>"
    linecache.cache[label] = (len(source), None, source.splitlines(True), label)
    exec(compile(source, label, "exec"), names)
