"""A group's work is marked once, and every member gets the mark."""

import tempfile
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from classroom import Classroom, work
from fixed_term import copy_of_term
from grader.export import lms_imports as imports
from grader.intake import lms_downloads as lms
from grader.intake.lms_downloads import ADA, BO, CY, EXPORTS, LAYOUTS, STATUS, TIME, Person
from hypothesis import given, settings
from hypothesis import strategies as st

PEOPLE = [ADA, BO, CY]
A, B, C = (person.student_id for person in PEOPLE)
ROSTER = lms.plain_list(PEOPLE)
BOTH = {A: ("graded", "100"), B: ("graded", "100"), C: ("missing", "")}


def by(*ids, credit=1, text=""):
    return work(
        credit, text, cells=[{"cell_type": "code", "source": f'student_id = "{", ".join(ids)}"'}]
    )


def allow_pairs(room):
    room.change("[lab]", "[lab]\ngroup_size = 2")
    return room


@pytest.fixture
def pairs(room):
    return allow_pairs(room)


@pytest.mark.parametrize(
    "files",
    [
        {f"Lab10_{A}_{B}.ipynb": by(A, B)},
        {f"Lab10_{B}.ipynb": by(B, A)},
        {f"{B}/Lab10_{A}_{B}.ipynb": work()},
        {f"{key}/Lab10_{A}_{B}.ipynb": by(A, B) for key in (A, B)},
    ],
)
def test_a_pair_is_marked_once_and_one_member_can_be_adjusted(pairs, files):
    assert pairs.grade(files, ROSTER) == BOTH
    assert len(set(pairs.marked)) == 1
    pairs.act(B, "mark", "model", "30")
    rows = pairs.act(A, "adjustment", "", "−5")
    assert (rows[A], rows[B]) == (("graded", "85"), ("graded", "90"))
    assert "adjusted" in pairs.page(f"feedback/{A}.html")
    assert "adjusted" not in pairs.page(f"feedback/{B}.html")


def test_a_pair_needs_no_roster(pairs):
    assert pairs.grade({f"Lab10_{A}_{B}.ipynb": by(A, B)}) == {A: BOTH[A], B: BOTH[B]}


def test_a_pair_in_a_lab_for_one_is_asked_about_once(room):
    rows = room.grade({f"Lab10_{A}_{B}.ipynb": work()}, ROSTER)
    assert rows[A] == rows[B] == ("review", "100")
    assert room.act(B, "settled", room.doubts(B)[0].key, "yes") == BOTH


@pytest.mark.parametrize(
    ("files", "asked"),
    [
        ({f"Lab10_{A}_{B}.ipynb": by(A, C)}, {A, C}),
        ({f"Lab10_{A}.ipynb": by(A, B, C)}, {A, B, C}),
        ({f"Lab10_{A}.ipynb": by(A, B), f"Lab10_{C}.ipynb": by(C, B)}, {A, B, C}),
        ({f"Lab10_{A}.ipynb": by(A, B), f"Lab10_{B}.ipynb": by(B)}, {A, B}),
        ({f"Lab10_{A}.ipynb": by(A, B), f"Lab10_{B}.ipynb": by(A, B, text="later")}, {A, B}),
        ({f"Lab10_{A}.ipynb": by(A, "900000099")}, {A}),
    ],
)
def test_an_unclear_group_goes_to_review(pairs, files, asked):
    assert {
        key for key, (status, _) in pairs.grade(files, ROSTER).items() if status == "review"
    } == asked


def test_a_ta_says_who_is_in_the_group(pairs):
    pairs.grade({f"Lab10_{A}_{B}.ipynb": by(A, C)}, ROSTER)
    assert pairs.act(A, "members", "", f"{A}, {B}") == BOTH


def test_erasing_one_member_leaves_the_others_mark(pairs):
    pairs.grade({f"Lab10_{A}.ipynb": by(A, B)}, ROSTER)
    pairs.act(A, "removed", "", "yes")
    assert pairs.act(A, "erased", "", "yes")[B] == BOTH[B]


