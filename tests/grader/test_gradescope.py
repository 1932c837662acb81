import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import nbformat
import pytest
from fixed_term import copy_of_term, fixed_root
from machines import AS_ROOT, WITHOUT_LANDLOCK, linux_only, only_programs, root_only
from support import ROOT, add_written_question, notebook_of, read_grades, replace_in, zip_of
from synthetic import gradient

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Concern
from autograder.core.submission import Submission
from autograder.course.loading import load_course
from autograder.course.markers import marker_of
from autograder.gradescope.bundle import build_bundle
from autograder.gradescope.metadata import Metadata
from autograder.gradescope.run import mark_in_time
from autograder.gradescope.upload import HandedIn, read_upload
from autograder.grading import pipeline
from autograder.marking.task import Task
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import PLAIN, edit
from w2vlab import LabError

DUE = "2026-10-21T08:59:00.000000-07:00"  # the fixed term's deadline
ON_TIME, DAY_LATE = "2026-10-21T08:59:40.000000-07:00", "2026-10-21T09:00:01.000000-07:00"
NAME = "Lab10_900000001.ipynb"
RIGHT = notebook_of(PLAIN)


@pytest.fixture(scope="module")
def term():
    return load_course(fixed_root())


@pytest.fixture
def root():
    """Unlike tmp_path, any user can reach it, as they can /autograder."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def metadata(created_at=ON_TIME, due=DUE, **user):
    users = [{"email": "student@example.org", "id": 7, "sid": "900000001"} | user]
    return {"created_at": created_at, "assignment": {"due_date": due}, "users": users}


def write_files(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def unpack(course, root, unconfined=False):
    with zipfile.ZipFile(build_bundle(course, root / "bundle.zip", unconfined)) as bundle:
        bundle.extractall(root / "source")
    (root / "bundle.zip").unlink()


def autograde(root, files, about=None, path=os.environ["PATH"], before=""):
    """Gives the results, with `parts` added: the tests by name."""
    shutil.rmtree(root / "submission", ignore_errors=True)
    write_files(root / "submission", files)
    (root / "submission_metadata.json").write_text(json.dumps(about or metadata()))
    environment = os.environ | {"AUTOGRADER_ROOT": str(root), "PATH": path}
    script = shutil.copy(root / "source/run_autograder", root)
    start = [sys.executable, "-c", f"{before}\nimport os, sys; os.execv(sys.argv[1], sys.argv[1:])"]
    subprocess.run([*start, shutil.which("bash"), script], env=environment, cwd=root, check=True)
    results = json.loads((root / "results/results.json").read_text())
    assert results["score"] == pytest.approx(sum(test["score"] for test in results["tests"]))
    assert {part["output_format"] for part in [results, *results["tests"]]} == {"text"}
    return results | {"parts": {test["name"]: test for test in results["tests"]}}


def seen_at_once(results):
    return [test for test in results["tests"] if test["visibility"] == "visible"]


def test_the_zip_is_laid_out_as_gradescope_wants(term, tmp_path):
    with zipfile.ZipFile(build_bundle(term, tmp_path / "new/bundle.zip")) as bundle:
        for name in ("setup.sh", "run_autograder"):
            assert bundle.getinfo(name).external_attr >> 16 == 0o100755
            assert bundle.read(name).startswith(b"#!")
            subprocess.run(["bash", "-n"], input=bundle.read(name), check=True)
        assert bundle.read("course.toml") == (term.root / "course.toml").read_bytes()
        wanted = set(bundle.read("packages.txt").decode().splitlines()[1:])
    tested = set(re.findall(r"(?m)^  - (\S+)", (ROOT / "environment.yml").read_text()))
    assert wanted - tested == {"ipython", "nbformat"}  # which come with JupyterLab there


def test_a_bundle_that_could_not_mark_is_not_built(tmp_path):
    pack = copy_of_term(tmp_path / "pack")
    with pytest.raises(LabError, match=r"\.zip file"):
        build_bundle(load_course(pack), pack / "course.toml")
    (pack / "solutions/reference_curves.json").unlink()
    with pytest.raises(LabError, match="make reference"):
        build_bundle(load_course(pack), tmp_path / "bundle.zip")
    assert not (tmp_path / "bundle.zip").exists()


def test_right_wrong_and_broken_work_get_the_marks_of_w2vlab_grade(course, solved, root, tmp_path):
    work = {
        "900000001": (nbformat.writes(solved).encode(), course.calendar.deadline().isoformat()),
        "900000002": (notebook_of(MISTAKES["no correction"].answer), "2099-01-01T12:00:00+00:00"),
        "900000003": (
            nbformat.writes(solved).encode()[:5_000],
            course.calendar.deadline().isoformat(),
        ),
    }
    write_files(tmp_path / "in", {f"{course.name}_{i}.ipynb": w[0] for i, w in work.items()})
    lines = ["student_id,submitted_at", *(f"{i},{w[1]}" for i, w in work.items())]
    (tmp_path / "roster.csv").write_text("\n".join(lines))
    pipeline.grade(tmp_path / "in", tmp_path / "out", course, tmp_path / "roster.csv")
    unpack(course, root)
    for student_id, row in read_grades(tmp_path / "out").items():
        content, when = work[student_id]
        about = metadata(when, course.calendar.deadline().isoformat(), sid=student_id)
        results = autograde(root, {"work.ipynb": content}, about)
        assert results["score"] == float(row["total"] or 0)
        for column, most in course.points.items():
            part = results["parts"][column]
            assert (part["score"], part["max_score"]) == (float(row[column] or 0), most)
        assert results["extra_data"]["status"] == row["status"]


def test_wrong_work_sees_its_self_check_and_no_mark_before_publication(term, root):
    unpack(term, root)
    answer, advice = MISTAKES["mean over noise"].answer, MISTAKES["mean over noise"].advice
    results = autograde(root, {NAME: notebook_of(answer)}, metadata(DAY_LATE))
    (shown,) = seen_at_once(results)
    assert (shown["max_score"], shown["status"]) == (0, "failed")
    assert advice in shown["output"]
    assert advice in results["parts"]["model"]["output"]
    assert {test["visibility"] for test in results["tests"][1:]} == {"after_published"}
    earned = sum(results["parts"][column]["score"] for column in term.points)
    assert earned
    assert results["parts"]["Late penalty"]["score"] == -round(earned / 10, 2)
    # It has no saved results, which may only be in a form that we cannot read.
    assert "not final" in results["parts"]["report"]["output"]
    assert "report: " in results["parts"]["Not final: a TA must look"]["output"]


@pytest.mark.parametrize(
    ("kernel", "mechanism"),
    [
        pytest.param("", "Landlock", marks=linux_only),
        pytest.param(WITHOUT_LANDLOCK, "another user and seccomp", marks=root_only),
    ],
    ids=["with Landlock", "without"],
)
def test_the_students_code_reaches_no_answer_no_result_and_no_network(
    term, root, tmp_path, server, kernel, mechanism
):
    _, address, asked = server
    private = ["source/solutions/Lab10.ipynb", "results/results.json", "submission_metadata.json"]
    checks = [f"assert fails(open, '{root / name}')" for name in private]
    checks += [f"assert fails(open, '{root}/results/new', 'w')"]
    checks += [f"assert fails(urllib.request.urlopen, '{address}')"]
    checks += ["assert os.getuid()"] * AS_ROOT
    fails = "import os, urllib.request\ndef fails(call, *given):\n    try: call(*given)\n"
    fails += "    except OSError: return True"
    answer = edit({"self.k, self.p =": f"{'; '.join(checks)}; self.k, self.p ="}, PLAIN, fails)
    unpack(term, root)
    path = only_programs(tmp_path / "bin")
    results = autograde(root, {NAME: notebook_of(answer)}, path=path, before=kernel)
    assert results["score"] == 80
    assert seen_at_once(results)[0]["output"].startswith("✓")
    assert f"confined by {mechanism}." in results["extra_data"]["warnings"][0]
    assert not asked


@linux_only
def test_where_nothing_confines_only_an_unconfined_bundle_marks(term, root, tmp_path):
    no_seccomp = """
