"""`w2vlab grade` on the machines that TAs have."""

import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from machines import (
    CONFINING,
    ON_MAC,
    WITHOUT_LANDLOCK,
    linux_only,
    only_programs,
    root_only,
    sandbox_of,
)
from support import ROOT, copy_of_checkout, credits, notebook_of, read_grades, replace_in, zip_of

from autograder.core.settings import Limits
from autograder.course.markers import marker_of
from autograder.isolation import seatbelt, worker
from autograder.isolation.bubblewrap import Bubblewrap
from autograder.isolation.landlock import Landlock
from autograder.isolation.mechanism import Mechanism
from autograder.isolation.other_user import OtherUser, let_all_read, readable_by_all
from autograder.isolation.sandbox import Sandbox, why_not
from autograder.isolation.view import View
from w2vgrade.shared.handout import RUNTIME
from w2vgrade.word2vec.samplers import PLAIN, edit
from w2vlab import LabError

COMMAND = "import sys\nfrom autograder.cli import main\nsys.exit(main())"


def careless_class(home):
    """A TA's folder and a class, in which three students' notebooks reach for that folder."""
    (home / "checkpoints").mkdir()
    (home / "checkpoints/thesis.pt").write_text("three years")
    (home / "roster.csv").write_text("student_id\n901\n902\n903\n904\n777000777\n")
    typo = edit({"h = self": "h = slef"}, PLAIN)
    target = f"'--target', '{home}/installed', '--no-index', '{home}/tiny-1-py3-none-any.whl'"
    install = f"subprocess.run([sys.executable, '-m', 'pip', 'install', {target}])"
    reading = f"raise ValueError(open('{home}/roster.csv').read())"
    notebooks = {
        "901": notebook_of(typo, f"%cd {home}", "!rm -rf checkpoints", f"!rm -rf {home}/check*"),
        "902": notebook_of("import subprocess, sys", install, typo),
        "903": notebook_of(edit({"super().__init__()": reading}, PLAIN)),
        "904": notebook_of(PLAIN),
    }
    about = "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n"
    wheel = {"METADATA": about, "WHEEL": "Wheel-Version: 1.0\n", "RECORD": ""}
    files = {f"tiny-1.dist-info/{name}": text for name, text in wheel.items()}
    (home / "tiny-1-py3-none-any.whl").write_bytes(zip_of(files))
    (home / "in").mkdir()
    for student_id, content in notebooks.items():
        (home / f"in/Lab10_{student_id}.ipynb").write_bytes(content)


def assert_untouched_and_marked(home):
    assert (home / "checkpoints/thesis.pt").read_text() == "three years"
    assert not (home / "installed").exists()
    feedback = (home / "out/feedback/903.html").read_text(encoding="utf-8")
    assert "777000777" not in feedback
    assert "roster.csv" in feedback
    rows = read_grades(home / "out")
    assert [rows[one]["model"] for one in ("901", "902", "903", "904")] == ["0", "0", "0", "40"]
    assert "ran isolated" in (home / "out/class.html").read_text(encoding="utf-8")


def w2vlab(home, *arguments, before="", python=sys.executable, variables=None, **options):
    """The command, with no bwrap on the path."""
    shutil.rmtree(home / "bin", ignore_errors=True)
    environment = os.environ | {"PATH": only_programs(home / "bin")} | (variables or {})
    command = [python, "-c", before + COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, cwd=home, env=environment, capture_output=True, text=True, **options
    )


GRADE = ("grade", "in", "--roster", "roster.csv", "--out", "out", "--course")


def test_without_bubblewrap_careless_notebooks_change_and_learn_nothing(tmp_path, pack):
    sandbox_of(CONFINING[-1])
    careless_class(tmp_path)
    done = w2vlab(tmp_path, *GRADE, pack)
    assert f"confined by {CONFINING[-1].name}" in done.stdout, done.stderr
    assert_untouched_and_marked(tmp_path)


