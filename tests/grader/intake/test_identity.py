from dataclasses import replace

import pytest
from grader.intake.lms_downloads import (
    ADA,
    BO,
    CY,
    EXPORTS,
    LAYOUTS,
    by_id,
    canvas_gradebook,
    moodle_worksheet,
    plain_list,
    take_in,
)
from support import from_format_1

from autograder.core.reasons import Concern
from autograder.core.submission import Submission

ON_TIME = "2026-10-21T21:40"


def doubted(intake):
    return {student_id: bool(row.doubts) for student_id, row in by_id(intake).items()}


@pytest.mark.parametrize(
    "pattern",
    [
        "Lab10_CS410100_{id}.ipynb",
        "Lab10_20261018_{id}.ipynb",
        "Lab10_410100_{id}_final.ipynb",
        "{login}_20261018_{id}_Lab10.ipynb",
        "{login}_{id}_20261018_Lab10.ipynb",
        "CS410100_{id}/Lab10.ipynb",
        "CS410100 (Fall)/Lab10_{id}.ipynb",
        "deep_learning_fall_26/{id}/Lab10.ipynb",
        "Chen_Mei_Ling_{id}/Lab10.ipynb",
        "Lab10_{id}_20261018_214012.ipynb",
    ],
)
def test_a_token_that_the_class_shares_is_nobodys_id(tmp_path, pattern):
    files = [pattern.format(id=one.student_id, login=one.login) for one in (ADA, BO)]
    assert doubted(take_in(tmp_path, files)) == {"900000001": False, "900000002": False}


@pytest.mark.parametrize(
    "pattern",
    [
        "Lab10_CS410100_{}.ipynb",
        "Lab10_20261018_{}.ipynb",
        "CS410100/{}/Lab10.ipynb",
        "410100_{}.ipynb",
    ],
)
def test_people_with_only_a_shared_token_get_a_row_each_in_review(tmp_path, pattern):
    intake = take_in(tmp_path, [pattern.format(name) for name in ("ada", "bo", "cy")])
    assert list(doubted(intake).values()) == [True] * 3


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_lmss_own_export_names_files_that_have_no_id(tmp_path, layout):
    system, files = layout.split()[0], [LAYOUTS[layout](p, "Lab10.ipynb", 0) for p in (ADA, BO)]
    intake = take_in(tmp_path, files, EXPORTS[system]([ADA, BO, CY]))
    assert doubted(intake) == {"900000001": False, "900000002": False}
    row = by_id(intake)["900000001"]
    assert row.lms.system == system
    assert row.file == files[0]
    timed = system in ("moodle", "blackboard", "brightspace")
    assert row.submitted_at[:16] == (ON_TIME if timed else "")
    if system != "eeclass":
        assert list(doubted(take_in(tmp_path, files)).values()) == [True, True]


@pytest.mark.parametrize(
    ("path", "student_id", "late", "user"),
    [
        ("examplebo2_LATE_4822_990018_Lab10_900000002.ipynb", "900000002", True, "4822"),
        ("900000002examplebo_4822_990018_Lab10_900000002.ipynb", "900000002", False, "4822"),
        ("team_a3_LATE_4823_990019_Lab10.ipynb", "4823", True, "4823"),
        ("LATE_anon_k7Qx3_990018_Lab10.ipynb", "anon_k7Qx3", True, "anon_k7Qx3"),
        ("Lab10_s9000001_attempt_2026-10-21-21-40-12_Lab10_900000001.ipynb", "900000001", False, "s9000001"),
        ("Team 4/Example_Ada_ae_6021/Late Submission - Lab10_900000001.ipynb", "900000001", True, "6021"),
        ("hw_41234/0099-900000002 (範例生)/Lab10_900000002.ipynb", "0099-900000002", False, "0099-900000002"),
        ("s900000001 Ada_70412_assignsubmission_file/Lab10_900000001.ipynb", "900000001", False, "70412"),
    ],
)  # fmt: skip
def test_what_an_lms_writes_into_names(tmp_path, path, student_id, late, user):
    (row,) = take_in(tmp_path, [path]).submissions.values()
    assert (row.student_id, row.marked_late, row.lms.user) == (student_id, late, user)
    assert bool(row.doubts) == ("90000000" not in student_id)


def test_an_lms_number_that_equals_someones_id_is_not_theirs(tmp_path):
    roster = "student_id,name\n70412,Bo Sample\n70999,Cy Specimen"
    intake = take_in(tmp_path, [LAYOUTS["moodle"](ADA, "Lab10.ipynb", 0)], roster)
    assert doubted(intake) == {"moodle-70412": True}


def test_a_moodle_group_is_not_the_participant_with_its_number(tmp_path):
    files = ["Group B_70412_assignsubmission_file/Lab10.ipynb"]
    (row,) = take_in(tmp_path, files, EXPORTS["moodle"]([ADA])).submissions.values()
    assert row.student_id != ADA.student_id
    assert row.doubts
    assert not row.lms.user


def test_namesakes_are_not_guessed(tmp_path):
    twin = replace(BO, first="Ada", last="Example")
    files = [LAYOUTS["brightspace"](ADA, "Lab10.ipynb", 0)]
    assert doubted(take_in(tmp_path, files, plain_list([ADA, twin]))) == {"70412": True}
    files = [LAYOUTS["brightspace"](ADA, "Lab10_900000003.ipynb", 0)]
    assert doubted(take_in(tmp_path, files, plain_list([ADA, twin, CY]))) == {"900000003": True}


def test_a_doubtful_number_does_not_replace_a_stand_in(tmp_path):
    names = {ADA: "Lab10_1141.ipynb", BO: "Lab10_900000002.ipynb"}
    files = [LAYOUTS["moodle"](person, name, 0) for person, name in names.items()]
    intake = take_in(tmp_path, files, moodle_worksheet([ADA, BO]))
    assert doubted(intake) == {"aexample": False, "900000002": False}


