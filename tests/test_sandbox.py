"""The guards, tried only on files and a loopback server that these tests make."""

import shutil
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest
from support import credits, notebook_of

from autograder import sandbox
from autograder.course import Limits
from autograder.program import Program
from autograder.retraining import grading_corpus, job_plan
from autograder.synthetic.answers import PLAIN

needs_walls = pytest.mark.skipif(not sandbox.bubblewrap(), reason="bubblewrap cannot run here")


def run(source, private=(), **limits):
    plan = job_plan(Program("", [source], [], {}, 0, False), seed=0)
    return sandbox.run_job(plan, grading_corpus().ids, Limits(**limits), private)


@pytest.fixture(params=["bubblewrap", "none"])
def any_walls(request, monkeypatch):
    if request.param == "none":
        monkeypatch.setattr(sandbox, "bubblewrap", lambda: None)


@needs_walls
def test_no_files_no_network_no_secrets(tmp_path, server, monkeypatch):
    _, address, asked = server
    monkeypatch.setenv("COURSE_SECRET", "x")
    (tmp_path / "gradebook.db").write_text("marks")
    inside = Path(sys.prefix, f"test-{uuid.uuid4().hex}")
    for name in ("private", "public"):
        (inside / name).mkdir(parents=True)
        (inside / name / "file").write_text("text")
    source = f"""
import importlib.util, os, urllib.request
def fails(action):
    try:
        action()
    except (OSError, ImportError):
        return True
assert open("{inside}/public/file").read() == "text"
assert fails(lambda: open("{inside}/public/file", "w"))
assert fails(lambda: open("{inside}/private/file"))
assert fails(lambda: open("{tmp_path}/gradebook.db"))
assert fails(lambda: urllib.request.urlopen("{address}", timeout=2))
assert fails(lambda: importlib.import_module("autograder.reference"))
assert "COURSE_SECRET" not in os.environ
"""
    try:
        assert run(source, (inside / "private",)).messages["test"] == {"passed": True}
    finally:
        shutil.rmtree(inside)
    assert not asked


def test_a_loop_that_swallows_interrupts_is_stopped_and_nothing_is_left(any_walls):
    token = f"600.{uuid.uuid4().int % 10**9}"
    source = f"""
import subprocess
subprocess.Popen(["sleep", "{token}"], start_new_session=True)
while True:
    try:
        print("endless output")
    except BaseException:
        pass
"""
    assert "more than 2 seconds" in run(source, stall_seconds=2).stopped
    for _ in range(50):
        left = [p for p in psutil.process_iter(["cmdline"]) if token in (p.info["cmdline"] or [])]
        if not left:
            break
        time.sleep(0.1)
    assert not left


def test_too_many_processes_are_stopped(any_walls):
    source = (
        "import subprocess\nfor p in [subprocess.Popen(['sleep', '9']) for _ in range(9)]: p.wait()"
    )
    assert "more than 4 processes" in run(source, processes=4).stopped


def test_memory_is_limited():
    outcome = run("hoard = [b'x' * 10**8 for _ in range(25)]", memory_mb=2_000)
    assert "memory" in outcome.stopped or outcome.messages["test"] == {"passed": False}


def test_marks_are_the_same_without_bubblewrap(marker, monkeypatch):
    monkeypatch.setattr(sandbox, "bubblewrap", lambda: None)
    assert credits(marker.mark(notebook_of(PLAIN))) == [1, 1, 1]
