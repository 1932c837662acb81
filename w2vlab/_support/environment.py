"""Install the packages that the lab needs and this Python lacks, as on Colab."""

import importlib.util
import subprocess
import sys

from w2vlab import LabError, _attach_names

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
    "ipywidgets": "ipywidgets",
    "plotly": "plotly",
}


def install_missing() -> None:
    missing = [package for name, package in PACKAGES.items() if not importlib.util.find_spec(name)]
    if missing:
        print(f"Installing {', '.join(missing)}. This can take a few minutes.", flush=True)
        command = [sys.executable, "-m", "pip", "install", "--quiet", *missing]
        pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if pip.returncode:
            raise LabError(f"pip failed. Is this computer online?\n{pip.stderr[-1000:]}")
        importlib.invalidate_caches()
    _attach_names()