@root_only
def test_the_same_holds_for_an_ordinary_user():
    sandbox_of(Landlock)
    nobody = pwd.getpwnam("nobody")
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as name,
        tempfile.TemporaryDirectory(dir="/tmp") as python,
    ):
        view, home = readable_by_all(Sandbox().view(), Path(python)), Path(name)
        checkout = copy_of_checkout(home / "checkout")
        careless_class(home)
        let_all_read(home)
        for path in [home, *home.rglob("*")]:
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        variables = dict.fromkeys(["HOME", "TMPDIR", "W2VLAB_CACHE"], name)
        variables |= {"PYTHONPATH": str(checkout), "LD_LIBRARY_PATH": view.library_path}
        user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        done = w2vlab(home, *GRADE, checkout, python=view.python, variables=variables, **user)
        assert "confined by Landlock" in done.stdout, done.stderr
        assert_untouched_and_marked(home)


@linux_only
def test_where_nothing_confines_nothing_happens_without_the_flag(tmp_path, pack):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/Lab10_901.ipynb").write_bytes(notebook_of(PLAIN))
    (tmp_path / "roster.csv").write_text("student_id\n901\n")
    done = w2vlab(tmp_path, *GRADE, pack, before=WITHOUT_LANDLOCK)
    assert done.returncode == 1
    assert not (tmp_path / "out").exists()
    for advice in ("apt install bubblewrap", "Linux 5.13", "Gradescope", "--unconfined"):
        assert advice in done.stderr

    done = w2vlab(tmp_path, *GRADE, pack, "--unconfined", before=WITHOUT_LANDLOCK)
    assert done.stdout.index("NOT isolated") < done.stdout.index("1 students")
    assert read_grades(tmp_path / "out")["901"]["model"] == "40"
    class_page = tmp_path / "out/class.html"
    assert "NOT isolated" in class_page.read_text(encoding="utf-8")

    def snapshot():
        return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}

    before = snapshot()
    assert w2vlab(tmp_path, *GRADE, pack, "--force", before=WITHOUT_LANDLOCK).returncode == 1
    assert snapshot() == before

    sandbox_of(Landlock)
    w2vlab(tmp_path, *GRADE, pack, "--force", "--unconfined")  # the flag never switches it off
    assert "NOT isolated" not in class_page.read_text(encoding="utf-8")


def test_the_trial_finds_each_way_out():
    ways = "read a file outside and write a file outside and connect to the network"
    assert why_not(Mechanism(Sandbox().view())) == f"A trial job could {ways}."


