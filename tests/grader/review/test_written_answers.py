"""The TA sees the whole answer, wherever and however it was written."""

import json
import re

import nbformat
import pytest
from support import replace_in
from written import COLUMN, photo, text

from autograder.authoring.summary import graded_changes
from autograder.core.marks import Mark, Result
from autograder.course.loading import load_course
from autograder.course.sources import handout_of
from autograder.export.answers import pieces_of, typeset
from autograder.marking.marker import Marker
from autograder.notebook.handout import Handout
from autograder.notebook.parts import handed_out
from autograder.notebook.released import released_path, with_todays
from autograder.review import views
from labcheck.cells import Cell, read_cells

WORDS, PICTURE = "my own derivation", "data:image/"
REAL_MARK = Marker.mark


def answer_page(room, student_id):
    with room.opened() as folder:
        key = folder.ledger.rows[student_id].work_key
        return views.answer_view(folder, views.Visit("", "", "Ann"), COLUMN, key)


def into_the_question(cells, place):
    cells[place - 1]["source"].append(f"\n\n{WORDS}")


def stub_replaced(cells, place):
    cells[place] = text(WORDS)


def without_metadata(cells, place):
    cells[place]["source"] = WORDS
    for cell in cells:
        cell["metadata"] = {}


def test_every_way_to_answer_reaches_the_ta_and_the_feedback(lab):
    pasted = {"page 1.png": {"image/png": photo()}}
    shown = {"output_type": "display_data", "data": {"image/jpeg": photo("JPEG")}}
    ways = [
        (lab.notebook(below=[text(WORDS)]), WORDS),
        (lab.notebook("The start", [text("More"), text(WORDS, "raw")]), WORDS),
        (lab.notebook(below=[text(f"# {WORDS}", "code")]), WORDS),
        (lab.notebook(f"YOUR ANSWER HERE\n{WORDS}"), WORDS),
        (lab.notebook(f"YOUR ANSWER HERE: {WORDS}"), WORDS),
        (lab.notebook(f"<!-- {WORDS} -->"), WORDS),
        (lab.notebook(change=lambda cells, place: cells.insert(place, text(WORDS))), WORDS),
        (lab.notebook(change=lambda cells, _: cells.append(text(WORDS))), WORDS),
        (lab.notebook(change=lambda cells, _: cells.append(text(f"x = '{WORDS}'", "code"))), WORDS),
        (lab.notebook(change=lambda cells, _: cells.insert(1, text(f"# {WORDS}", "code"))), WORDS),
        (lab.notebook(change=into_the_question), WORDS),
        (lab.notebook("A start", change=lambda cells, _: cells.append(text(WORDS))), WORDS),
        (lab.notebook(change=lambda cells, at: cells.insert(at - 1, text(WORDS, "code"))), WORDS),
        (lab.notebook(change=stub_replaced), WORDS),
        (lab.notebook(change=without_metadata), WORDS),
        (lab.notebook("![page 1.png](attachment:page%201.png)", attachments=pasted), PICTURE),
        (lab.notebook('<img src="attachment:page 1.png" width=9>', attachments=pasted), PICTURE),
        (lab.notebook(attachments=pasted), PICTURE),
        (lab.notebook(f"![image.png](data:image/png;base64,{photo()})"), PICTURE),
        (lab.notebook(below=[text("Image('a.jpg')", "code", outputs=[shown])]), PICTURE),
        (lab.notebook("![a](IMG_1.jpg)"), "IMG_1.jpg is not inside the notebook"),
        (lab.notebook("", attachments={"a.heic": {"image/heic": "AAAA"}}), "a.heic is not PNG"),
        (lab.notebook("word " * 20_000), "too long to show"),
    ]
    rows = lab.grade({str(number): way for number, (way, _) in enumerate(ways, 100)})
    for number, (_, expected) in enumerate(ways, 100):
        assert rows[str(number)][0] == "review", number
        for page in (answer_page(lab.room, str(number)), lab.room.page(f"feedback/{number}.html")):
            assert expected in page, number
            assert "not as the guide has it" not in page, number


def test_only_what_is_plainly_blank_earns_0_unseen(lab):
    def other_work(cells, place):
        cells.insert(place - 3, text("print(model)", "code"))
        cells[place - 2]["source"] = "w2vlab.show_neighbors(learned, 'king')  # my word"

    a_line_of_the_question = lab.marker.handout.parts[COLUMN].question.splitlines()[-1]
    answers = {
        "1": lab.notebook(change=other_work),
        "2": lab.notebook(" \n", [text(""), text("", "code")]),
        "3": a_line_of_the_question,
        "900000004": lab.notebook(),
    }
    rows = lab.grade(answers, beside={"Lab10_900000004.pdf": b"%PDF"})
    assert [rows[key] for key in "12"] == [("graded", "100")] * 2
    assert [rows[key][0] for key in ("3", "900000004")] == ["review"] * 2
    assert "not answered" in lab.room.page("feedback/1.html")
    assert "not answered" not in lab.room.page()


@pytest.mark.parametrize(
    "typed",
    [
        "k*0.0005 >= 9*0.02\nk*0.0005 >= 0.18\n>= 360",
        "x**2 + y**2, a_1 + b_1 <unk> &amp; \\* [a](b)\n    1. indented\n# no heading\n===",
    ],
)
def test_plain_maths_stays_as_it_was_typed(typed):
    assert typeset(typed).unescape() == typed


