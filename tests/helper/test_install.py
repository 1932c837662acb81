"""Installing, starting and handing in."""

import ast
import re
import subprocess
import sys
import types

from support import ROOT

from autograder.layout import helper_files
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
    come_with_others = {"w2vlab", "scipy", "IPython"}
    assert imported - sys.stdlib_module_names - come_with_others == environment.PACKAGES.keys()
    requirements = (ROOT / "notebooks/requirements.txt").read_text()
    assert all(package.split(">")[0] in requirements for package in environment.PACKAGES.values())


def test_only_missing_packages_are_installed(monkeypatch):
    commands = []
    monkeypatch.setitem(environment.PACKAGES, "not_installed", "some-package")
    monkeypatch.setattr(
        subprocess, "run", lambda c, **_: commands.append(c) or types.SimpleNamespace(returncode=0)
    )
    environment.install_missing()
    assert [command[3:] for command in commands] == [["install", "--quiet", "some-package"]]