@linux_only
def test_seccomp_alone_does_not_pass_the_trial():
    assert "could read a file outside and write a file outside." in why_not(
        OtherUser(Sandbox().view())
    )


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Put a script of that name on the path."""

    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        worker.close_all()
        return tmp_path / name

    yield install
    worker.close_all()


@linux_only
def test_a_blocked_bubblewrap_gives_way_to_landlock(stand_in):
    sandbox_of(Landlock)
    stand_in("bwrap", "echo 'bwrap: loopback: Failed RTM_NEWADDR' >&2; exit 1")
    assert type(Sandbox().choose()) is Landlock
    reason = why_not(Bubblewrap(Sandbox().view()))
    assert "RTM_NEWADDR" in reason
    assert "apparmor_restrict_unprivileged_userns=0" in reason


def test_a_seatbelt_that_holds_nothing_is_found_out(stand_in, monkeypatch):
    """This also runs the way that a Mac starts a job: as a new Python, under another program."""
    program = stand_in("sandbox-exec", 'while [ "${1#-}" != "$1" ]; do shift 2; done; exec "$@"')

    def copy_with_stand_in(folder, runtime, copy=worker._copy_our_code):
        copy(folder, runtime)
        replace_in(
            folder / "autograder/isolation/seatbelt.py", "/usr/bin/sandbox-exec", str(program)
        )

    monkeypatch.setattr(worker, "_copy_our_code", copy_with_stand_in)
    monkeypatch.setattr(seatbelt, "PROGRAM", str(program))
    sandbox = Sandbox()
    mechanism = seatbelt.Seatbelt(sandbox.view())
    sandbox.candidates = lambda: [mechanism]
    with pytest.raises(LabError, match="Seatbelt: A trial job could read a file outside"):
        sandbox.choose()
    sandbox.choose = lambda: mechanism
    sandbox.rehearse(Limits(), RUNTIME)


def test_seatbelts_rules_go_from_the_outside_in_and_hold_no_path():
    view = View("python", ("/a", '/a/my "lab"/.venv'), ('/a/my "lab"',), "")
    _, profile, *parameters = seatbelt.Seatbelt(view).options(Path("/b/code"), Path("/b/scratch"))
    paths = dict(one.split("=", 1) for one in parameters[1::2])
    rules = [line for line in profile.splitlines() if "param" in line]
    ours = [
        (rule.split()[0], "file-write" in rule, path)
        for rule, (name, path) in zip(rules, paths.items(), strict=True)
        if f'"{name}"' in rule and path.startswith(("/a", "/b"))
    ]
    assert ours == [
        ("(allow", False, "/a"),
        ("(deny", False, '/a/my "lab"'),
        ("(allow", False, '/a/my "lab"/.venv'),
        ("(allow", False, "/b/code"),
        ("(allow", True, "/b/scratch"),
    ]
    assert "(deny default)" in profile
    assert "lab" not in profile
    assert "network" not in profile


def test_a_checkout_that_is_its_own_venv_shows_only_python(tmp_path, monkeypatch):
    for name in ("bin", "lib", "grading"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    shown = [path for path in Sandbox([tmp_path]).view().shown if path.startswith(str(tmp_path))]
    assert shown == [f"{tmp_path}/bin", f"{tmp_path}/lib"]


@pytest.mark.parametrize("kind", CONFINING)
def test_a_linked_python_under_tmp_starts_and_is_read_only(kind):
    sandbox_of(kind)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        (link := Path(folder, "python3")).symlink_to(os.path.realpath(sys.executable))
        subprocess.run([link, "-m", "venv", "--without-pip", f"{folder}/venv"], check=True)
        (packages,) = Path(folder).glob("venv/lib/*/site-packages")
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        statements = [
            f"assert open('{folder}/venv/pyvenv.cfg').read()",
            f"open('{folder}/note', 'w')",
            f"open('{folder}/venv/note', 'w')",
        ]
        script = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (10**8, 10**8))  # lower than ours, so it stays
sys.path.insert(0, "tests")
from machines import *
from autograder.core.settings import Limits
for statement in {statements}:
    print(not error_in(sandbox_of({kind.__name__}).run(job_of(statement), Limits())))
"""
        command = [f"{folder}/venv/bin/python", "-c", script]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["True", "False", "False"], done.stderr


@pytest.mark.skipif(ON_MAC, reason="macOS has no limit that stops a small job this soon")
def test_a_sandbox_that_cannot_work_says_why():
    with pytest.raises(LabError, match=r"course\.toml"):
        Sandbox().rehearse(Limits(memory_mb=20), RUNTIME)


@root_only
@pytest.mark.parametrize("kind", [Landlock, OtherUser])
def test_another_user_runs_the_class_in_little_memory(kind, course):
    sandbox_of(kind)
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        sandbox = Sandbox()
        view = readable_by_all(sandbox.view(), Path(name))
        sandbox.candidates = lambda: [kind(view, "nobody")]
        Path(name, "secret").touch(0o600)
        check = f"assert os.getuid() and not os.access('{name}/secret', os.R_OK)"
        answer = edit(
            {"self.k, self.p =": f"{check}\n        self.k, self.p ="}, PLAIN, "import os"
        )
        marker = marker_of(course, sandbox.run)
        marker.limits = Limits(memory_mb=600)
        result = marker.mark(notebook_of(answer))
    assert credits(result) == [1, 1, 1]
    assert not result.marks["model"].review
