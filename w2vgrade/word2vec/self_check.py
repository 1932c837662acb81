"""Run the student's own self-check, and send what it prints. This file goes into the sandbox."""

import io
from contextlib import redirect_stdout

from autograder.isolation.script import Script
from labcheck import LabError
from w2vgrade.shared.conditions import look_at_class
from w2vlab.selfcheck import check_model


def observe(script: Script) -> None:
    script.send(answer=look_at_class(script, _self_check))


def _self_check(model_class: type) -> tuple[bool, str]:
    """Whether it passed, and what it printed."""
    passed = True
    with redirect_stdout(io.StringIO()) as printed:
        try:
            check_model(model_class)
        except LabError:
            passed = False
    return passed, printed.getvalue()[-20_000:]
