from datetime import datetime

import pytest
from grader.intake import lms_downloads as lms
from grader.intake.lms_downloads import ADA, BO, roster_of

from autograder.core.roster import Student
from autograder.intake.roster import read_roster
from w2vlab import LabError


@pytest.mark.parametrize(
    "text",
    [
        "student_id,name,submitted_at\n0123,王 明,2026-10-21 21:05\n",
        "student_id,name,submitted_at\n0123,王 明,46316.8784722222\n",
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
        (b"who,what\na,b", "no column of student ids"),
        (b"student_id\n../x", "not an id"),
        (b"PK\3\4 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
    ],
)
def test_an_unclear_roster_names_its_cause(tmp_path, content, cause):
    (tmp_path / "r.csv").write_bytes(content)
    with pytest.raises(LabError, match=cause):
        read_roster(tmp_path / "r.csv")


def test_ids_match_after_a_spreadsheet_drops_their_zeros(tmp_path):
    (tmp_path / "r.csv").write_text("123\n456\n")
    assert read_roster(tmp_path / "r.csv").find("00123").student_id == "123"


@pytest.mark.parametrize("language", lms.MOODLE_WORDS)
def test_moodles_usual_worksheet_in_each_language(tmp_path, language):
    roster = roster_of(tmp_path, lms.moodle_worksheet([ADA], language))
    assert roster.find("aexample") == Student("aexample", ADA.name, datetime(2026, 10, 21, 21, 40))
    assert (roster.system, roster.lms_numbers) == ("moodle", {"70412": "aexample"})


@pytest.mark.parametrize(
    ("system", "content"),
    [
        ("moodle", lms.moodle_worksheet([ADA, BO], with_ids=True, comment="x" * 200_000)),
        ("canvas", lms.canvas_gradebook([ADA, BO])),
        ("canvas", lms.canvas_gradebook([ADA, BO], delimiter=";")),
        ("blackboard", lms.blackboard_column([ADA, BO])),
        ("blackboard", lms.blackboard_column([ADA, BO], "utf-16", delimiter="\t")),
        ("brightspace", lms.brightspace_grades([ADA, BO])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_lmss_export_is_read_unedited(tmp_path, system, content):
    roster = roster_of(tmp_path, content)
    assert list(roster.students) == ["900000001", "900000002"]
    assert (roster.system, roster.warnings) == (system, [])
    assert roster.named("Ada Example") is roster.with_login("aexample") is roster.find("900000001")


def test_a_student_without_an_id_is_kept_under_a_name_of_their_own(tmp_path):
    text = "Student,ID,SIS User ID,SIS Login ID,Section\nA,1,900000001,a,\n"
    text += "B,2,,b.c@example.org,\nC,3,,x@example.org,\nD,4,,x@example.net,\nE,5,,,"
    assert list(roster_of(tmp_path, text).students) == [
        "900000001",
        "b-c",
        "x-3",
        "x-4",
        "canvas-5",
    ]


ROWS = [
    ["學號", "姓名", "上傳時間"],
    ["0812345", "王小明", "2026-10-21 21:05:00"],
    ["0812346", "陳大文", "2026-10-25 09:40:00"],
]
WESTERN = [["SID", "Name"], ["812345", "José Müller"], ["812346", "Zoë François"]]


@pytest.mark.parametrize(
    ("rows", "encoding"), [(ROWS, "cp950"), (WESTERN, "cp1252"), (ROWS, "xlsx")]
)
def test_excels_own_files_give_the_same_students(tmp_path, rows, encoding):
    clean = roster_of(tmp_path, lms.table(rows))
    if encoding == "xlsx":
        content = lms.workbook(
            [
                ["Class list"],
                [],
                *rows[:1],
                *([i, n, datetime.fromisoformat(t)] for i, n, t in rows[1:]),
            ]
        )
    else:
        content = lms.table(rows, delimiter=";").encode(encoding)
    assert roster_of(tmp_path, content).students == clean.students
    assert len(clean.students) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Name,Email\nAda Example,900000001@example.org\n",
        "Nom complet;Courriel\nAda Example;900000001@example.org\n",
        "Ada Example,900000001@example.org\n",
        "First Name,Last Name,SID,Email,Role\nAda,Example,900000001,a@example.org,Student\n"
        "A,Teacher,,t@example.org,Instructor\n",
    ],
)
def test_lists_of_addresses_and_gradescopes_export(tmp_path, text):
    assert list(roster_of(tmp_path, text).students.values()) == [
        Student("900000001", "Ada Example")
    ]
