"""The commands, from a checkout and from a wheel."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
from support import ROOT, copy_of_checkout, read_grades

from autograder.cli import main


def test_start_keeps_a_students_work(tmp_path, pack):
    (tmp_path / "Lab10.ipynb").write_text("mine")
    assert main(["start", str(tmp_path), "--course", str(pack)]) == 0
    assert (tmp_path / "Lab10.ipynb").read_text() == "mine"
    assert (tmp_path / "w2vlab/corpus.py").exists()


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "autograder", "grade", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--roster" in done.stdout
    assert not re.search("torch|numpy|nbgrader", done.stderr)


def test_the_wheel_works_outside_the_checkout(tmp_path, solved):
    checkout = copy_of_checkout(tmp_path / "checkout")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=checkout,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    installed = set((tmp_path / "site").rglob("*"))
    (tmp_path / "in").mkdir()
    nbformat.write(solved, tmp_path / "in/Lab10_007.ipynb")
    replace = {"PYTHONPATH": str(tmp_path / "site")}
    for arguments in (["start", "lab"], ["grade", "in", "--out", "out"]):
        command = [sys.executable, "-B", "-m", "autograder", *arguments]
        subprocess.run(command, cwd=tmp_path, env=os.environ | replace, check=True)
    assert (tmp_path / "lab/Lab10.ipynb").exists()
    assert read_grades(tmp_path / "out")["007"]["total"] == "100"
    assert set((tmp_path / "site").rglob("*")) == installed


def test_make_explains_a_wrong_python(tmp_path):
    for name in ("constraints.txt", "pyproject.toml"):
        (tmp_path / name).touch()
    command = ["make", "-f", ROOT / "Makefile", "demo", "PYTHON=false", "CONDA_DEFAULT_ENV="]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode
    assert "make demo PYTHON=python3.12" in done.stdout
