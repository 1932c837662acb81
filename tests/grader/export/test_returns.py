from dataclasses import replace
from types import SimpleNamespace

import pytest
from grader.export import lms_imports as imports
from grader.intake import lms_downloads as downloads
from grader.intake.lms_downloads import ADA, BO, CALENDAR, CY, EXPORTS, LAYOUTS, roster_of, take_in
from support import from_format_1, zip_of

from autograder.core.rows import Entry, Row
from autograder.core.rules import Rules
from autograder.core.submission import Submission
from autograder.export.returns import Returns

PEOPLE = [ADA, BO, CY]
SHEET = Rules("Lab10", {"model": 80, "report": 20}, {}, CALENDAR)


def row_of(submission, status="graded", total=87.5, late_penalty=0, comments=()):
    entry = Entry({"model": total - 20, "report": 20}, comments=list(comments))
    return Row(submission, status, entry, total, late_penalty)


def handed_in(folder, layout, roster, people=(ADA, BO)):
    files = [LAYOUTS[layout](one, f"Lab10_{one.student_id}.ipynb", 0) for one in people]
    return sorted(take_in(folder, files, roster).submissions.values(), key=lambda s: s.student_id)


def send(folder, rows, roster):
    """As after the formgrader: from the stored submissions and the kept roster alone."""
    by_id = {row.student_id: row for row in rows}
    ledger = SimpleNamespace(
        rows=by_id, cases=by_id, roster=roster_of(folder, roster), rules=SHEET, history=lambda _: []
    )
    returns = Returns(ledger)
    pages = {
        path: row.student_id + returns.lms.feedback_ending for path, row in returns.feedback.items()
    }
    return returns, returns.file.content or None, zip_of(pages) if pages else None


def attachments(submissions):
    return {
        tuple(s.file.split("_Lab10")[0].split("_")[-2:]): p
        for s, p in zip(submissions, PEOPLE, strict=False)
    }


