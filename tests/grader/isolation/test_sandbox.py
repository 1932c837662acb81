"""The guards, tried only on files, processes and a loopback server that these tests make."""

import math
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from machines import CONFINING, ON_MAC, error_in, job_of, linux_only, sandbox_of
from support import copy_of_checkout, credits, notebook_of, run_python

from autograder.core.reasons import Concern
from autograder.core.settings import Limits
from autograder.course.markers import marker_of
from autograder.isolation import worker
from autograder.isolation.bubblewrap import Bubblewrap
from autograder.isolation.landlock import Landlock
from autograder.isolation.mechanism import Mechanism
from autograder.isolation.sandbox import Sandbox
from w2vgrade.shared.handout import RUNTIME
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import PLAIN, edit

confining = pytest.mark.parametrize("kind", CONFINING)
any_kind = pytest.mark.parametrize("kind", [*CONFINING, Mechanism])
FAILS = """
import os, sys
def fails(action):
    try:
        action()
    except (OSError, ImportError):
        return True
"""


def run(sandbox, source, **limits):
    return sandbox.run(job_of(FAILS + source, runtime=RUNTIME), Limits(**limits))


def passes(sandbox, source, **limits):
    outcome = run(sandbox, source, **limits)
    assert not error_in(outcome), outcome


def processes_with(token):
    return [p for p in psutil.process_iter(["cmdline"]) if token in (p.info["cmdline"] or [])]


@confining
def test_no_files_no_network_no_secrets(kind, tmp_path, server, monkeypatch):
    _, address, asked = server
    monkeypatch.setenv("COURSE_SECRET", "x")
    (tmp_path / "gradebook.db").write_text("marks")
    inside = Path(sys.prefix, f"test-{uuid.uuid4().hex}")
    for name in ("private", "public"):
        (inside / name).mkdir(parents=True)
        (inside / name / "file").write_text("text")
    (inside / "link").symlink_to(tmp_path)
    source = f"""
import importlib, urllib.request
assert open("{inside}/public/file").read() == "text"
assert fails(lambda: open("{inside}/public/file", "w"))
assert fails(lambda: open("{inside}/private/file"))
assert fails(lambda: os.listdir("{inside}/private")[0:1] or open("/"))
assert fails(lambda: open("{inside}/link/gradebook.db"))
assert fails(lambda: open("{tmp_path}/gradebook.db"))
assert fails(lambda: os.listdir("{tmp_path}"))
assert fails(lambda: os.link("{tmp_path}/gradebook.db", "mine"))
assert fails(lambda: open("/proc/{os.getpid()}/environ"))
assert fails(lambda: urllib.request.urlopen("{address}", timeout=2))
assert fails(lambda: importlib.import_module("w2vgrade.word2vec.reference"))
assert fails(lambda: importlib.import_module("benchmarks"))
assert "COURSE_SECRET" not in os.environ
"""
    try:
        passes(sandbox_of(kind, [inside / "private"]), source)
    finally:
        shutil.rmtree(inside)
    assert not asked


