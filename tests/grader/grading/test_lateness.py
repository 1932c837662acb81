"""A penalty, or its absence, needs a time that we are sure of."""

import pytest
from classroom import work
from grader.export import lms_imports as imports
from grader.intake import lms_downloads as lms
from grader.intake.lms_downloads import ADA, BO, LAYOUTS, STATUS, TIME

A, B = ADA.student_id, BO.student_id
PLAIN = {f"Lab10_{key}.ipynb": work(text=key) for key in (A, B)}
LATE = "Friday, 23 October 2026, 9:40 PM"
UNTIL = "Submitted for grading - Extension granted until: Saturday, 24 October 2026, 11:59 PM"


def download(layout, people=(ADA, BO)):
    return {
        LAYOUTS[layout](p, f"Lab10_{p.student_id}.ipynb", 0): work(text=p.login) for p in people
    }


def worksheet(cells, **more):
    return lms.moodle_worksheet([ADA, BO], with_ids=True, cells={ADA: cells}, **more)


@pytest.mark.parametrize(
    "cell", ["2062-10-21 10:00", "2025-10-25 10:00", "soon", "", "10/11/2026 10:00"]
)
def test_an_unsure_time_costs_only_its_own_row_a_review(room, cell):
    rows = room.grade(PLAIN, f"student_id,submitted_at\n{A},{cell}\n{B},2026-10-22 10:00")
    assert rows[A][0] == "review"
    assert rows[B] == ("graded", "90")
    assert room.act(A, "handed_in", "", "2026-10-21 10:00")[A] == ("graded", "100")


def test_a_corrected_roster_mends_a_slip(room):
    roster = f"student_id,submitted_at\n{A},2025-10-21 10:00\n{B},2026-10-21 10:00"
    room.grade(PLAIN, roster)
    assert room.grade(PLAIN, roster.replace("2025", "2026"))[A] == ("graded", "100")


def test_a_late_time_in_the_future(room):
    room.change("2026-10-21 23:59:00", "2126-10-21 23:59:00")
    rows = room.grade(PLAIN, f"id,submitted_at\n{A},2126-10-22 10:00\n{B},2126-10-21 10:00")
    assert "in the future" in room.table[A]["review"]
    assert rows[B] == ("graded", "100")


@pytest.mark.parametrize("header", ["Submission date", "上傳時間", "繳交日期", "Abgabe am"])
@pytest.mark.parametrize("clock", ["", " 10:00"])
def test_a_column_of_hand_in_times_is_used(room, header, clock):
    rows = room.grade(PLAIN, f"id,{header}\n{A},2026/10/23{clock}\n{B},2026/10/21{clock}")
    assert rows == {A: ("graded", "80"), B: ("graded", "100")}


def test_a_day_alone_is_not_enough_for_a_deadline_at_noon(room):
    room.change("23:59:00", "12:00:00")
    rows = room.grade(PLAIN, f"id,submitted\n{A},2026-10-21\n{B},2026-10-20")
    assert rows[A][0] == "review"
    assert rows[B] == ("graded", "100")


@pytest.mark.parametrize(("choice", "total"), [("When", "80"), ("none", "100")])
def test_another_column_of_times_is_named_until_a_ta_says_once(room, choice, total):
    roster = f"id,When\n{A},2026-10-23 10:00\n{B},2026-10-21 10:00"
    rows = room.grade(PLAIN, roster)
    assert rows[A][0] == "review"
    assert rows[B] == ("graded", "100")
    assert "--column" in room.page()
    assert room.grade(PLAIN, columns=[f"time={choice}"])[A] == ("graded", total)
    assert room.grade(PLAIN, roster)[A] == ("graded", total)
    assert "--column" not in room.page()


def test_late_work_with_the_remembered_worksheet(room):
    room.grade(download("moodle", [BO]), worksheet({STATUS: "No submission", TIME: "-"}))
    assert room.grade(download("moodle", [ADA])) == {A: ("review", "100"), B: ("graded", "100")}


@pytest.mark.parametrize(
    "status",
    [
        UNTIL,
        "Zur Bewertung abgegeben - Erweiterung der Abgabe möglich bis: Samstag, 24. Oktober 2026, 23:59",
        "已繳交 - 寬延繳交日期到：2026年 10月 24日(六) 23:59 - 遲交 1 日",
    ],
)
def test_moodles_extension_counts_and_is_kept(room, status):
    files = download("moodle")
    assert room.grade(files, worksheet({STATUS: status, TIME: LATE}))[A] == ("graded", "100")
    assert room.grade(files, worksheet({TIME: LATE}))[A] == ("graded", "100")


