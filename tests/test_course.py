"""course.toml, the late policy and the roster."""

from datetime import datetime

import pytest
from support import replace_in

from autograder.course import load_course
from autograder.roster import Student, read_roster
from autograder.sources import source_notebooks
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


@pytest.mark.parametrize(
    "text",
    [
        "student_id,name,submitted_at\n0123,王 明,2026-10-21 21:05\n",
        "\ufeffsep=;\r\nClass list\r\n\r\n"
        "Name;Student ID;Submitted At\r\n;;\r\n王 明; 0123 ;21.10.2026 21:05",
        "學號\t姓名\t繳交時間\n'0123\t王 明\t2026/10/21 下午 09:05:00\n",
        'Student,ID,SIS User ID,timestamp\nPoints Possible,,,\n王 明,55,="0123",10/21/26 9:05 PM\n',
    ],
)
def test_rosters_as_they_are_saved(tmp_path, text):
    (tmp_path / "r.csv").write_bytes(text.encode())
    assert list(read_roster(tmp_path / "r.csv").students.values()) == [
        Student("0123", "王 明", datetime(2026, 10, 21, 21, 5))
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"student_id\n1.11E+08", "line 2: a spreadsheet has rounded"),
        (b"student_id,submitted_at\n1,01/02/2026 10:00", "day first or month first"),
        (b"student_id,submitted_at\n1,2026-10-21", "needs a year, month, day and time"),
        (b"student_id,name\n1,a\n1,b", "twice"),
        (b"who,what\na,b", "no column of student ids"),
        (b"student_id\n../x", "not an id"),
        ("學號\n1".encode("big5"), "not UTF-8"),
    ],
)
def test_an_unclear_roster_names_its_cause(tmp_path, content, cause):
    (tmp_path / "r.csv").write_bytes(content)
    with pytest.raises(LabError, match=cause):
        read_roster(tmp_path / "r.csv")


def test_ids_match_after_a_spreadsheet_drops_their_zeros(tmp_path):
    (tmp_path / "r.csv").write_text("123\n456\n")
    assert read_roster(tmp_path / "r.csv").find("00123").student_id == "123"
