"""Installing, starting and handing in."""

import ast
import re
import subprocess
import sys
import types

import pytest
from packaging.requirements import Requirement
from support import ROOT

from autograder.authoring.layout import helper_files
from w2vlab import environment

POSIX_ONLY = {"fcntl", "resource", "pwd", "grp", "termios", "pty"}


def test_the_helper_needs_only_the_students_packages_and_nothing_posix():
    imported = set()
    for name, data in helper_files().items():
        assert not re.search(rb"os\.(fork|killpg|getuid)|SIGALRM|SIGKILL|/tmp", data)
        for node in ast.walk(ast.parse(data if name.endswith(".py") else "")):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    assert not imported & POSIX_ONLY
    come_with_others = {"w2vlab", "scipy", "IPython", "packaging"}
    listed = {one.name.replace("scikit-learn", "sklearn") for one in environment.requirements()}
    assert imported - sys.stdlib_module_names - come_with_others == listed
    assert "-r w2vlab/requirements.txt" in (ROOT / "notebooks/requirements.txt").read_text()


def test_only_missing_packages_are_installed(monkeypatch):
    commands = []
    wanted = [*environment.requirements(), Requirement("some-package")]
    monkeypatch.setattr(environment, "requirements", lambda: wanted)
    monkeypatch.setattr(
        subprocess, "run", lambda c, **_: commands.append(c) or types.SimpleNamespace(returncode=0)
    )
    environment.install_missing()
    assert [command[3:] for command in commands] == [["install", "--quiet", "some-package"]]


def test_a_package_that_is_too_old_is_named_with_its_remedy(monkeypatch, capsys):
    versions = {"torch": "2.5.1+cpu", "matplotlib": "3.10.0", "ipywidgets": "7.7.1"}
    monkeypatch.setattr("importlib.metadata.version", lambda name: versions.get(name, "99"))
    environment.install_missing()
    assert capsys.readouterr().out.endswith('%pip install "torch<3,>=2.6"\n')


@pytest.mark.parametrize("minor", range(9, 17))
def test_pip_stops_at_once_on_an_unsupported_python(minor):
    lines = (ROOT / "solutions/student/requirements.txt").read_text().splitlines()
    first = Requirement(next(line for line in lines if not line.startswith("#")))
    assert first.marker.evaluate({"python_version": f"3.{minor}"}) == (not 11 <= minor <= 14)
