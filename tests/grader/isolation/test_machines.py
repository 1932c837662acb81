"""The machines that TAs have, imitated with a stand-in for bubblewrap and a venv of our own."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from support import ROOT, credits, notebook_of

from autograder.core.course import Limits
from autograder.core.program import Program
from autograder.isolation import sandbox
from autograder.marking import Marker
from autograder.tasks.word2vec.retraining import job_plan
from autograder.tasks.word2vec.synthetic import PLAIN, edit
from w2vlab import LabError

needs_walls = pytest.mark.skipif(not sandbox.bubblewrap(), reason="bubblewrap cannot run here")
TRIAL = (
    "from autograder.isolation.sandbox import trial; from autograder.core.course import Limits;"
    "print(trial(Limits()))"
)


def venv_with_our_packages(python, folder):
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


@pytest.fixture
def refusing(tmp_path, monkeypatch):
    """Put a bwrap on the path that refuses some options."""

    def install(options, complaint):
        real = shutil.which("bwrap")
        (tmp_path / "bwrap").write_text(
            f'#!/bin/sh\nfor a; do case "$a" in {options}) echo "bwrap: {complaint}" >&2; exit 1;;'
            f' esac; done\nexec {real} "$@"\n'
        )
        (tmp_path / "bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        sandbox.bubblewrap.cache_clear()

    yield install
    sandbox.bubblewrap.cache_clear()


@needs_walls
def test_an_old_bubblewrap_that_allows_no_forks_still_isolates(refusing):
    refusing("--size|--cap-add", "Unknown option")
    found = sandbox.trial(Limits())
    assert found.isolated and "scratch space could not be set" in found.warnings[0]


def test_a_blocked_bubblewrap_is_quoted_with_the_remedy(refusing):
    refusing("--unshare-all", "loopback: Failed RTM_NEWADDR: Operation not permitted")
    found = sandbox.trial(Limits())
    assert not found.isolated
    assert "RTM_NEWADDR" in found.warnings[0] and "apparmor_parser -r" in found.warnings[0]


@needs_walls
def test_a_linked_python_starts_and_a_refused_limit_is_named(tmp_path):
    (tmp_path / "bin").mkdir()
    (link := tmp_path / "bin/python3").symlink_to(os.path.realpath(sys.executable))
    script = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**8, 10**8)); {TRIAL}"
    command = [venv_with_our_packages(link, tmp_path / "venv"), "-c", script]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "isolated=True" in done.stdout, done.stderr
    assert "the size of a file could not be set" in done.stdout


@needs_walls
def test_a_python_under_tmp_shows_in_a_fork_and_holds_nothing_for_the_next(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        python = venv_with_our_packages(os.path.realpath(sys.executable), Path(folder, "venv"))
        monkeypatch.setattr(sys, "executable", str(python))
        monkeypatch.setattr(sys, "prefix", f"{folder}/venv")
        source = f"""
import os
assert open("{folder}/venv/pyvenv.cfg").read()
for place in ("{folder}", "{folder}/venv"):
    assert os.statvfs(place).f_flag & os.ST_RDONLY
"""
        plan = job_plan(Program("", [source], [], {}, 0, False), seed=0)
        assert sandbox.run_job(plan, [0], Limits()).messages["test"] == {"passed": True}
    if sandbox.bubblewrap() in sandbox._cannot_fork:
        pytest.skip("every job gets a new Python here")


def test_a_sandbox_that_cannot_work_says_why():
    with pytest.raises(LabError, match=r"course\.toml"):
        sandbox.trial(Limits(memory_mb=20))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_another_user_runs_the_class_in_little_memory(course, monkeypatch):
    python = Path(sys.executable).resolve()
    if any(not folder.stat().st_mode & 1 for folder in python.parents):  # as under /root
        python = Path("/usr/bin", f"python{sysconfig.get_python_version()}")
    if not python.exists():
        pytest.skip("other users cannot run this Python")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "secret").touch(0o600)
        monkeypatch.setattr(sys, "executable", str(venv_with_our_packages(python, folder / "venv")))
        check = f"assert os.getuid() and not os.access('{folder}/secret', os.R_OK)"
        answer = edit(
            {"self.k, self.p =": f"{check}\n        self.k, self.p ="}, PLAIN, "import os"
        )
        marker = Marker(course, run_as="nobody")
        marker.limits = Limits(memory_mb=600)
        result = marker.mark(notebook_of(answer))
    assert credits(result) == [1, 1, 1] and not result.marks["model"].review
