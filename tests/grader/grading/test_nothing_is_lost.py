"""Where two features meet: resubmissions, corrected ids, copies, and files that are not ours."""

import shutil

import pytest
from classroom import work
from grader.grading.test_groups import allow_pairs, by
from grader.intake import lms_downloads as lms
from grader.intake.lms_downloads import ADA, BO, CY, LAYOUTS, STATUS, TIME

from autograder.core.reasons import Cause, Concern
from autograder.course.loading import load_course
from autograder.review.saving import Overtaken
from w2vgrade.commands.demo import run_demo
from w2vgrade.report.task import Report
from w2vlab import LabError

A, B, C, TYPO = "900000001", "900000002", "900000003", "900000010"
ROSTER = f"student_id,name\n{A},One\n{B},Two\n{C},Three\n"


def files(*ids, text=""):
    return {f"Lab10_{key}.ipynb": work(text=text or key) for key in ids}


@pytest.mark.parametrize("part", ["", "model"])
def test_a_question_to_the_instructor_outlives_a_resubmission_and_an_old_tab(room, part):
    room.grade(files(A), ROSTER)
    old_tab, old_answer = room.on_page(A, "mark", "model", "40"), room.on_page(A, "passed", part)
    room.act(A, "passed", part, "Copied?")
    assert room.save(old_tab)[A][0] == "review"
    with pytest.raises(Overtaken):
        room.save(old_answer)
    room.grade(files(A, text="again"))
    assert room.act(A, "mark", "model")[A] == ("review", "100")
    assert room.act(A, "passed", part)[A] == ("graded", "100")


def test_a_page_from_before_a_resubmission_saves_nothing(room):
    room.grade(files(A), ROSTER)
    stale = room.on_page(A, "mark", "model", "1")
    room.grade(files(A, text="again"))
    with pytest.raises(LabError, match="Reload"):
        room.save(stale)


@pytest.mark.parametrize("again", [A, B])
def test_two_students_stay_apart_when_either_hands_in_again(room, again):
    allow_pairs(room).grade({f"Lab10_{A}.ipynb": by(A, B)}, ROSTER)
    room.act(B, "members", "", A)
    room.grade({f"Lab10_{again}.ipynb": by(A, B, text="again")})
    assert not any(row["group members"] for row in room.table.values())
    assert room.rows[B][0] == ("missing" if again == A else "graded")


def rename_the_file(room):
    room.grade(files(A, text="one") | files(B))


def move_the_upload(room):
    room.act(TYPO, "owner", typed=A)


@pytest.mark.parametrize("correct", [rename_the_file, move_the_upload])
def test_a_copys_decisions_follow_a_corrected_id_both_ways(room, correct):
    room.grade(files(TYPO, text="one") | files(B), ROSTER)
    bo = room.copy_for("Bo")
    bo.act(TYPO, "mark", "model", "30")
    bo.act(TYPO, "adjustment", "", "-5")
    correct(room)
    room.act(A, "extra", "curve", "1")
    assert room.merge(bo)[A] == ("graded", "101")
    assert f"{A}: 101 of 100 → 86 of 100" in room.waiting
    assert room.grade(files(B), accept=True)[A] == ("graded", "86")
    assert TYPO not in room.rows
    assert "86" in {total for _, total in bo.merge(room, accept=True).values()}


def test_a_dispute_stays_open_through_a_corrected_id(room):
    room.grade(files(TYPO, text="one") | files(B), ROSTER)
    bo = room.copy_for("Bo")
    room.act(TYPO, "adjustment", "", "-5")
    bo.act(TYPO, "adjustment", "", "5")
    room.merge(bo)
    rename_the_file(room)
    assert "TAs differ on the adjustment" in room.table[A]["review"]


def test_a_dispute_over_an_upload_holds_both_claimants(room):
    room.grade(files(TYPO), ROSTER)
    bo = room.copy_for("Bo")
    room.act(TYPO, "owner", typed=A)
    bo.act(TYPO, "owner", typed=B)
    assert [room.merge(bo)[key][0] for key in (A, B)] == ["review"] * 2
    ann_s, _ = room.ledger.rows[A].conflicts[0].options
    rows = room.act(A, "owner", take=ann_s.id, upload=ann_s.upload)
    assert [rows[key][0] for key in (A, B)] == ["graded", "missing"]


def test_moving_one_of_two_equal_files_does_not_explain_them(room):
    room.grade(files(A, text="same"), ROSTER)
    room.grade(files(B, text="same"))
    assert room.act(B, "owner", typed=C)[C][0] == "review"


