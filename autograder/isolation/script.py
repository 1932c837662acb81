"""What a probe is given: the job, a way to run its statements, and a way to answer."""

import importlib
import random
import sys
import time
from collections.abc import Callable
from typing import Any

from autograder.core.job import Job
from labcheck.failures import Failure, failure_of

Names = dict[str, Any]


class Script:
    def __init__(
        self, job: Job, send: Callable[..., None], execute: Callable[[str, Names], None]
    ) -> None:
        """`send` takes plain data or dataclasses, by name. `execute` runs one statement."""
        self.job, self.send, self.execute = job, send, execute
        self._last_beat = 0.0
        self._defined: tuple[Names, list[Failure]] | None = None

    def heartbeat(self) -> None:
        """Tell the grader that a long loop is not stuck."""
        if time.monotonic() - self._last_beat > 0.2:
            self.send()
            self._last_beat = time.monotonic()

    def pinned(self) -> Names:
        """The globals that the lab sets itself, such as sizes."""
        module = self.job.runtime.module
        return importlib.import_module(module).pinned(self.job) if module else {}

    def start(self, seed: int | None = None) -> Names:
        """A new namespace, with every random generator seeded."""
        names: Names = {"__name__": "__main__"}
        exec(self.job.prelude, names)
        _seed(self.job.seed if seed is None else seed)
        return names

    def define(
        self, pinned: Names | None = None, seed: int | None = None
    ) -> tuple[Names, list[Failure]]:
        """Run the program. Gives its names, and the errors on the way.

        The `pinned` names keep their values throughout.
        """
        if self._defined:
            return self._defined
        names, failures = self.start(seed), []
        for number, source in enumerate(self.job.program.statements):
            self.send(statement=number)
            names.update(pinned or {})
            if failure := self.attempt(source, names):
                failures.append(failure)
        names.update(pinned or {})
        self.send(statement=None)
        if self.job.program.as_written:
            self._defined = names, failures
        return names, failures

    def attempt(self, source: str, names: Names) -> Failure | None:
        try:
            self.execute(source, names)
        except BaseException as error:
            return failure_of(error)
        return None

    def look_at(
        self, look: Callable[[Any], Any], pinned: Names | None = None, seed: int | None = None
    ) -> Any:
        """What `look` sees in the student's answer, or the Failure that left it undefined."""
        names, failures = self.define(pinned, seed)
        name = self.job.program.name
        if callable(answer := names.get(name)):
            seen = look(answer)
        else:
            seen = Failure(f"NameError: there is no class or function {name}", undefined_name=True)
        # A name is mostly missing because the statement that binds it failed.
        if failures and isinstance(seen, Failure) and seen.undefined_name:
            return failures[0]
        return seen


def _seed(seed: int) -> None:
    import numpy as np

    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    np.random.seed(seed)
    random.seed(seed)
