"""Choose a mechanism that is proved to confine on this machine, and run probes under it."""

import importlib.util
import json
import os
import pickle
import socket
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.core.job import Job, Runtime
from autograder.core.settings import Limits
from autograder.isolation import runner, trial, worker
from autograder.isolation.bubblewrap import Bubblewrap
from autograder.isolation.landlock import Landlock
from autograder.isolation.mechanism import Mechanism
from autograder.isolation.outcome import Outcome
from autograder.isolation.probes import tests
from autograder.isolation.seatbelt import Seatbelt
from autograder.isolation.view import View
from autograder.isolation.watch import NotStarted
from autograder.places import INSTALLED_PACK, STAFF_PACKAGES
from labcheck import LabError
from labcheck.notebook.program import Program

NOT_CONFINED = (
    "WARNING: nothing can confine students' code here, and --unconfined was given, so it is NOT "
    "isolated. It can use the network, and read and change all that you can."
)
_ELSEWHERE = (
    "Mend one of these, or grade elsewhere: on a Mac, on Linux 5.13 or later, in WSL 2 on Windows, "
    "or on Gradescope.\nOn a machine that holds nothing else and that you will throw away, "
    "--unconfined runs the code all the same."
)


class Sandbox:
    """`private` is hidden even if it lies inside Python's folders.

    `unconfined` lets jobs run on a machine where no mechanism passes the trial.
    """

    def __init__(self, private: Iterable[Path] = (), unconfined: bool = False) -> None:
        self.private, self.unconfined = tuple(private), unconfined
        self._mechanism: Mechanism | None = None
        self._choosing = threading.Lock()

    def view(self) -> View:
        always = [*STAFF_PACKAGES, INSTALLED_PACK, INSTALLED_PACK / "solutions"]
        always += [Path.home(), Path(tempfile.gettempdir())]
        return View.of_this_python([*always, *self.private])

    def candidates(self) -> Iterator[Mechanism]:
        """The best first."""
        view = self.view()
        if sys.platform == "darwin":
            yield Seatbelt(view)
        else:
            yield from (Bubblewrap(view), Landlock(view))

    def last_resort(self) -> Mechanism:
        return Mechanism(self.view())

    def choose(self) -> Mechanism:
        """The first that passes the trial. If none does, a LabError says what to do."""
        with self._choosing:
            self._mechanism = self._mechanism or self._first_that_confines()
        return self._mechanism

    @property
    def confines(self) -> bool:
        return type(self.choose()) is not Mechanism

    def rehearse(self, limits: Limits, runtime: Runtime) -> None:
        """Run an empty job, to see that the lab's packages load within the limits."""
        self._mechanism = None  # a private folder may have been made since it was chosen
        outcome = self.run(Job(tests.__name__, Program(), [], runtime=runtime), limits)
        if outcome.stopped and not outcome.timed_out:
            raise LabError(
                f"Even an empty job was stopped, because {outcome.stopped}. "
                "Raise the [limits] in course.toml."
            )

    def run(self, job: Job, limits: Limits) -> Outcome:
        try:
            outcome = worker.run(
                self.choose(), runner.__name__, _job_files(job), limits, job.runtime
            )
        except NotStarted as error:
            raise LabError(
                f"The sandbox did not start, so nobody was marked:\n{error}\n"
                f"If memory ran out, raise limits.memory_mb in course.toml (it is {limits.memory_mb}). "
                "Otherwise Python or a package lies where the sandbox cannot see it. In the checkout, "
                "build the environment again: rm -rf .venv && make demo "
                f"PYTHON={os.path.realpath(sys.executable)}"
            ) from None
        if outcome.our_error:
            outcome.stopped = "our own measuring code failed"
        return outcome

    def _first_that_confines(self) -> Mechanism:
        if os.name != "posix":
            raise LabError("Grading needs Linux or macOS. On Windows, use WSL 2.")
        reasons = ""
        for mechanism in self.candidates():
            if not (reason := why_not(mechanism)):
                return mechanism
            reasons += f"  {mechanism.name}: {reason}\n"
        if self.unconfined:
            return self.last_resort()
        raise LabError(
            "Nothing on this machine can confine students' code, so nobody was marked and nothing "
            f"was changed.\n{reasons}{_ELSEWHERE}"
        )


def why_not(mechanism: Mechanism) -> str:
    """Empty if a trial job under it can neither read nor write outside, nor connect."""
    if obstacle := mechanism.obstacle():
        return obstacle
    try:
        escapes = _escapes(mechanism)
    except (NotStarted, OSError) as error:
        complaint = str(error).splitlines()[-1].rstrip(".")
        return f"It did not start ({complaint}). {mechanism.remedy(complaint)}".strip()
    return f"A trial job could {' and '.join(escapes)}." if escapes else ""


def _escapes(mechanism: Mechanism) -> list[str]:
    with (
        tempfile.TemporaryDirectory(prefix="w2vlab-") as outside,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        (marker := Path(outside, "marker")).write_text("A job must not read this.")
        targets = {
            "marker": str(marker),
            "new_file": f"{outside}/new",
            "port": listener.getsockname()[1],
        }
        files = {"targets.json": json.dumps(targets).encode()}
        outcome = worker.run(mechanism, trial.__name__, files, Limits(), Runtime())
    return outcome.messages["escapes"]


def _job_files(job: Job) -> worker.Files:
    files = {"job.pickle": pickle.dumps(job)}
    for module in filter(None, (job.probe, job.runtime.module, *job.modules)):
        if (
            "." in module
        ):  # or an installed copy of its package, which is hidden, would be found first
            files[f"{module.partition('.')[0]}/__init__.py"] = b""
        spec = importlib.util.find_spec(module)
        assert spec and spec.origin
        files[f"{module.replace('.', '/')}.py"] = Path(spec.origin).read_bytes()
    return files