def test_an_extension_follows_the_id_that_a_students_file_brings(room):
    worksheet = lms.moodle_worksheet([ADA, BO], cells={ADA: {TIME: "-"}})
    room.grade({LAYOUTS["moodle"](BO, f"Lab10_{B}.ipynb", 0): work()}, worksheet)
    room.act(ADA.login, "extension", "", "2026-10-30")
    worksheet = lms.moodle_worksheet([ADA, BO], cells={ADA: {TIME: "23 October 2026, 9:40 PM"}})
    rows = room.grade({LAYOUTS["moodle"](ADA, f"Lab10_{A}.ipynb", 0): work(text="a")}, worksheet)
    assert rows == {A: ("graded", "100"), B: ("graded", "100")}


def test_a_moved_upload_reopens_nobody_else_and_hides_its_old_id(room, monkeypatch):
    shared = Cause("shared_run", Concern.SHARED_RUN, "saved results in common with {}")

    def compare(results):
        return {one: [shared(other) for other in results if other != one] for one in results}

    monkeypatch.setattr(Report, "compare", compare)
    room.grade(files(TYPO, B), ROSTER)
    room.act(B, "settled", room.doubts(B)[0].key, "yes")
    room.act(TYPO, "owner", typed=A)
    assert room.grade(files(TYPO, B))[B] == ("graded", "100")
    assert TYPO not in room.page(f"feedback/{A}.html")


def test_a_total_is_never_negative(room):
    room.grade({f"Lab10_{A}.ipynb": work(0.1)})
    assert room.act(A, "adjustment", "", "-20") == {A: ("graded", "0")}


def test_a_part_of_no_points_is_off(room):
    room.change("report = 20", "report = 0")
    assert room.grade({f"Lab10_{A}.ipynb": work(open_part="report")}) == {A: ("graded", "80")}
    assert "report" not in room.page(f"feedback/{A}.html")


def test_a_conflicted_copy_of_a_journal_counts_and_can_be_thrown_away(room):
    room.grade(files(A, B), ROSTER)
    bo = room.copy_for("Bo")
    room.act(A, "mark", "model", "1")
    bo.act(B, "mark", "model", "2")
    conflicted = room.out / "decisions (Bo's conflicted copy 2026-12-31).jsonl"
    conflicted.write_bytes(b"".join(path.read_bytes() for path in bo.out.glob("*.jsonl")))
    assert [room.refresh()[key][1] for key in (A, B)] == ["61", "62"]
    conflicted.unlink()
    (room.out / "gradebook.db").unlink()
    assert room.refresh()[B] == ("graded", "62")


@pytest.mark.parametrize("bring", ["merge", "sync"])
def test_a_resubmission_that_only_a_copy_has_goes_to_a_ta(room, bring):
    room.grade(files(A), ROSTER)
    bo = room.copy_for("Bo")
    bo.grade(again := files(A, text="again"))
    assert getattr(room, bring)(bo)[A][0] == "review"
    assert room.grade(again)[A] == ("graded", "100")


def test_a_merge_holds_back_only_what_would_move_a_final_mark(room):
    room.grade(files(A) | {f"Lab10_{B}.ipynb": work(open_part="report")}, ROSTER)
    bo = room.copy_for("Bo")
    for mark in ("10", "15"):
        for key in (A, B):
            bo.act(key, "mark", "report", mark)
        room.merge(bo)
    assert [room.rows[key] for key in (A, B)] == [("graded", "100"), ("graded", "90")]
    assert room.waiting.count("→ 95 of 100") == 2
    assert [room.merge(bo, accept=True)[key][1] for key in (A, B)] == ["95", "95"]


def test_changes_are_listed_against_what_was_sent(room):
    room.grade(files(A, C), ROSTER)
    room.act(C, "mark", "model", "30")
    room.sent()
    assert room.changes() == {}
    room.act(C, "mark", "model", "20")
    room.act(C, "mark", "model", "10")
    room.act(A, "owner", typed=B)
    assert room.changes() == {A: ("100", ""), B: ("", "100"), C: ("90", "70")}
    room.sent()
    assert room.changes() == {A: ("100", "")}
    assert "Marks to take back" in room.page()
    room.sent(taken_back=True)
    assert room.changes() == {}


