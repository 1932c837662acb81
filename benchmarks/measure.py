"""Time a Python command, and find its peak memory."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# A child's peak starts at its parent's size, so a small process in between does the measuring.
_LAUNCH = (
    "import resource, subprocess, sys; code = subprocess.call(sys.argv[2:]); "
    "open(sys.argv[1], 'w').write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)); "
    "sys.exit(code)"
)


@dataclass
class Cost:
    seconds: float
    megabytes: float  # of the largest single process
    output: str

    @property
    def last_line(self) -> str:
        return self.output.strip().rpartition("\n")[2]

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def measure(*arguments: object, cwd: Path | None = None, **environment: str) -> Cost:
    # Those two settings would hold gensim's BLAS back.
    inherited = {
        k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    }
    # Plain nbgrader runs `alembic` by name.
    inherited["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), inherited["PATH"]])
    with tempfile.NamedTemporaryFile("r") as peak:
        command = [sys.executable, "-c", _LAUNCH, peak.name, sys.executable, *map(str, arguments)]
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=cwd, env=inherited | environment, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{arguments} failed:\n{done.stderr[-2000:]}")
        megabytes = int(peak.read()) * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(seconds, megabytes, done.stdout)
