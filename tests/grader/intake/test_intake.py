import zipfile
from dataclasses import replace

import pytest
from grader.intake.lms_downloads import CALENDAR, by_id, take_in
from support import zip_of

from autograder.core.settings import Late, Limits
from autograder.intake.uploads import Unpacker
from w2vlab import LabError

ANSWER, OTHER, BLANK = b"answer one", b"answer two", b"blank"


@pytest.fixture
def take(tmp_path):
    def take(contents, roster="", trust_zip_times=False, **limits):
        calendar = replace(CALENDAR, late=Late(trust_zip_times=trust_zip_times))
        return by_id(take_in(tmp_path, contents, roster, calendar=calendar, **limits))

    return take


@pytest.mark.parametrize(
    ("path", "student_id"),
    [
        ("Lab10_111062345.ipynb", "111062345"),
        ("LAB10-111062345.IPYNB", "111062345"),
        ("lab10_{111062345}.ipynb", "111062345"),
        ("Lab10_111062345 (1).ipynb", "111062345"),
        ("Lab10_111062345.ipynb.json", "111062345"),
        ("Lab11_111062345_final.ipynb", "111062345"),
        ("Lab10111062345.ipynb", "111062345"),
        ("Lab10_１１１０６２３４５.ipynb", "111062345"),
        ("Lab10_王小明_B10901001.ipynb", "B10901001"),
        ("Lab10_00123.ipynb", "00123"),
        ("Lab10_s01.ipynb", "s01"),
        ("111062345_Lab10.ipynb", "111062345"),
        ("作業 2026/111062345(王小明)/Lab10.ipynb", "111062345"),
        ("111062345_王小明/Lab10_{student_id}.ipynb", "111062345"),
        ("111062345/Lab10/my notebook.ipynb", "111062345"),
        ("export 2026/Lab10_111062345.ipynb", "111062345"),
        ("王小明_987654_assignsubmission_file_/Lab10_111062.ipynb", "111062"),
        ("111062345 王小明_98_assignsubmission_file/Lab10.ipynb", "111062345"),
        ("wangming_123456_7654321_Lab10_111062345-1.ipynb", "111062345"),
        ("../../Lab10_111062345.ipynb", "111062345"),
        ("111062345\\Lab10.ipynb", "111062345"),
    ],
)
def test_the_id_is_found(take, path, student_id, tmp_path):
    found = take({path: ANSWER, "z/Lab10_999999999.ipynb": OTHER})
    assert found.keys() == {student_id, "999999999"}
    assert not found[student_id].doubts
    assert {p.parent.name for p in tmp_path.rglob("*.ipynb")} == {"store"}


def test_a_flat_folder_named_like_an_id_swallows_nobody(take):
    found = take(
        {f"20261021/Lab10_1110620{n}.ipynb": ANSWER for n in (1, 2, 3)}
        | {"20261021/Lab10.ipynb": BLANK}
    )
    assert len(found) == 3


def test_one_file_is_picked_by_the_stated_rule(take):
    found = take(
        {
            "a/Lab10.ipynb": BLANK,
            "a/Lab10_b1234.ipynb": OTHER,
            "a/Lab10_B1234 (2).ipynb": ANSWER,
            "a/Lab10_B1234 (3).ipynb": ANSWER[:3],
            "a/.ipynb_checkpoints/Lab10_777-checkpoint.ipynb": ANSWER,
            "__MACOSX/a/._Lab10_888.ipynb": b"x",
            "a/report.pdf": b"x",
            "IMG_2026.png": b"x",
        }
    )
    assert [s.file for s in found.values()] == ["a/Lab10_B1234 (2).ipynb"]
    assert "4 files" in found["B1234"].notes[0]


def test_doubtful_owners_go_to_review(take):
    found = take(
        {
            "111000001/Lab10_111000002.ipynb": OTHER,
            "111000002/Lab10_111000002.ipynb": ANSWER,
            "Ann Lee_4321_assignsubmission_file_/Lab10.ipynb": ANSWER,
            "my homework.ipynb": ANSWER,
            "111000003/answer.pdf": b"x",
        }
    )
    assert [key[:9] for key, s in found.items() if s.doubts][:2] == ["111000001", "4321"]
    assert any(key.startswith("unknown-") for key in found)
    assert "not a notebook" in found["111000003"].problem


def test_the_roster_maps_lms_numbers_and_gives_times(take):
    roster = "Identifier,ID number,Last modified (submission)\n"
    roster += 'Participant 43,0071,"Thursday, 22 October 2026, 1:05 AM"'
    found = take({"Ann_43_assignsubmission_file_/Lab10.ipynb": ANSWER}, roster)
    assert found["0071"].submitted_at == "2026-10-22T01:05:00+08:00"


def test_times_come_only_from_the_lms(take):
    own = zip_of({"timestamp.txt": "2020-01-01 00:00", "Lab10.ipynb": ANSWER})
    found = take(
        {
            "111/Lab10.ipynb": ANSWER,
            "111/timestamp.txt": "2026-10-21 16:00:00 UTC",
            "222/a.zip": own,
        }
    )
    assert [s.submitted_at for s in found.values()] == ["2026-10-22T00:00:00+08:00", ""]


def test_limits_refuse_one_students_file_or_the_whole_upload(take):
    nested = zip_of({"a.zip": zip_of({"b.zip": zip_of({"Lab10.ipynb": ANSWER})})})
    files = {
        "111.zip": zip_of({"Lab10.ipynb": ANSWER}),
        "222.zip": nested,
        "Lab10_333.ipynb": b" " * 200_000,
        "444.zip": zip_of({"Lab10.ipynb": b" " * 2_000_000}),
        "555.zip": b"PK",
    }
    found = take(files, file_mb=0.1, unpacked_mb=1)
    assert found["111"].digest
    for student_id, cause in {
        "222": "zip_depth",
        "333": "file_mb",
        "444": "unpacked_mb",
        "555": "damaged",
    }.items():
        assert cause in found[student_id].problem
    with pytest.raises(LabError, match="limits.files"):
        take(files, files=2)


def test_links_are_not_followed(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "secret.ipynb").write_bytes(ANSWER)
    (tmp_path / "in/Lab10_111.ipynb").symlink_to(tmp_path / "secret.ipynb")
    (upload,) = Unpacker(tmp_path / "store", Limits()).unpack(tmp_path / "in", tmp_path / "out")
    assert "link" in upload.problem
    assert not upload.digest


@pytest.mark.parametrize(("trusted", "moment"), [(True, "2026-10-22T01:02:00+08:00"), (False, "")])
def test_zip_times_count_only_when_trusted(take, trusted, moment):
    member = zipfile.ZipInfo("Lab10_111.ipynb", (2026, 10, 22, 1, 2, 0))
    assert take({member: ANSWER}, trust_zip_times=trusted)["111"].submitted_at == moment


def test_canvas_late_and_its_own_number_travel_with_the_submission(take):
    found = take({"a_LATE_48_99_Lab10_111.ipynb": ANSWER, "b_49_98_Lab10_222.ipynb": OTHER})
    assert [(s.marked_late, s.lms.user) for s in found.values()] == [(True, "48"), (False, "49")]