@confining
def test_nothing_about_a_file_or_a_process_outside_changes(kind, tmp_path):
    (file := tmp_path / "marks").write_text("marks")
    before = file.stat()
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as short,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as named,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp,
        subprocess.Popen(["sleep", "60"]) as other,
    ):
        named.bind(f"{short}/socket")
        udp.bind(("127.0.0.1", 0))
        source = f"""
import resource, socket
from socket import AF_INET, AF_UNIX, SOCK_DGRAM
path = "{file}"
for action in [
    lambda: os.chmod(path, 0), lambda: os.utime(path), lambda: os.utime(path, (1, 1)),
    lambda: os.chown(path, 9, 9), lambda: os.truncate(path, 0), lambda: os.remove(path),
    lambda: os.open(path, os.O_RDONLY | os.O_TRUNC), lambda: os.rename(path, "mine"),
    lambda: os.kill({other.pid}, 9), lambda: os.setpriority(os.PRIO_PROCESS, {other.pid}, 19),
    lambda: socket.socket(AF_INET, SOCK_DGRAM).sendto(b"x", {udp.getsockname()}),
    lambda: socket.socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", "{short}/socket"),
]:
    fails(action)
assert sys.platform == "darwin" or fails(
    lambda: resource.prlimit({other.pid}, resource.RLIMIT_CPU, (0, 0))
)
"""
        try:
            passes(sandbox_of(kind), source)
            assert other.poll() is None
            assert psutil.Process(other.pid).nice() == os.nice(0)
        finally:
            other.kill()
        for listener in (named, udp):
            with pytest.raises(BlockingIOError):
                listener.recv(1, socket.MSG_DONTWAIT)
    assert file.stat() == before
    assert file.stat().st_ctime_ns == before.st_ctime_ns


@linux_only
def test_before_linux_6_12_seccomp_keeps_signals_inside():
    script = f"""{FAILS}
import signal
from autograder.isolation import seccomp
seccomp.restrict(guard_signals=True, guard_files=False)
os.kill(os.getpid(), 0)
assert fails(lambda: os.kill(os.getppid(), 0))
assert fails(lambda: signal.pidfd_send_signal(os.pidfd_open(os.getppid()), 0))
print("kept inside")
"""
    assert run_python(Path(__file__).parents[3], "-c", script) == "kept inside\n"


@confining
def test_what_honest_notebooks_do_in_their_own_folder_works(kind):
    source = """
import asyncio, mimetypes, pathlib, shutil, ssl, tempfile, threading, zipfile
import matplotlib.pyplot as plt, sklearn.manifold, torch, tqdm.auto, w2vlab.corpus
%mkdir -p checkpoints/old
os.makedirs("checkpoints/old", exist_ok=True)
%cd checkpoints
pathlib.Path("new").touch()
torch.save(torch.ones(2), "model.pt")
shutil.copy2("model.pt", "old")
shutil.move("new", "old")
assert sorted(os.listdir("old")) == ["model.pt", "new"]
plt.plot([1]); plt.savefig(tempfile.mktemp(".png"))
mimetypes.init(), list(tqdm.auto.trange(2)), asyncio.run(asyncio.sleep(0))
assert len(w2vlab.corpus.load_corpus("sample", 100).ids)
import concurrent.futures, joblib
assert joblib.Parallel(n_jobs=2)(joblib.delayed(abs)(n) for n in (-1, -2)) == [1, 2]
with concurrent.futures.ProcessPoolExecutor(2) as pool:
    assert list(pool.map(abs, (-1, -2))) == [1, 2]
"""
    passes(sandbox_of(kind), source, stall_seconds=120)