@pytest.mark.parametrize(
    ("layout", "roster"),
    [
        ("moodle", moodle_worksheet([ADA, BO, CY])),
        ("canvas", canvas_gradebook([ADA, BO, CY], False)),
    ],
)
def test_an_export_without_ids_takes_them_from_the_files_and_keeps_them(tmp_path, layout, roster):
    def upload(person, name):
        return LAYOUTS[layout](person, f"{name}.ipynb", 0)

    first = take_in(tmp_path, [upload(ADA, "Lab10_900000001"), upload(BO, "Lab10")], roster)
    assert doubted(first) == {"900000001": False, "bsample": False}
    files = [upload(BO, "Lab10_900000002"), upload(CY, "Lab10_900000001")]
    second = take_in(tmp_path, files, roster, list(first.submissions.values()))
    assert doubted(second) == {"bsample": False, "cspecimen": True}
    assert second.roster.students.keys() == {"900000001", "bsample", "cspecimen"}


def test_a_later_download_cannot_take_an_earlier_students_id(tmp_path):
    ada, bo = (LAYOUTS["moodle"](one, "Lab10_900000001.ipynb", 0) for one in (ADA, BO))
    for earlier in (
        take_in(tmp_path, [ada]).submissions.values(),
        from_format_1([Submission("900000001", file=ada)]),
    ):
        assert doubted(take_in(tmp_path, [bo], earlier=list(earlier))) == {"70413": True}


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        (["Lab10_900000001.ipynb", "Lab10_900000001 (1).ipynb"], False),
        (["900000001/Lab10.ipynb", "900000001/Lab10_900000001.ipynb"], False),
        ([LAYOUTS["blackboard"](ADA, "Lab10_900000001.ipynb", n) for n in (0, 1)], False),
        (["all/Lab10.ipynb", "all/Lab10_900000001.ipynb"], True),
        (["Lab10_900000001_a.ipynb", "Lab10_900000001_b.ipynb"], True),
        (["x/y/ada/Lab10_900000001.ipynb", "x/y/bo/Lab10_900000001.ipynb"], True),
    ],
)
def test_of_two_answers_the_later_counts_or_a_ta_is_asked(tmp_path, files, doubt):
    (row,) = take_in(tmp_path, files).submissions.values()
    assert (row.file, bool(row.doubts)) == (files[1], doubt)
    assert files[0] in row.notes[0]


def test_a_blackboard_receipt_gives_the_name_and_the_zone(tmp_path):
    prefix = "Lab_10_a_example_attempt_2026-10-21-21-40-12"
    receipt = "Name: Ada Example (a_example)\nAssignment: Lab_10\n"
    receipt += "Date Submitted: Wednesday, October 21, 2026 9:40:12 PM EDT\n"
    files = {f"{prefix}.txt": receipt, f"{prefix}_Lab10.ipynb": "answer"}
    (row,) = take_in(
        tmp_path, files, 'student_id,name\n900000001,"Example, Ada"'
    ).submissions.values()
    assert (row.student_id, row.submitted_at) == ("900000001", "2026-10-21T21:40:12+08:00")
    assert not row.doubts
    assert "EDT" in row.notes[0]


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("21 October, 2026 2140", ON_TIME),
        ("Oct 22, 2026 1205 AM", "2026-10-22T00:05"),
        ("2026 x", ""),
    ],
)
def test_brightspaces_times(tmp_path, written, moment):
    files = [f"31877-204455 - Ada - Example - {written}/Lab10_900000001.ipynb"]
    (row,) = take_in(tmp_path, files).submissions.values()
    assert row.submitted_at[:16] == moment
    assert [doubt.concern for doubt in row.doubts] == [Concern.LATENESS] * (not moment)


def test_a_students_time_file_dates_nobody(tmp_path):
    files = {
        f"in/{LAYOUTS['canvas'](p, f'Lab10_{p.student_id}.ipynb', 0)}": "answer" for p in (ADA, BO)
    }
    files[f"in/{LAYOUTS['canvas'](ADA, 'timestamp.txt', 0)}"] = "2027-01-01 00:00"
    assert [row.submitted_at for row in take_in(tmp_path, files).submissions.values()] == ["", ""]


@pytest.mark.parametrize("layout", ["canvas", "ilias", "eeclass", "brightspace"])
def test_a_file_name_that_imitates_another_lms_changes_nothing(tmp_path, layout):
    names = {ADA: "x_y_attempt_2026-01-01-00-00-00_Lab10.ipynb", BO: "Lab10.ipynb"}
    files = [LAYOUTS[layout](person, name, 0) for person, name in names.items()]
    ada = by_id(take_in(tmp_path, files, EXPORTS[layout]([ADA, BO])))[ADA.student_id]
    assert ada.lms.system == layout
    assert "2026-01" not in ada.submitted_at


def test_a_students_file_that_looks_like_canvass_stays_theirs(tmp_path):
    files = ["900000001/run_1_2_final.ipynb", "900000002/Lab10.ipynb", "900000003/Lab10.ipynb"]
    intake = take_in(tmp_path, [*files, "900000002/loss_128_64_a.png", "loss_256_64_a.png"])
    assert [(row.file, row.lms) for row in intake.submissions.values()] == [
        (f, None) for f in files
    ]


def test_logins_can_be_the_ids_beside_a_courses_code(tmp_path):
    files = [f"Lab10_CS410100_{login}.ipynb" for login in ("ab1234", "cd567")]
    assert doubted(take_in(tmp_path, files)) == {"ab1234": False, "cd567": False}
