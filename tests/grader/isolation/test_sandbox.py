"""The guards, tried only on files and a loopback server that these tests make."""

import math
import shutil
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest
from support import copy_of_checkout, credits, notebook_of, run_python

from autograder.core.course import Limits
from autograder.core.marks import Concern
from autograder.core.program import Program
from autograder.isolation import _launch, sandbox
from autograder.tasks.word2vec.retraining import grading_corpus, job_plan
from autograder.tasks.word2vec.synthetic import PLAIN

needs_walls = pytest.mark.skipif(not sandbox.bubblewrap(), reason="bubblewrap cannot run here")


def run(source, private=(), **limits):
    plan = job_plan(Program("", [source], [], {}, 0, False), seed=0)
    return sandbox.run_job(plan, grading_corpus().ids, Limits(**limits), private)


@pytest.fixture(params=["forked", "fresh", "none"])
def any_walls(request, monkeypatch):
    if request.param == "fresh":
        monkeypatch.setattr(sandbox, "_cannot_fork", {sandbox.bubblewrap()})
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


@needs_walls
def test_forked_jobs_leave_nothing_for_each_other():
    token = uuid.uuid4().hex
    leaving = f"""
import builtins, ctypes, os, socket, subprocess, torch
builtins.note = torch.note = os.environ["NOTE"] = "{token}"
for folder in ["/", "/tmp", "/dev", "/dev/shm", "/dev/pts", "/job", "/job/w2vlab"]:
    try:
        open(folder + "/note", "w").write("{token}")
    except OSError:
        assert folder != "/tmp"
assert ctypes.CDLL(None).shmget(77, 4096, 0o1600) >= 0
listener = socket.socket(socket.AF_UNIX)
listener.bind("\\0note")
subprocess.Popen(["sleep", "99"], start_new_session=True, pass_fds=[listener.fileno()])
"""
    looking = f"""
import builtins, ctypes, glob, os, re, socket, torch
assert not (hasattr(builtins, "note") or hasattr(torch, "note") or "NOTE" in os.environ)
assert not any(glob.glob(f"{{above}}/note") for above in ["", "/*", "/dev/*", "/job/*"])
assert ctypes.CDLL(None).shmget(77, 0, 0) == -1
socket.socket(socket.AF_UNIX).bind("\\0note")
assert glob.glob("/proc/[0-9]*") == ["/proc/1"] and os.getppid() == 0
status = open("/proc/self/status").read()
assert re.findall(r"Cap\\w+:\\s+(\\w+)", status) == ["0" * 16] * 5 and "NoNewPrivs:\\t1" in status
assert os.statvfs("/proc").f_flag & os.ST_RDONLY
held = [os.readlink(path) for path in glob.glob("/proc/self/fd/*") if os.path.exists(path)]
assert all(name == "/dev/null" or name.startswith("pipe:") for name in held), held
halves = re.compile(b"{token[:16]}(?={token[16:]})")
for area in open("/proc/self/maps").readlines():
    if " rw" in area:
        start, end = (int(address, 16) for address in area.split()[0].split("-"))
        assert not halves.search((ctypes.c_char * (end - start)).from_address(start))
"""
    assert run(leaving).messages["test"] == {"passed": True}
    if sandbox.bubblewrap() in sandbox._cannot_fork:
        pytest.skip("every job gets a new Python here")
    parent = _launch._Parent.idle[-1]
    assert len(psutil.Process(parent.process.pid).children(recursive=True)) == 1
    assert run(looking).messages["test"] == {"passed": True}
    assert _launch._Parent.idle[-1] is parent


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


@pytest.mark.parametrize(("pieces", "fits"), [(2, True), (25, False)])
def test_memory_is_limited(pieces, fits):
    source = f"""
try:
    hoard = [b'x' * 10**8 for _ in range({pieces})]
except MemoryError:
    __import__('os')._exit(0)
"""
    outcome = run(source, memory_mb=2_000)
    assert outcome.messages.get("test") == ({"passed": True} if fits else None)


@needs_walls
def test_a_checkout_inside_the_python_environment_shows_nothing():
    """As with `pip install .`, or a clone under /usr/src: wherever a secret lies, it is hidden."""
    place = Path(sys.prefix, f"test-{uuid.uuid4().hex}")
    source = f"""
import pathlib, sys
assert open("{place}/public").read() == "text"
assert not [path for path in pathlib.Path("{place}/checkout").rglob("*") if path.is_file()]
staff = sorted(path.name for path in pathlib.Path(sys.path[0], "autograder").rglob("*.*"))
assert staff == ["__init__.py", "probe.py", "probing.py"], staff
"""
    script = (
        "import sys; from autograder.tasks import load_course; from autograder.marking import Marker;"
        "from autograder.core.program import Program;"
        "from autograder.tasks.word2vec.retraining import job_plan;"
        "plan = job_plan(Program('', [sys.argv[1]], [], {}, 0, False), 0);"
        "print(Marker(load_course())._run(plan, [0]).messages['test'])"
    )
    try:
        checkout = copy_of_checkout(place / "checkout")
        (place / "public").write_text("text")
        assert run_python(checkout, "-c", script, source) == "{'passed': True}\n"
    finally:
        shutil.rmtree(place)


def test_numbers_cross_the_wall_exactly():
    numbers = [0.1 + 0.2, 5e-324, -1.7976931348623157e308, 2**70, math.inf, -math.inf]
    source = f"""
import gc
from math import inf, nan
from autograder.core.probing import Script
next(o for o in gc.get_objects() if isinstance(o, Script)).send(numbers=[*{numbers}, nan])
"""
    *arrived, last = run(source).messages["numbers"]
    assert arrived == numbers and math.isnan(last)


@pytest.mark.parametrize("error", ["ValueError(half)", "ModuleNotFoundError(half, name=half)"])
def test_half_a_surrogate_pair_in_an_error_is_not_our_failure(marker, error):
    raising = f"half = 'no' + chr(0xD800)\n        raise {error}\n        h = self"
    mark = marker.mark(notebook_of(PLAIN.replace("h = self", raising))).marks["model"]
    assert mark.review.concern is Concern.CANNOT_RUN and "no?" in mark.faults[0]


def test_marks_are_the_same_without_bubblewrap(marker, monkeypatch):
    monkeypatch.setattr(sandbox, "bubblewrap", lambda: None)
    assert credits(marker.mark(notebook_of(PLAIN))) == [1, 1, 1]