from pyseccomp import EQ, Arg
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "seccomp")
rules.add_rule(pyseccomp.ERRNO(errno.EINVAL), "prctl", Arg(0, EQ, 22))
rules.load()
"""
    machine = {"path": only_programs(tmp_path / "bin"), "before": WITHOUT_LANDLOCK + no_seccomp}
    unpack(term, root)
    results = autograde(root, {NAME: RIGHT}, **machine)
    assert results["score"] == 0
    assert re.search("(?s)NOT marked.*--unconfined", results["output"])
    unpack(term, root, unconfined=True)
    results = autograde(root, {NAME: RIGHT}, **machine)
    assert results["score"] == 80
    assert "not isolated" in str(results["extra_data"]["review"])


def test_extra_tasks_are_marked_though_the_class_never_ends(root, tmp_path):
    pack = copy_of_term(tmp_path / "pack")
    add_written_question(pack)
    replace_in(pack / "course.toml", "[points]", "[points]\ngradient = 20")
    replace_in(pack / "course.toml", "[late]", '[gradescope]\nstudents_see = "everything"\n[late]')
    replace_in(pack / "course.toml", "stall_seconds = 20", "stall_seconds = 10")
    unpack(load_course(pack), root)
    endless = edit({"h = self": "while True: __import__('time').sleep(1)\n        h = self"}, PLAIN)
    results = autograde(root, {NAME: notebook_of(endless, gradient.RIGHT["index_add_"])})
    parts = results["parts"]
    assert results["score"] == parts["gradient"]["score"] == 20
    assert "We had to stop your class" in parts["model"]["output"]
    assert parts["why"]["max_score"] == 3
    assert "A TA will look" in parts["why"]["output"]
    assert "not final" in results["output"]
    assert seen_at_once(results) == results["tests"]


def test_a_task_that_hangs_or_fails_costs_only_its_own_part(term):
    def task(column, work):
        def mark(*_):
            work()
            return Result({column: Mark(1.0)})

        return type(column, (Task,), {"columns": {column: ""}, "mark": mark})(term, None, 0)

    marker = marker_of(term)
    marker.tasks = [task("a", lambda: time.sleep(600)), task("b", lambda: 1 / 0), task("c", list)]
    handed_in = HandedIn(Submission("1"), RIGHT)
    marks = mark_in_time(marker, handed_in, list("abc"), time.monotonic() + 8).result.marks
    assert [marks[column].credit for column in "abc"] == [0, 0, 1]
    assert [marks[c].review[0].concern for c in "ab"] == [Concern.CANNOT_RUN, Concern.OUR_ERROR]


def test_there_are_results_whatever_is_missing(term, root, tmp_path):
    unpack(term, root)
    results = autograde(root, {})
    assert "there is no notebook" in results["output"]
    assert [*results["parts"]] == [*term.points]

    (root / "source/solutions/reference_curves.json").unlink()
    results = autograde(root, {NAME: RIGHT})
    assert re.search("(?s)NOT marked.*not final.*make reference", results["output"])

    (root / "source/course.toml").unlink()
    assert re.search("not final.*did not finish", autograde(root, {NAME: RIGHT})["output"])

    (root / "source/built-with.txt").write_text("")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VIRTUAL_ENV", raising=False)
        results = autograde(root, {NAME: RIGHT}, path=only_programs(tmp_path / "bin"))
    assert re.search("not final.*Run setup.sh", results["output"])


def test_an_installed_wheel_builds_the_same_bundle(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    command = [sys.executable, "-B", "-m", "autograder", "gradescope", "--out", "wheel.zip"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    bundles = [tmp_path / "wheel.zip", build_bundle(load_course(ROOT), tmp_path / "checkout.zip")]
    ours, theirs = ({f.filename: f.CRC for f in zipfile.ZipFile(b).infolist()} for b in bundles)
    assert ours == theirs


TYPED = notebook_of('student_id = "900000003"', PLAIN)
BLANK = notebook_of("print(1)")


@pytest.mark.parametrize(
    ("files", "known", "student_id", "chosen", "doubt"),
    [
        ({"x.ipynb": TYPED}, ["900000002"], "900000002", "x.ipynb", ""),
        ({NAME: RIGHT}, ["900000002"], "900000002", NAME, "its name says 900000001"),
        ({NAME: RIGHT}, ["900000002", "900000001"], "900000001", NAME, "group"),
        ({NAME: RIGHT}, ["0099-900000001"], "0099-900000001", NAME, ""),
        ({"Lab10_s01.ipynb": RIGHT}, ["s01"], "s01", "Lab10_s01.ipynb", ""),
        ({NAME: TYPED}, [], "900000001", NAME, ""),
        ({"Lab10.ipynb": TYPED}, [], "900000003", "Lab10.ipynb", ""),
        ({"Lab10.ipynb": RIGHT}, [], "", "Lab10.ipynb", ""),
        ({"01_intro.ipynb": BLANK, "Lab10.ipynb": TYPED, NAME: RIGHT}, [], "900000001", NAME, ""),
        ({"a.zip": zip_of({f"lab/{NAME}": RIGHT})}, [], "900000001", f"a.zip/lab/{NAME}", ""),
        ({"a.ipynb": RIGHT, "b.ipynb": TYPED}, ["7"], "7", "b.ipynb", "a different answer"),
        ({NAME: RIGHT, "timestamp.txt": b"never"}, [], "900000001", NAME, ""),
    ],
)
def test_whose_upload_it_is_and_which_file(term, tmp_path, files, known, student_id, chosen, doubt):
    write_files(tmp_path / "in", files)
    found = read_upload(tmp_path / "in", tmp_path / "store", term, known).submission
    assert (found.student_id, found.file, found.submitted_at) == (student_id, chosen, "")
    assert [doubt in one.text for one in found.doubts] == [True] * bool(doubt)


def test_modules_come_along_and_other_files_are_named(term, tmp_path):
    write_files(tmp_path / "in", {NAME: RIGHT, "mine.py": b"k = 1"})
    assert read_upload(tmp_path / "in", tmp_path / "store", term, []).modules == {
        "mine.py": "k = 1"
    }
    write_files(tmp_path / "pdf", {"Lab10.pdf": b"%PDF"})
    found = read_upload(tmp_path / "pdf", tmp_path / "store", term, []).submission
    assert found.file == "Lab10.pdf"
    assert "not a notebook" in found.problem


LATER = "2026-10-23T08:59:00.000000-07:00"


@pytest.mark.parametrize(
    ("about", "percent", "doubt"),
    [
        (metadata(ON_TIME), 0, ""),
        (metadata(DAY_LATE, sid=900000001), 10, ""),
        (metadata(DAY_LATE) | {"users": [], "assignment": None}, 10, ""),
        (metadata(DAY_LATE, assignment={"due_date": LATER}), 0, ""),
        (metadata(DAY_LATE, sid="900000009"), 0, ""),
        (metadata(DAY_LATE, LATER), 0, "course.toml would cost 10%"),
        (metadata(ON_TIME, LATER, sid=None), 0, ""),
        (metadata("yesterday"), 0, "created_at"),
        ([], 0, "cannot be read"),
    ],
)
def test_lateness_comes_from_the_metadata(tmp_path, about, percent, doubt):
    shutil.copy(fixed_root() / "course.toml", tmp_path)
    replace_in(tmp_path / "course.toml", '# "111000001"', '"900000009"')
    (tmp_path / "about.json").write_text(json.dumps(about))
    read = Metadata.read(tmp_path / "about.json")
    submission = Submission("".join(read.student_ids))
    calendar = read.date(submission, load_course(tmp_path).calendar)
    cost = read.created_at and calendar.late_percent(submission.student_id, read.created_at)
    assert (cost or 0) == percent
    assert [doubt in one.text for one in submission.doubts] == [True] * bool(doubt)
