"""pip install, without the 3 GB of PyTorch that only an NVIDIA GPU can use. It needs no package.

In a terminal: python -m w2vlab.install -r requirements.txt
"""

import argparse
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PIP = [sys.executable, "-m", "pip", "install"]
_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def install_cpu_torch(*options: str) -> None:
    """On Linux, pip would take the CUDA build. On Windows and macOS it takes a small one."""
    has_gpu = shutil.which("nvidia-smi") or Path("/proc/driver/nvidia").exists()
    if sys.platform != "linux" or has_gpu or importlib.util.find_spec("torch"):
        return
    print("There is no NVIDIA GPU, so we install PyTorch for the CPU: about 200 MB.", flush=True)
    index = os.environ.get("W2VLAB_TORCH_INDEX", _CPU_INDEX)
    once = ["--index-url", index, "--no-deps", "--retries", "0", "--timeout", "20"]
    if subprocess.run([*PIP, *once, *options, "torch>=2.6,<3"]).returncode:
        print(
            f"That did not work with {index}. The usual build is larger, and works too.", flush=True
        )


def main(arguments: list[str]) -> int:
    install_cpu_torch(*_options_among(arguments))
    return subprocess.run([*PIP, *arguments]).returncode


def _options_among(arguments: list[str]) -> list[str]:
    """Without what to install, and from which index. pip's help says which options take a value."""
    described = subprocess.run([*PIP, "--help"], capture_output=True, text=True).stdout
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for names in re.findall(r"(?m)^  ((?:-\w, )?--[\w-]+) <", described):
        parser.add_argument(*names.split(", "), action="append", default=[])
    valued, others = parser.parse_known_args(arguments)
    kept = {
        n: v
        for n, v in vars(valued).items()
        if n not in ("requirement", "editable", "group", "index_url", "extra_index_url")
    }
    options = [
        f"--{name.replace('_', '-')}={one}" for name, values in kept.items() for one in values
    ]
    return [*options, *(one for one in others if one.startswith("-"))]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