@linux_only
@pytest.mark.parametrize("kind", [Bubblewrap, Landlock])
def test_forked_jobs_leave_nothing_for_each_other(kind):
    token, sandbox = uuid.uuid4().hex, sandbox_of(kind)
    leaving = f"""
import builtins, ctypes, socket, subprocess, torch, w2vlab
builtins.note = torch.note = os.environ["NOTE"] = "{token}"
open("note", "w").write("{token}")
fails(lambda: open("/dev/shm/note-{token[:8]}", "w"))
os.mkdir("locked", 0o300); open("locked/note", "w")
for folder in ["/", "/dev", "/dev/pts", "..", sys.path[1], w2vlab.__path__[0]]:
    assert fails(lambda: open(folder + "/note", "w")), folder
ctypes.CDLL(None).shmget({int(token[:7], 16)}, 4096, 0o1600)
subprocess.Popen(["sleep", "99"], start_new_session=True)
"""
    looking = f"""
import builtins, ctypes, re, torch
assert not (hasattr(builtins, "note") or hasattr(torch, "note") or "NOTE" in os.environ)
assert not {{"note", "locked"}} & set(os.listdir())
assert not os.path.exists("/dev/shm/note-{token[:8]}")
assert ctypes.CDLL(None).shmget({int(token[:7], 16)}, 0, 0) == -1
status = open("/proc/self/status").read()
assert int(re.search(r"CapPrm:\\s+(\\w+)", status)[1], 16) <= 6 and "NoNewPrivs:\\t1" in status
held = [f"/proc/self/fd/{{number}}" for number in os.listdir("/proc/self/fd")]
held = [os.readlink(path) for path in held if os.path.exists(path)]
assert all(name == "/dev/null" or name.startswith("pipe:") for name in held), held
halves = re.compile(b"{token[:16]}(?={token[16:]})")
for area in open("/proc/self/maps").readlines():
    if " rw" in area:
        start, end = (int(address, 16) for address in area.split()[0].split("-"))
        assert not halves.search((ctypes.c_char * (end - start)).from_address(start))
"""
    if kind is Bubblewrap:
        looking += """
assert [name for name in os.listdir("/proc") if name.isdigit()] == ["1"] and os.getppid() == 0
assert re.findall(r"Cap\\w+:\\s+(\\w+)", status) == ["0" * 16] * 5
assert os.statvfs("/proc").f_flag & os.ST_RDONLY
"""
    passes(sandbox, leaving)
    used = worker.idle[-1]
    assert len(psutil.Process(used.process.pid).children(recursive=True)) == kind.parent_is_wrapped
    passes(sandbox, looking)
    assert worker.idle[-1] is used


@confining
def test_a_job_cannot_read_one_that_runs_beside_it(kind):
    sandbox = sandbox_of(kind)
    beside = worker.Worker(sandbox.choose(), RUNTIME)
    try:
        (beside.scratch / "answer.py").write_text("x = 1")
        passes(sandbox, f'assert fails(lambda: open("{beside.scratch}/answer.py"))')
    finally:
        beside.close()


@any_kind
def test_a_loop_that_swallows_interrupts_is_stopped_and_nothing_is_left(kind):
    token = f"600.{uuid.uuid4().int % 10**9}"
    source = f"""
import subprocess
fails(lambda: subprocess.Popen(["sleep", "{token}"], start_new_session=True))
if sys.platform == "linux":
    os.system("setsid sleep {token} &")
while True:
    try:
        print("endless output")
    except BaseException:
        pass
"""
    assert "more than 2 seconds" in run(sandbox_of(kind), source, stall_seconds=2).stopped
    assert not processes_with(token) or (ON_MAC and kind is Mechanism)


@linux_only
@pytest.mark.parametrize("kind", [Bubblewrap, Landlock])
def test_a_job_ends_when_the_grader_is_killed(kind):
    sandbox_of(kind)
    token = f"600.{uuid.uuid4().int % 10**9}"
    script = f"""
import sys; sys.path.insert(0, "tests")
from machines import *
from autograder.core.job import Job
from labcheck.notebook.program import Program
from autograder.core.settings import Limits
job = Job("autograder.isolation.probes.tests", Program(statements=["!sleep {token}"]), [])
sandbox_of({kind.__name__}).run(job, Limits())
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[3]) as grader:
        while not (sleeping := processes_with(token)):
            assert grader.poll() is None
            time.sleep(0.1)
        grader.kill()
    for _ in range(100):
        with suppress(psutil.NoSuchProcess):
            if any(one.status() != psutil.STATUS_ZOMBIE for one in sleeping):
                time.sleep(0.1)
    assert not processes_with(token)


@linux_only
@any_kind
def test_too_many_processes_are_stopped(kind):
    source = "import time\nfor _ in range(9): os.system('sleep 9 &')\ntime.sleep(9)"
    assert "more than 4 processes" in run(sandbox_of(kind), source, processes=4).stopped


@confining
@pytest.mark.parametrize(("pieces", "fits"), [(2, True), (25, False)])
def test_memory_is_limited(kind, pieces, fits):
    source = f"import time\nhoard = [b'x' * 10**8 for _ in range({pieces})]\ntime.sleep(1)"
    outcome = run(sandbox_of(kind), source, memory_mb=2_000)
    assert (not error_in(outcome)) == fits


@confining
def test_scratch_space_is_limited(kind):
    source = (
        "import time\nfor name in 'abc': open(name, 'wb').write(bytes(9 * 10**7))\ntime.sleep(9)"
    )
    outcome = run(sandbox_of(kind), source)
    assert "200 MB" in outcome.stopped or "No space" in error_in(outcome)


@confining
def test_a_checkout_inside_the_python_environment_shows_nothing(kind):
    """As with `pip install .`, or a clone under /usr/src: wherever a secret lies, it is hidden."""
    sandbox_of(kind)
    place = Path(sys.prefix, f"test-{uuid.uuid4().hex}")
    source = f"""{FAILS}