@pytest.mark.parametrize(
    ("own", "usual", "outcome"),
    [
        ("24", "21", ("graded", "100")),
        ("21", "21", ("graded", "80")),
        ("24", "24", ("review", "80")),
    ],
)
def test_moodles_overrides_and_its_own_deadline(room, own, usual, outcome):
    due = {ADA: f"{own} October 2026, 11:59 PM", BO: f"{usual} October 2026, 11:59 PM"}
    rows = room.grade(download("moodle"), worksheet({TIME: LATE}, more={"Due date": due}))
    assert rows == {A: outcome, B: ("graded", "100")}


def test_two_extensions_that_differ_are_a_tas_to_settle(room):
    room.change("[extensions]", f'[extensions]\n"{A}" = 2026-10-22 23:59:00\n#')
    room.grade(download("moodle"), worksheet({STATUS: UNTIL, TIME: LATE}))
    assert "2026-10-24 23:59, and that in course.toml is 2026-10-22" in room.table[A]["review"]


@pytest.mark.parametrize("status", ["Draft (not submitted)", "草稿（尚未繳交）"])
def test_a_draft(room, status):
    assert room.grade(download("moodle"), worksheet({STATUS: status}))[B][0] == "graded"
    assert "draft" in room.table[A]["review"]


def test_iliass_spreadsheet_dates_the_work_and_a_students_own_does_not(room):
    header = ["Nachname", "Vorname", "Benutzername", "Letzte Abgabe"]
    rows = [
        ["x", "y", ADA.login, "2026-10-23 10:00:00"],
        ["x", "y", BO.login, "2026-10-21 10:00:00"],
    ]
    forged = lms.workbook([header, ["x", "y", ADA.login, "2026-10-20 10:00:00"]])
    files = download("ilias") | {"Lab10/Lab10.xlsx": lms.workbook([header, *rows])}
    files[LAYOUTS["ilias"](ADA, "z.xlsx", 0)] = forged
    assert room.grade(files) == {A: ("graded", "80"), B: ("graded", "100")}


@pytest.mark.parametrize(
    ("label", "status"), [("En retard", "review"), ("_", "review"), ("Ada", "graded")]
)
def test_iliass_late_label_in_any_language(room, label, status):
    files = download("ilias", [BO]) | {
        LAYOUTS["ilias"](ADA, f"{label} - Lab10_{A}.ipynb", 0): work()
    }
    assert room.grade(files)[A][0] == status


def test_one_bad_id_stops_nobody(room):
    files = PLAIN | {"Lab10_bo.other.ipynb": work()}
    rows = room.grade(files, f"student_id,name\n{A},a\n{B},b\nbo.other,c\n../x,d\n{B},e")
    assert rows == {
        A: ("graded", "100"),
        B: ("review", "100"),
        "bo.other": ("graded", "100"),
        "line-5": ("review", ""),
    }
    assert (
        room.act("line-5", "settled", room.doubts("line-5")[0].key, "yes")["line-5"][0] == "missing"
    )


def test_the_ta_names_the_column_of_marks_once(room):
    roster = (
        lms.canvas_gradebook([ADA, BO])
        .replace(b"Lab1 (", b"Pre-Lab 10 Quiz (")
        .replace(b"Lab10 (", b"Word2Vec (")
    )
    room.grade(download("canvas"), roster)
    assert not (room.out / "return/marks.csv").exists()
    assert "--column mark=" in room.page()
    room.grade(download("canvas"), columns=["mark=word2vec"])
    room.grade(download("canvas"), roster)
    assert room.page("return/marks.csv").splitlines()[0].endswith("Section,Word2Vec (5310)")


def test_a_worksheet_that_is_downloaded_again_keeps_the_teachers_words(room):
    def sent():
        return imports.moodle_marks((room.out / "return/marks.csv").read_bytes(), [ADA, BO])[ADA]

    room.grade(download("moodle"), worksheet({}))
    room.act(A, "comment", "model", "Use <unk>.")
    room.grade(
        download("moodle"), worksheet({lms.GRADE: "100.00", 9: f"Hello. {sent()[1]} See me."})
    )
    room.act(A, "comment", "model", "Better.")
    room.act(A, "mark", "model", "30")
    parts = "model 30/40, curve 20/20, neighbors 20/20, report 20/20"
    assert sent() == (90, f"Hello. Lab10: 90 of 100 ({parts}). Better. See me.")
