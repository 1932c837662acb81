"""Installing, starting and handing in."""

import ast
import copy
import os
import re
import subprocess
import sys
import types
import zipfile

import nbformat
import pytest
from support import ROOT, read_grades

from autograder.cli import main
from autograder.layout import helper_files, released_files
from autograder.release import student_zip
from w2vlab import LabError, environment
from w2vlab.handin import hand_in

POSIX_ONLY = {"fcntl", "resource", "pwd", "grp", "termios", "pty"}


def test_the_helper_needs_only_the_students_packages_and_nothing_posix():
    imported = set()
    for name, data in helper_files().items():
        assert not re.search(rb"os\.(fork|killpg|getuid)|SIGALRM|SIGKILL|/tmp", data)
        for node in ast.walk(ast.parse(data if name.endswith(".py") else "")):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    assert not imported & POSIX_ONLY
    come_with_others = {"w2vlab", "scipy", "IPython"}
    assert imported - sys.stdlib_module_names - come_with_others == environment.PACKAGES.keys()
    requirements = (ROOT / "notebooks/requirements.txt").read_text()
    assert all(package.split(">")[0] in requirements for package in environment.PACKAGES.values())


def test_the_first_cell_on_an_imitation_of_colab(tmp_path, course):
    """A lone notebook in an empty folder. The upload dialog is imitated by a copy."""
    (tmp_path / "upload.zip").write_bytes(student_zip(released_files(course)))
    (tmp_path / "content").mkdir()
    script = f"""
import shutil, sys, types
sys.path = [path for path in sys.path if path != {str(ROOT)!r}]
files = types.SimpleNamespace(upload=lambda: shutil.copy("../upload.zip", "Lab10 (1).zip"), __spec__=None)
sys.modules.update({{"google.colab": files, "google.colab.files": files}})
{nbformat.read(ROOT / "notebooks/Lab10.ipynb", 4).cells[1].source}
from w2vlab import selfcheck
print(selfcheck.__file__)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "content", capture_output=True, text=True
    )
    assert done.stdout.startswith(str((tmp_path / "content").resolve())), done.stderr
    assert sorted(p.name for p in (tmp_path / "content").iterdir()) == ["Lab10 (1).zip", "w2vlab"]


def test_only_missing_packages_are_installed(monkeypatch):
    commands = []
    monkeypatch.setitem(environment.PACKAGES, "not_installed", "some-package")
    monkeypatch.setattr(
        subprocess, "run", lambda c, **_: commands.append(c) or types.SimpleNamespace(returncode=0)
    )
    environment.install_missing()
    assert [command[3:] for command in commands] == [["install", "--quiet", "some-package"]]


def test_hand_in_writes_a_copy_and_never_loses_one(tmp_path, solved):
    nbformat.write(solved, tmp_path / "work.ipynb")
    (tmp_path / "Lab10_007.ipynb").write_text("earlier work")
    subprocess.run(
        [sys.executable, "-m", "w2vlab.handin", "work.ipynb", "007"], cwd=tmp_path, check=True
    )
    assert (tmp_path / "Lab10_007.ipynb").read_bytes() == (tmp_path / "work.ipynb").read_bytes()
    assert (tmp_path / "Lab10_007.earlier-1.ipynb").read_text() == "earlier work"


@pytest.mark.parametrize(
    ("source", "change", "failed"),
    [
        ("plot_tsne(learned)", {"outputs": []}, "t-SNE map"),
        ("check_model(Word2Vec)", {"outputs": []}, "Self-check"),
        ("class Word2Vec", {"execution_count": 99}, "Run from top to bottom"),
    ],
)
def test_hand_in_names_what_is_missing(tmp_path, solved, capsys, source, change, failed):
    notebook = copy.deepcopy(solved)
    next(c for c in notebook.cells if c.cell_type == "code" and source in c.source).update(change)
    nbformat.write(notebook, tmp_path / "work.ipynb")
    with pytest.raises(LabError):
        hand_in("007", notebook=tmp_path / "work.ipynb")
    assert re.findall("✗ (.*?):", capsys.readouterr().out) == [failed]
    assert len(list(tmp_path.iterdir())) == 1


def test_start_keeps_a_students_work(tmp_path):
    (tmp_path / "Lab10.ipynb").write_text("mine")
    assert main(["start", str(tmp_path)]) == 0
    assert (tmp_path / "Lab10.ipynb").read_text() == "mine" and (
        tmp_path / "w2vlab/corpus.py"
    ).exists()


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "autograder", "grade", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--roster" in done.stdout and not re.search("torch|numpy|nbgrader", done.stderr)


def test_the_wheel_works_outside_the_checkout(tmp_path, solved):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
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
    assert (tmp_path / "lab/01_language_models.ipynb").exists()
    assert read_grades(tmp_path / "out")["007"]["total"] == "100"
    assert set((tmp_path / "site").rglob("*")) == installed


def test_make_explains_a_wrong_python(tmp_path):
    for name in ("constraints.txt", "pyproject.toml"):
        (tmp_path / name).touch()
    command = ["make", "-f", ROOT / "Makefile", "demo", "PYTHON=false", "CONDA_DEFAULT_ENV="]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "make demo PYTHON=python3.12" in done.stdout