@pytest.mark.parametrize("format_1", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_final_rows_go_back_each_to_its_own_student(tmp_path, layout, format_1):
    system = layout.split()[0]
    roster = EXPORTS[system](PEOPLE)
    ada, bo = handed_in(tmp_path, layout, roster)
    if format_1:
        ada, bo = from_format_1([ada, bo])
    rows = [row_of(ada), row_of(bo, "review"), row_of(Submission(CY.student_id), "missing")]
    returned, marks, feedback = send(tmp_path, rows, roster)
    read_marks = getattr(imports, f"{system}_marks", imports.plain_marks)
    read_feedback = getattr(imports, f"{system}_feedback", imports.plain_feedback)
    assert {person: mark for person, (mark, _) in read_marks(marks, PEOPLE).items()} == {ADA: 87.5}
    known, ending = (
        (attachments([ada, bo]), b".ipynb") if system == "canvas" else (PEOPLE, b".html")
    )
    assert read_feedback(feedback, known) == {ADA: b"900000001" + ending}
    assert [student_id for student_id, _ in returned.left_out] == ["900000002", "900000003"]
    assert returned.lms.system == system
    assert not returned.warnings


@pytest.mark.parametrize("system", ["moodle", "canvas", "blackboard", "brightspace"])
def test_without_the_lmss_export_the_ta_is_told_which_to_download(tmp_path, system):
    roster = downloads.plain_list(PEOPLE)
    rows = [row_of(one) for one in handed_in(tmp_path, system, roster)]
    assert send(tmp_path, rows, EXPORTS[system](PEOPLE))[1]
    returned, marks, feedback = send(tmp_path, rows, roster)
    assert marks is None
    assert feedback
    assert "Download" in returned.warnings[0]
    with pytest.raises(imports.Rejected):
        getattr(imports, f"{system}_marks")(b"student_id,total\n900000001,87.5", PEOPLE)


def test_the_imports_ignore_feedback_that_is_named_by_id_alone():
    pages = zip_of({"feedback/900000001.html": "x", "Ada_Example_70412/feedback.html": "x"})
    assert not imports.moodle_feedback(pages, PEOPLE)
    assert not imports.ilias_feedback(pages, PEOPLE)
    assert not imports.canvas_feedback(pages, {("70412", "1"): ADA})


@pytest.mark.parametrize("language", downloads.MOODLE_WORDS)
def test_moodles_worksheet_keeps_its_language_and_the_comment_typed_there(tmp_path, language):
    roster = downloads.moodle_worksheet(PEOPLE, language, comment="Seen. Lab10: 1 of 100 (old).")
    ada, bo = handed_in(tmp_path, "moodle", roster)
    rows = [row_of(ada, comments=["<b>x</b> &\nmore"]), row_of(bo, total=103)]
    returned, marks, _ = send(tmp_path, rows, roster)
    found = imports.moodle_marks(marks, PEOPLE, language)
    comment = (
        "Seen. Lab10: 87.5 of 100 (model 67.5/80, report 20/20). &lt;b&gt;x&lt;/b&gt; &amp;<br>more"
    )
    assert found[ADA] == (87.5, comment)
    assert found[BO][0] == 100
    assert CY not in found
    assert marks.splitlines()[0] == roster.splitlines()[0]
    assert "maximum" in returned.warnings[0]


def test_canvas_is_scaled_in_its_own_dialect_and_warns_of_a_second_penalty(tmp_path):
    roster = downloads.canvas_gradebook(PEOPLE, with_ids=False, maximum="10,00", delimiter=";")
    ada, _ = handed_in(tmp_path, "canvas", roster)
    returned, marks, _ = send(tmp_path, [row_of(ada, late_penalty=5)], roster)
    assert imports.canvas_marks(marks, PEOPLE) == {ADA: (8.75, None)}
    assert b";8,75" in marks
    assert "scaled to 10" in returned.warnings[0]
    assert "twice" in returned.warnings[-1]


def test_an_excused_student_stays_excused(tmp_path):
    roster = downloads.canvas_gradebook(PEOPLE, mark="EX")
    returned, marks, _ = send(tmp_path, [row_of(handed_in(tmp_path, "canvas", roster)[0])], roster)
    assert marks is None
    assert "EX" in returned.left_out[0][1]


@pytest.mark.parametrize("prefix", ["900000001_", "anon_", "team_a3_LATE_", "範例生_"])
def test_no_canvas_name_is_taken_for_a_number(tmp_path, prefix):
    files = [
        f"{prefix}704120_990017_Lab10_900000001.ipynb",
        "LATE_anon_k7Qx2_990018_Lab10_900000002.ipynb",
    ]
    rows = [row_of(one) for one in take_in(tmp_path, files).submissions.values()]
    known = {("704120", "990017"): ADA, ("k7Qx2", "990018"): BO}
    assert imports.canvas_feedback(send(tmp_path, rows, b"")[2], known) == {
        ADA: b"900000001.ipynb",
        BO: b"900000002.ipynb",
    }


@pytest.mark.parametrize(
    ("titles", "chosen"),
    [
        (["Lab 10: Word2Vec", "Lab 100", "Lab 1"], "Lab 10: Word2Vec"),
        (["Lab10 quiz", "Lab10"], "Lab10"),
        (["Word2Vec"], None),
        (["Pre-Lab 10 Quiz", "Word2Vec"], None),
        (["Lab 10 Quiz"], None),
        (["Lab 10: quiz"], None),
        (["Lab10 quiz", "Lab10 report"], None),
        (["Lab 9"], None),
        (["Word2Vec", "Essay"], None),
    ],
)
def test_the_labs_column_is_never_guessed(tmp_path, titles, chosen):
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    header += [f"{title} ({number})" for number, title in enumerate(titles)]
    points = ["    Points Possible", "", "", "", "", *[100] * len(titles)]
    roster = downloads.table([header, points, ["Example, Ada", 70412, ADA.student_id, "", "A"]])
    returned, marks, _ = send(tmp_path, [row_of(handed_in(tmp_path, "canvas", roster)[0])], roster)
    assert f",Section,{chosen} (" in marks.decode() if chosen else not marks and returned.warnings


def test_blackboards_tabs_and_utf_16_are_kept(tmp_path):
    roster = downloads.blackboard_column(PEOPLE, "utf-16", delimiter="\t")
    rows = [row_of(handed_in(tmp_path, "blackboard", roster)[0], comments=["範例"])]
    marks = send(tmp_path, rows, roster)[1]
    assert imports.blackboard_marks(marks, PEOPLE)[ADA][1].endswith("範例")
    assert marks.decode("utf-16").splitlines()[0] == roster.decode("utf-16").splitlines()[0]


@pytest.mark.parametrize("system", ["moodle", "canvas"])
def test_nobody_receives_what_is_filed_under_another(tmp_path, system):
    roster = EXPORTS[system](PEOPLE)
    ada, bo = handed_in(tmp_path, system, roster)
    for rows, kept in (
        ([row_of(replace(ada, lms=bo.lms))], roster),
        ([row_of(replace(ada, lms=bo.lms)), row_of(bo)], b""),
    ):
        returned, marks, feedback = send(tmp_path, rows, kept)
        assert (marks, feedback, len(returned.left_out)) == (None, None, len(rows))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_excused_student_never_gets_a_number(tmp_path, layout):
    system = layout.split()[0]
    roster = EXPORTS[system](PEOPLE)
    ada, bo = handed_in(tmp_path, layout, roster)
    excused = row_of(bo, "excused")
    excused.total = None
    returned, marks, _ = send(tmp_path, [row_of(ada), excused], roster)
    if system in ("canvas", "ilias", "eeclass"):
        assert marks.split()[-1].endswith(b",EX" if system == "canvas" else b",excused")
    else:
        assert "cannot import" in dict(returned.left_out)[BO.student_id]


def sent_mark(folder, system, roster, **row):
    ada = handed_in(folder, system, roster)[0]
    returned, marks, _ = send(folder, [row_of(ada, **row)], roster)
    return getattr(imports, f"{system}_marks")(marks, PEOPLE)[ADA] if marks else returned


@pytest.mark.parametrize("maximum", ["100", "100.0", "100.000", "100.00000"])
def test_moodles_decimals_are_never_thousands(tmp_path, maximum):
    cells = {person: {downloads.MAXIMUM: maximum} for person in PEOPLE}
    assert sent_mark(tmp_path, "moodle", downloads.moodle_worksheet(PEOPLE, cells=cells))[0] == 87.5


@pytest.mark.parametrize(
    ("kind", "mark"), [("20 Percentage", 87.5), ("20 Score", 17.5), ("20 Letter", None)]
)
def test_blackboards_display_type(tmp_path, kind, mark):
    roster = downloads.blackboard_column(PEOPLE).replace(b"100 Score", kind.encode())
    sent = sent_mark(tmp_path, "blackboard", roster)
    assert sent[0] == mark if mark else "shown as Letter" in sent.warnings[0]


@pytest.mark.parametrize(
    "typed", ["55", "N/A", "B+", "Exempt", "Incomplete", "Absent", "Plagiarism", "none", "未繳交"]
)
def test_what_a_person_or_canvas_put_into_the_cell_stays(tmp_path, typed):
    returned = sent_mark(tmp_path, "canvas", downloads.canvas_gradebook(PEOPLE, mark=typed))
    assert f"Canvas has {typed}" in returned.left_out[0][1]


def test_canvas_would_skip_a_column_that_is_named_like_its_totals(tmp_path):
    roster = downloads.canvas_gradebook(PEOPLE).replace(b"Lab10 (", b"Lab10: Final Grade (")
    assert "Rename the assignment" in sent_mark(tmp_path, "canvas", roster).warnings[0]


def test_a_name_is_no_formula(tmp_path):
    roster = downloads.canvas_gradebook([replace(ADA, last="=1+1"), BO])
    assert b'"\'=1+1, Ada",70412' in send(tmp_path, [row_of(Submission(ADA.student_id))], roster)[1]


@pytest.mark.parametrize("name", ["ตัวอย่างน้อง", "i̇smail"])
def test_canvas_names_with_combining_marks(tmp_path, name):
    (one,) = take_in(
        tmp_path, [f"{name}_LATE_4821_990017_Lab10_900000001.ipynb"]
    ).submissions.values()
    assert one.marked_late
    assert send(tmp_path, [row_of(one)], b"")[2]