import pathlib, w2vgrade
assert open("{place}/public").read() == "text"
for name in ("course.toml", "solutions/Lab10.ipynb", "autograder/cli.py", "w2vgrade/lab.py"):
    assert fails(lambda: open("{place}/checkout/" + name))
staff = sorted(path.name for path in pathlib.Path(w2vgrade.__path__[-1]).rglob("*.*"))
assert staff == ["__init__.py", "checks.py", "conditions.py", "observations.py"], staff
"""
    script = f"""
import sys
from labcheck.notebook.program import Program
from autograder.isolation.sandbox import Sandbox
from autograder.course.loading import load_course
from w2vgrade.shared.handout import lab_job
from {kind.__module__} import {kind.__name__} as kind
course = load_course()
sandbox = Sandbox(course.private)
sandbox.candidates = lambda: [kind(sandbox.view())]
job = lab_job("autograder.isolation.probes.tests", Program(statements=sys.argv[1:]), [], 0)
print(sandbox.run(job, course.settings.limits).messages["cell 0"]["failure"])
"""
    try:
        checkout = copy_of_checkout(place / "checkout")
        (place / "public").write_text("text")
        assert run_python(checkout, "-c", script, source) == "None\n"
    finally:
        shutil.rmtree(place)


def test_numbers_cross_the_wall_exactly():
    numbers = [0.1 + 0.2, 5e-324, -1.7976931348623157e308, 2**70, math.inf, -math.inf]
    source = f"""
import gc
from math import inf, nan
from autograder.isolation.script import Script
next(o for o in gc.get_objects() if isinstance(o, Script)).send(numbers=[*{numbers}, nan])
"""
    *arrived, last = run(Sandbox(), source).messages["numbers"]
    assert arrived == numbers
    assert math.isnan(last)


@pytest.mark.parametrize("error", ["ValueError(half)", "ModuleNotFoundError(half, name=half)"])
def test_half_a_surrogate_pair_in_an_error_is_not_our_failure(marker, error):
    raising = f"half = 'no' + chr(0xD800)\n        raise {error}\n        h = self"
    mark = marker.mark(notebook_of(PLAIN.replace("h = self", raising))).marks["model"]
    assert mark.review[0].concern is Concern.CANNOT_RUN
    assert "no?" in mark.faults[0].text


def test_marks_and_their_evidence_are_the_same_under_each_mechanism(course):
    saving = "torch.save(self.state_dict(), 'start.pt')\n        self.k, self.p ="
    answers = [edit({"self.k, self.p =": saving}, PLAIN), MISTAKES["no correction"].answer]
    found = []
    for kind in [*CONFINING, Mechanism]:
        marker = marker_of(course, sandbox_of(kind).run)
        found.append([marker.mark(notebook_of(answer)) for answer in answers])
    assert all(results == found[0] for results in found)
    assert credits(found[0][0]) == [1, 1, 1]
    assert credits(found[0][1])[0] < 1
