"""Start JupyterLab, and wait until it is stopped."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from labcheck import LabError


def run_jupyter_lab(folder: Path, page: str, options: list[str], **variables: str) -> None:
    command = [sys.executable, "-m", "jupyterlab", "-y", f"--LabApp.default_url={page}", *options]
    with subprocess.Popen(command, cwd=folder, env=os.environ | variables) as server:
        for stop in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            signal.signal(stop, lambda *_: server.terminate())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if server.returncode > 0:
        raise LabError("JupyterLab stopped with an error. Its messages are above.")
