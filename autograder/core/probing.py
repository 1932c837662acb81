"""What every probe does first: run a student's statements. This file goes into the sandbox."""

import linecache
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from w2vlab.selfcheck.probe import Observations, describe_error


class Script:
    """One program from a notebook. `send` takes each message for the grader."""

    def __init__(self, plan: dict[str, Any], ids: np.ndarray, send: Callable[..., None]) -> None:
        self.plan, self.ids, self.send, self.seed = plan, ids, send, plan["seed"]
        self.last_beat = 0.0

    def heartbeat(self) -> None:
        if time.monotonic() - self.last_beat > 0.2:
            self.send()
            self.last_beat = time.monotonic()

    def run(self, namespace: dict[str, Any], pinned: dict[str, Any]) -> list[Observations | None]:
        """Each statement's error, if any. The `pinned` names keep their values throughout."""
        errors: list[Observations | None] = []
        for number, source in enumerate(self.plan["statements"]):
            self.send(statement=number)
            namespace.update(pinned)
            try:
                self.execute(source, namespace)
                errors.append(None)
            except BaseException as error:
                errors.append(describe_error(error))
        namespace.update(pinned)
        self.send(statement=None)
        return errors

    def execute(self, source: str, namespace: dict[str, Any]) -> None:
        """As plain Python, for our own answers. The sandbox puts IPython in its place."""
        label = f"<cell {hash(source)}>"
        linecache.cache[label] = (len(source), None, source.splitlines(True), label)
        exec(compile(source, label, "exec"), namespace)


def observe(plan: dict[str, Any], ids: np.ndarray, send: Callable[..., None]) -> None:
    """The least probe, which tries the sandbox."""
    Script(plan, ids, send).run({"__name__": "__main__"}, {})
