"""Install the packages that the lab needs and this Python lacks, as on Colab."""

import importlib.metadata
import subprocess
import sys
from importlib import resources

from packaging.requirements import Requirement  # every Jupyter kernel has it

from w2vlab import _WRONG_PYTHON, LabError, _attach_names
from w2vlab.install import PIP, install_cpu_torch


def requirements() -> list[Requirement]:
    text = (resources.files("w2vlab") / "requirements.txt").read_text(encoding="utf-8")
    return [Requirement(line) for line in text.splitlines() if not line.startswith("#")]


def install_missing() -> None:
    missing, unfit = [], []
    for package in requirements():
        try:
            version = importlib.metadata.version(package.name)
        except importlib.metadata.PackageNotFoundError:
            missing.append(package)
        else:
            if _lacks_a_dependency(package.name):
                missing.append(Requirement(package.name))  # pip then fetches only what it lacks
            elif not package.specifier.contains(version, prereleases=True):
                unfit.append(package)
    if missing:
        _install(missing)
    _attach_names()
    if unfit:
        # Not done for the student: it may be a large download, and other work may need the old one.
        line = " ".join(f'"{package}"' for package in unfit)
        print(
            f"The lab needs other versions of some packages. Run this, then restart: %pip install {line}"
        )


def _lacks_a_dependency(name: str) -> bool:
    """As after an installation that was interrupted."""
    try:
        for needed in map(Requirement, importlib.metadata.requires(name) or ()):
            if not needed.marker:
                importlib.metadata.version(needed.name)
    except importlib.metadata.PackageNotFoundError:
        return True
    return False


def _install(packages: list[Requirement]) -> None:
    if sys.version_info >= (3, 15):
        raise LabError(_WRONG_PYTHON)
    names = ", ".join(package.name for package in packages)
    print(f"Installing {names}. This can take a few minutes.", flush=True)
    install_cpu_torch()
    command = [*PIP, "--quiet", *map(str, packages)]
    pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if pip.returncode:
        raise LabError(f"pip failed. Is this computer online?\n{pip.stderr[-1000:]}")
    importlib.invalidate_caches()
