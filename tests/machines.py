"""The machines that TAs have, imitated on this one."""

import os
import shutil
import sys

import pytest

from autograder.core.job import Job
from autograder.isolation.bubblewrap import Bubblewrap
from autograder.isolation.landlock import Landlock
from autograder.isolation.mechanism import Mechanism
from autograder.isolation.probes import tests
from autograder.isolation.sandbox import Sandbox, why_not
from autograder.isolation.seatbelt import Seatbelt
from labcheck.notebook.program import Program

ON_MAC, AS_ROOT = sys.platform == "darwin", os.geteuid() == 0
CONFINING = [Seatbelt] if ON_MAC else [Bubblewrap, Landlock]
linux_only = pytest.mark.skipif(ON_MAC, reason="it needs Linux")
root_only = pytest.mark.skipif(ON_MAC or not AS_ROOT, reason="only root can become another user")

# For `python -c`: a kernel without Landlock, as the processes below this one see it.
WITHOUT_LANDLOCK = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)  # landlock_create_ruleset
rules.load()
"""


def sandbox_of(kind, private=()):
    """One that has only this mechanism. The test is skipped where the machine lacks it."""
    sandbox = Sandbox(private, unconfined=kind is Mechanism)
    sandbox.candidates = lambda: [kind(sandbox.view())]
    mechanism = kind(sandbox.view())
    if reason := mechanism.obstacle() or (kind is Bubblewrap and why_not(mechanism)):
        pytest.skip(f"{kind.name}: {reason}")
    return sandbox


def only_programs(folder, *names):
    """A PATH with nothing else on it, so without bwrap."""
    folder.mkdir(exist_ok=True)
    for name in ("bash", "mkdir", "cat", *names):
        (folder / name).symlink_to(shutil.which(name))
    return str(folder)


def job_of(*cells, **options):
    return Job(tests.__name__, Program(statements=list(cells)), [], **options)


def error_in(outcome, cell=0):
    """Empty if that cell ran to its end."""
    ran = outcome.read(f"cell {cell}", tests.Ran)
    return "it did not end" if not ran else ran.failure.error if ran.failure else ""