def test_latex_is_set_and_nothing_runs():
    page = typeset(r"**(a)** $a*b$ \(c\) $$\frac{a}{b}$$ \[x\] $\text{<script>}$ <img src=x>")
    assert page.count("<math") == 5
    assert "<strong>(a)</strong>" in page
    assert not re.search("<(script|img)", page)
    assert typeset(r"$50% of k=9$ $\text{a<b} + 7$").striptags() == "50%ofk=9 a<b+7"
    (piece,) = pieces_of([Cell("markdown", "![a](data:image/svg+xml;base64,PHN2Zz4=)")])
    assert piece.kind == "notice"


def solved_cell(name, source="", kind="markdown", **flags):
    flags = {"grade_id": name, "solution": True, "grade": True} | flags
    return text(
        source or "BEGIN SOLUTION\nSecret\nEND SOLUTION", kind, metadata={"nbgrader": flags}
    )


def handout_and_copy(*cells):
    solved = nbformat.from_dict({"cells": cells, "metadata": {}})
    copy = [
        cell | {"source": handed_out(one)} for cell, one in zip(cells, solved.cells, strict=True)
    ]
    return Handout(solved, {}), read_cells(json.dumps({"cells": copy}).encode())


def test_questions_as_instructors_lay_them_out():
    pasted = {"p.png": {"image/png": photo()}}
    handout, cells = handout_and_copy(
        text("## Task 7 (5 points)\nA curve has 20 points."),
        text("Write below. ![p](attachment:p.png)", attachments=pasted),
        solved_cell("a"),
        text("## Task 8 (5 points)\nPlot it."),
        solved_cell("plot", kind="code", grade=False),
        text("Write below. ![p](attachment:p.png)", attachments=pasted),
        solved_cell("b"),
        solved_cell("task", "Tidy your code.", solution=False, task=True),
    )

    def blank():
        return [column for column in handout.parts if handout.is_blank(column, cells)]

    first = handout.parts["a"]
    assert "20 points" in first.question
    assert first.pictures
    assert blank() == ["a", "b", "task"]
    assert handout.parts["task"].question == "Tidy your code."
    cells[2].source = "Both answers"
    assert blank() == []
    assert handout.answer(handout.parts["b"], cells).under_others[0].source == "Both answers"
    cells[2].source, cells[4].source = "", "plt.plot(x)"
    assert blank() == []
    cells[4].source = ""
    cells.insert(7, Cell("markdown", "Here are both answers"))
    assert blank() == []
    assert not handout.answer(first, cells).other_question
    versions = [
        handout_and_copy(text(f"## Task {n} ({n} points)\n{said} points"), solved_cell("a"))[
            0
        ].versions
        for n, said in [(1, 20), (2, 20), (1, 50)]
    ]
    assert versions[0] == versions[1] != versions[2]


def test_an_old_handout_is_marked_by_its_own_question_and_guide(lab, tmp_path):
    pack = lab.room.pack
    source = pack / "solutions/Lab10.ipynb"
    notebook, course = nbformat.read(source, 4), load_course(pack)
    notebook.cells[-3:-3] = [cell for task in course.tasks for cell in task.cells(course)]
    for cell in notebook.cells:
        cell.source = cell.source.replace("{{task}}", "5")
    nbformat.write(notebook, source)
    lab.release()
    released_path(course).write_bytes(with_todays(handout_of(load_course(pack))))
    first, old = json.dumps(lab.handout).encode(), lab.notebook("An old copy")
    unstamped = json.dumps(json.loads(old) | {"metadata": {}}).encode()

    replace_in(source, "For each real target we draw $k$", "For each real target we draw $2k$")
    replace_in(source, "You derive the posterior.", "You derive it for $2k$.")
    (note,) = graded_changes(handout_of(load_course(pack)), first)
    assert "changes the graded part posterior" in note
    lab.release()
    lab.grade({"1": old, "2": unstamped, "3": "A new copy"})
    for key in "12":
        page = answer_page(lab.room, key)
        assert "had an earlier handout" in page
        assert "You derive the posterior" in page
    assert "earlier handout" not in answer_page(lab.room, "3")
    assert "for $2k$" in lab.items("3")[1].text

    released_path(course).unlink()
    lab.release()
    lab.grade({"2": unstamped})
    assert "not as the guide has it" in answer_page(lab.room, "2")


@pytest.mark.parametrize(("credit", "is_open"), [(0.5, True), (1, False)])
def test_marks_lost_on_another_version_of_a_task_go_to_a_ta(lab, credit, is_open):
    class Task:
        def mark(self, *_):
            return Result({"model": Mark(credit)})

    lab.marker.tasks = [Task()]
    assert not REAL_MARK(lab.marker, lab.notebook()).marks["model"].review
    lab.handout["metadata"]["handout"]["model"] = "0123abcd"
    assert bool(REAL_MARK(lab.marker, lab.notebook()).marks["model"].review) == is_open


def test_a_damaged_upload_is_not_shown_to_the_student_as_their_answer(lab):
    lab.grade({"1": WORDS})
    (stored,) = lab.room.out.glob("uploads/*.ipynb")
    stored.write_bytes(b"damaged")
    assert lab.tick("1", [1])["1"][0] == "review"
    assert not (lab.room.out / "feedback/1.html").exists()
    assert "cannot be shown" in answer_page(lab.room, "1")