@pytest.mark.parametrize("with_ids", [True, False])
def test_moodles_group_gets_one_file_with_nothing_private(pairs, with_ids):
    groups = {ADA: "Team_1", BO: "Team_1", CY: "Team 2"}
    roster = lms.moodle_worksheet(PEOPLE, with_ids=with_ids, more={"Group": groups})
    pairs.grade({f"Team 1_{CY.number}_assignsubmission_file/Lab10_{A}_{B}.ipynb": by(A, B)}, roster)
    pairs.act(A if with_ids else ADA.login, "adjustment", "", "-7")
    marks = imports.moodle_marks((pairs.out / "return/marks.csv").read_bytes(), PEOPLE)
    assert {person: mark for person, (mark, _) in marks.items()} == {ADA: 93, BO: 100}
    team = Person("", "Team", "1", "", CY.number)
    feedback = imports.moodle_feedback(
        (pairs.out / "return/feedback.zip").read_bytes(), [team, ADA, BO]
    )
    assert list(feedback) == [team]
    assert b"Total: 100" in feedback[team]


def test_canvass_group_upload(pairs):
    path, roster = f"team3_{BO.number}_990017_Lab10.ipynb", lms.canvas_gradebook(PEOPLE)
    pairs.grade({path: by(B)}, roster)
    assert "names no partner" in pairs.table[B]["review"]
    assert pairs.grade({path: by(A, B)}) == BOTH
    assert imports.canvas_marks((pairs.out / "return/marks.csv").read_bytes(), PEOPLE).keys() == {
        ADA,
        BO,
    }


CLASS = [
    Person(f"90000000{n}", "Ada", f"Sample{'abcde'[n]}", f"login{n}", 70412 + n) for n in range(5)
]


@settings(max_examples=25)
@given(
    system=st.sampled_from(["moodle", "canvas", "blackboard", "brightspace", "eeclass"]),
    language=st.sampled_from(list(lms.MOODLE_WORDS)),
    teams=st.sampled_from([[[0], [1], [2], [3]], [[0, 1], [3, 2]], [[4, 0], [1], [2]]]),
    days=st.lists(st.integers(0, 2), min_size=4, max_size=4),
    zone=st.integers(-9, 9),
    extended=st.booleans(),
)
def test_each_person_ends_with_their_own_mark_in_the_lms(
    system, language, teams, days, zone, extended
):
    files, cells, times, right = {}, {}, {}, {}
    for place, (team, late) in enumerate(zip(teams, days, strict=False)):
        members, credit = [CLASS[number] for number in team], 1 - place / 10
        late = 0 if system == "canvas" else late
        ids = [person.student_id for person in members]
        path = LAYOUTS[system](members[0], f"Lab10_{'_'.join(ids)}.ipynb", late)
        files[path] = by(*ids, credit=credit)
        moment = datetime.fromisoformat(f"2026-10-2{late + 1} 21:40+08:00")
        times[members[0]] = (
            f"{moment.astimezone(timezone(timedelta(hours=zone))):%Y/%m/%d %I:%M:%S %p} GMT{zone:+}"
        )
        is_extended = extended and system == "moodle" and place == 0
        for person in members:
            cells[person] = {TIME: lms.MOODLE_WORDS[language][3].replace("21", f"2{late + 1}", 1)}
            if is_extended:
                cells[person][STATUS] = (
                    "Remis - Prolongation jusqu'au : samedi 24 octobre 2026, 23:59"
                )
            right[person] = round(100 * credit * (1 if is_extended else 1 - late / 10), 2)
    roster = {
        "moodle": lms.moodle_worksheet(CLASS, language, True, cells=cells),
        "eeclass": lms.table(
            [["學號", "Last login", "上傳時間"]]
            + [[p.student_id, "2026-10-30 10:00", times.get(p, "")] for p in CLASS]
        ),
    }.get(system) or EXPORTS[system](CLASS)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        room = allow_pairs(Classroom(Path(folder), copy_of_term(Path(folder, "pack")), patch))
        room.grade(files, roster)
        content = (room.out / "return/marks.csv").read_bytes()
    read = getattr(imports, f"{system}_marks", imports.plain_marks)
    marks = read(content, CLASS, *[language] * (system == "moodle"))
    assert {person: mark for person, (mark, _) in marks.items()} == right