def test_marks_that_changed_after_the_upload_are_not_recorded_as_sent(room):
    room.grade(files(A), ROSTER)
    button, bo = room.on_page("", "sent", typed="yes"), room.copy_for("Bo")
    bo.act(A, "mark", "model", "1")
    for path in bo.out.glob("*.jsonl"):
        shutil.copy(path, room.out)
    for record in (room.sent, lambda: room.save(button)):
        with pytest.raises(LabError, match="Marks have changed"):
            record()
    assert room.changes() == {A: ("", "61")}


FOREIGN = ["roster.csv", "uploads/notes.txt", "a.damaged-1", "feedback/copy.html", "notes.jsonl"]


def test_erasing_deletes_only_what_we_wrote_and_names_the_rest(room, capsys):
    room.grade(files(A, B), ROSTER)
    shutil.copy(room.out / f"feedback/{A}.html", room.out / "feedback/copy.html")
    for name in FOREIGN:
        (room.out / name).open("a").write("mine")
    room.act(A, "removed", typed="yes")
    room.act(A, "erased", typed="yes")
    room.grade(files(A, B), ROSTER)
    assert all(room.page(name).endswith("mine") for name in FOREIGN)
    assert "not ours to delete: feedback/copy.html" in capsys.readouterr().err
    assert not list(room.out.rglob(f"*{A}*"))


def test_a_table_that_a_ta_has_typed_into_is_kept(room):
    room.grade(files(A))
    (room.out / "grades.csv").open("a").write("my note")
    room.act(A, "mark", "model", "1")
    assert room.page("grades (edited).csv").endswith("my note")


@pytest.mark.parametrize("name", ["my%20marks", "marks?", "marks #1"])
def test_any_path_will_do(room, name):
    room.out = room.folder / "term" / name
    assert room.grade(files(A)) == {A: ("graded", "100")}
    assert [path.name for path in room.out.parent.iterdir()] == [name]


def test_a_first_run_that_was_killed_at_once_goes_on(room, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("os.fsync", lambda _: 1 / 0)
        patch.setattr("pathlib.Path.unlink", lambda *_, **__: None)
        room.grade(files(A))
    assert room.grade(files(A)) == {A: ("graded", "100")}


def test_the_demo_leaves_a_real_grading_folder_alone(room):
    room.out = room.folder / "grading"
    before = room.grade(files(A))
    with pytest.raises(LabError, match="grading/state.json"):
        run_demo(load_course(room.pack), room.folder)
    assert room.rows == before


def moodle(room, people=(ADA, BO), **cells):
    download = {LAYOUTS["moodle"](p, "Lab10.ipynb", 0): work(text=p.login) for p in people}
    return room.grade(download, lms.moodle_worksheet([ADA, BO], with_ids=True, **cells))


def test_a_worksheet_that_is_ahead_of_its_zip(room):
    assert moodle(room, [BO])[A] == ("review", "")
    assert "no download has its file" in room.table[A]["review"]
    assert moodle(room)[A] == ("graded", "100")
    assert moodle(room, cells={ADA: {TIME: "21 October 2026, 11:00 PM"}})[A] == ("review", "100")
    assert "a later hand-in" in room.table[A]["review"]


@pytest.mark.parametrize(
    "status",
    [
        "Submitted - مهلت تا شنبه، ۲ آبان ۱۴۰۵، ۱۱:۵۹ عصر تمدید شد",
        "Submitted - Extension granted until: 1405-08-02 23:59",
        "Reopened",
    ],
)
def test_a_status_that_we_cannot_read_goes_to_a_ta(room, status):
    assert moodle(room, cells={BO: {STATUS: status}}) == {
        A: ("graded", "100"),
        B: ("review", "100"),
    }


def test_groups_that_differ_only_in_punctuation_are_two(room):
    groups = {ADA: "Group 1-1", BO: "Group 11", CY: "Group 11"}
    cells = {person: {TIME: "-"} for person in (BO, CY)}
    roster = lms.moodle_worksheet([*groups], with_ids=True, more={"Group": groups}, cells=cells)
    rows = allow_pairs(room).grade(
        {"Group 1-1_7_assignsubmission_file/Lab10.ipynb": work()}, roster
    )
    assert [rows[key][0] for key in (A, B, C)] == ["graded", "missing", "missing"]


def test_canvas_gets_no_marks_for_a_group_whose_marks_differ(room):
    download = {f"team3_{BO.number}_990017_Lab10.ipynb": by(A, B)}
    allow_pairs(room).grade(download, lms.canvas_gradebook([ADA, BO]))
    room.act(A, "adjustment", "", "-5")
    assert not (room.out / "return/marks.csv").exists()
    assert "Assign grades to each student individually" in room.page()
