"""course.toml and the late policy."""

import shutil
from datetime import datetime

import pytest
from support import replace_in

from autograder.core.sources import source_notebooks
from autograder.tasks import load_course
from w2vlab import LabError


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("model = 40", "model = -1", "points.model"),
        ("model = 40", 'model = "many"', "points.model"),
        ("model = 40", "modle = 40", "points.model"),
        ("model = 40", "model = 40\nessay = 5", "points.essay"),
        ("deadline = 2026-10-21 23:59:00", 'deadline = "01/02/2027"', "lab.deadline"),
        ("deadline = 2026-10-21 23:59:00", "deadline = 2026-13-21", "deadline ="),
        ("Asia/Taipei", "Asia/Nowhere", "lab.time_zone"),
        ('"Lab10"', '"../Lab"', "lab.name"),
        ("percent_per_day", "percent_a_day", "Did you mean percent_per_day"),
        ('# "111000001" = 2026-10-24 23:59:00', '"111" = "soon"', "extensions.111"),
    ],
)
def test_a_mistake_is_named_by_its_key(pack, old, new, named):
    replace_in(pack / "course.toml", old, new)
    with pytest.raises(LabError, match=named):
        source_notebooks(load_course(pack))


@pytest.mark.parametrize(
    "written", ["2026-10-21", '"21 Oct 2026"', '"2026/10/21 11:59 PM"', "2026-10-21T15:59:00Z"]
)
def test_deadlines_as_people_write_them(pack, course, written):
    replace_in(pack / "course.toml", "2026-10-21 23:59:00", written)
    assert load_course(pack).deadline() == course.deadline()


@pytest.mark.parametrize(
    ("student", "moment", "percent"),
    [
        ("1", "2026-10-21 23:59:59", 0),
        ("1", "2026-10-22 00:00", 10),
        ("1", "2026-10-21 16:00+00:00", 10),
        ("1", "2026-10-22 23:59", 10),
        ("1", "2026-10-23 00:00", 20),
        ("1", "2027-10-23 00:00", 100),
        ("b7", "2026-10-24 12:00", 0),
        ("b7", "2026-10-25 12:00", 10),
    ],
)
def test_the_late_policy(pack, student, moment, percent):
    replace_in(pack / "course.toml", '# "111000001"', '"B7"')
    assert load_course(pack).late_percent(student, datetime.fromisoformat(moment)) == percent


@pytest.mark.parametrize(("moment", "percent"), [("00:14", 0), ("00:15", 10)])
def test_grace_minutes_are_free_and_then_count(pack, moment, percent):
    replace_in(pack / "course.toml", "grace_minutes = 0", "grace_minutes = 15")
    assert (
        load_course(pack).late_percent("1", datetime.fromisoformat(f"2026-10-22 {moment}"))
        == percent
    )


@pytest.mark.parametrize("has_settings", [False, True])
def test_the_installed_pack_stands_in_aloud_and_is_never_written(
    pack, monkeypatch, capsys, has_settings
):
    shutil.rmtree(pack / "solutions")
    monkeypatch.chdir(pack if has_settings else pack.parent)
    course = load_course()
    assert ("no solutions/" if has_settings else "no course.toml") in capsys.readouterr().err
    with pytest.raises(LabError, match="in a checkout"):
        course.editable_root()
