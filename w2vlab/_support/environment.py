"""Install the packages that the lab needs and this Python lacks, as on Colab."""

import importlib.metadata
import importlib.util
import re
import subprocess
import sys

from w2vlab import _WRONG_PYTHON, LabError, _attach_names

# The name to import, and what to ask pip for.
PACKAGES = {
    "torch": "torch>=2.6",
    "numpy": "numpy",
    "matplotlib": "matplotlib>=3.8",
    "sklearn": "scikit-learn>=1.5",
    "platformdirs": "platformdirs",
    "lazy_loader": "lazy_loader>=0.4",
    "pooch": "pooch",
    "tqdm": "tqdm",
    "ipywidgets": "ipywidgets>=7.7",
    "plotly": "plotly",
}


def install_missing() -> None:
    missing = [package for name, package in PACKAGES.items() if not importlib.util.find_spec(name)]
    if missing and sys.version_info >= (3, 15):
        raise LabError(_WRONG_PYTHON)
    if missing:
        print(f"Installing {', '.join(missing)}. This can take a few minutes.", flush=True)
        command = [sys.executable, "-m", "pip", "install", "--quiet", *missing]
        pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if pip.returncode:
            raise LabError(f"pip failed. Is this computer online?\n{pip.stderr[-1000:]}")
        importlib.invalidate_caches()
    _attach_names()
    if old := [f'"{package}"' for package in PACKAGES.values() if _too_old(package)]:
        # Not done for the student: it may be a large download, and other work may need the old one.
        line = " ".join(old)
        print(f"Some packages are too old for the lab. Run this, then restart: %pip install {line}")


def _too_old(package: str) -> bool:
    name, _, lowest = package.partition(">=")
    try:
        return _numbers(importlib.metadata.version(name)) < _numbers(lowest)
    except importlib.metadata.PackageNotFoundError:
        return False


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
