"""Run the program's cells in order, and record how each one ended. Some are the instructor's tests."""

import ast
import asyncio
import inspect
import io
import os
import sys
import traceback
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass

from autograder.isolation.script import Names, Script
from labcheck.failures import Failure, failure_of
from labcheck.syntax import parse_cell

_LABEL = "<test>"  # no text is kept under it, so no traceback can quote a hidden line
_MOST_PRINTED = 1_000


@dataclass
class Ran:
    failure: Failure | None = None
    line: str = ""  # of the test, at which it failed
    value: float | None = None  # the test's last value, if that is a number or False
    printed: str = ""  # by the test itself, not by the code that it called


def observe(script: Script) -> None:
    """The job's inputs are the tests' places among the statements."""
    os.environ["NBGRADER_EXECUTION"] = "autograde"
    statements, pinned = script.job.program.statements, script.pinned()
    # Now, and not by IPython: a student's cell can change how that reads later ones.
    tests = {place: _Test(statements[place]) for place in script.job.inputs}
    names = script.start()
    for place, source in enumerate(statements):
        script.send(statement=place)
        names.update(pinned)
        ran = tests[place].run(names) if place in tests else Ran(script.attempt(source, names))
        script.send(**{f"cell {place}": ran})
    script.send(statement=None)


class _Test(io.TextIOBase):
    """It is also the stream that the test prints to."""

    def __init__(self, source: str) -> None:
        text, self.printed = ast.unparse(parse_cell(source)), ""
        self.lines, body = text.split("\n"), ast.parse(text).body
        has_value = body and isinstance(body[-1], ast.Expr) and not source.rstrip().endswith(";")
        last = body.pop().value if has_value else ast.parse("None", mode="eval").body  # type: ignore[attr-defined]
        self.codes = [
            compile(tree, _LABEL, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            for tree, mode in ((ast.Module(body, []), "exec"), (ast.Expression(last), "eval"))
        ]

    def write(self, text: str) -> int:
        if sys._getframe(1).f_code.co_filename == _LABEL:
            self.printed = (self.printed + text)[-_MOST_PRINTED:]
        return len(text)

    def run(self, names: Names) -> Ran:
        try:
            with redirect_stdout(self):
                for code in self.codes:
                    value = eval(code, names)
                    if code.co_flags & inspect.CO_COROUTINE:
                        value = asyncio.run(value)
            ran = Ran(value=_as_number(value))
        except BaseException as error:
            own = (n for f, n in traceback.walk_tb(error.__traceback__) if f.f_code in self.codes)
            ran = Ran(failure_of(error), self.lines[next(own, 1) - 1])
        ran.printed = self.printed.strip().encode(errors="replace").decode()
        return ran


def _as_number(value: object) -> float | None:
    with suppress(Exception):
        value = value.item()  # type: ignore[attr-defined]
    with suppress(TypeError, ValueError):
        if value is not True and not isinstance(value, str | bytes):
            return float(value)  # type: ignore[arg-type]
    return None
