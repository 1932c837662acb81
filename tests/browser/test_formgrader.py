"""The TA's pages and the student's feedback, at desktop and phone widths."""

import json
import shutil
from contextlib import suppress

import psutil
import pytest
from browser.driver import expect, serving
from support import add_written_question, notebook_of, read_grades, zip_of

from autograder.cli import main
from autograder.core.decisions import Decision, Kind
from autograder.grading.folder import opened
from autograder.grading.merging import merge
from autograder.grading.pipeline import refresh
from w2vgrade.word2vec.samplers import PLAIN, edit

pytestmark = pytest.mark.browser
A, B = "900000001", "900000002"
DESKTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
ANSWER = (
    "It scores only $k + 1$ words, *not* all: " + "and so on " * 60 + "<script>alert(1)</script>"
)


def with_written_answer(source):
    notebook = json.loads(notebook_of(source))
    answer = {
        "cell_type": "markdown",
        "source": ANSWER,
        "metadata": {"nbgrader": {"grade_id": "why"}},
    }
    notebook["cells"].append(answer)
    return json.dumps(notebook)


@pytest.fixture
def out(tmp_path, pack):
    add_written_question(pack)
    long_error = edit({"super().__init__()": f"raise ValueError('{'x' * 300}')"})
    files = {
        f"{A}/Lab10_{B}.ipynb": with_written_answer(PLAIN),
        f"{B}/Lab10_{B}.ipynb": with_written_answer(long_error),
    }
    (tmp_path / "lms.zip").write_bytes(zip_of(files))
    roster = f"student_id,name,submitted_at\n{A},Synthetic One,2026-10-22 10:00\n{B},Synthetic Two,"
    (tmp_path / "roster.csv").write_text(roster)
    options = ["--out", tmp_path / "grading", "--course", pack, "--roster", tmp_path / "roster.csv"]
    assert main(["grade", *map(str, [tmp_path / "lms.zip", *options])]) == 0
    return tmp_path / "grading"


def enter(page, box, text, said="Saved"):
    page.locator(box).fill(text)
    page.locator(box).blur()
    expect(page.locator(".field", has=page.locator(box)).locator(".state")).to_contain_text(said)


def key_of(out, student_id):
    with opened(out) as folder:
        return folder.ledger.rows[student_id].work_key


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    fits = page.evaluate("document.documentElement.scrollWidth <= 390")
    page.screenshot(
        path=f"build/screenshots/phone-{page.url.rpartition('/')[2]}.png", full_page=True
    )
    page.set_viewport_size(DESKTOP)
    return fits


def test_a_ta_settles_the_queue(page, tmp_path, pack, out):
    page.set_viewport_size(DESKTOP)
    with serving(tmp_path, "formgrader", "--course", pack) as address:
        page.goto(f"{address}/?token=test")
        expect(page.get_by_role("row", name=f"{A} Synthetic One review 72")).to_be_visible()
        assert fits_a_phone(page)
        page.get_by_role("link", name=A).first.click()
        expect(page.get_by_text(f"its name says {B}")).to_be_in_viewport()
        for box in page.locator("input.mark").all():
            expect(box).to_be_in_viewport()
        for maths in (".answer math", "#guide math"):
            expect(page.locator(maths)).to_be_in_viewport()
        page.screenshot(path="build/screenshots/review-student.png")
        assert fits_a_phone(page)

        enter(page, "#mark-report_test", "300", "Not saved. 300 is above the maximum of 20")
        assert read_grades(out)[A]["report"] == "0"
        enter(page, "#mark-report_test", "12,5")
        assert read_grades(out)[A]["report"] == "12.5"
        expect(page.locator("h1")).to_contain_text("total 83.25")
        enter(page, "#model-comment", "Nice <b>plots</b>, a*b*c\n**and** $x^2$")
        expect(page.locator(".preview math")).to_be_visible()
        with page.expect_navigation():
            page.get_by_role("button", name="It is this student's work").click()

        page.get_by_role("link", name="why", exact=True).click()
        with page.expect_navigation():
            page.get_by_role("link", name="Mark the 2 open").click()
        for mark in ("3", "1.5") if key_of(out, A) in page.url else ("1.5", "3"):
            with page.expect_navigation():
                page.keyboard.type(f"x{mark}\n")
        expect(page.get_by_text("Nothing is open here")).to_be_visible()
        page.screenshot(path="build/screenshots/review-question.png")
        assert fits_a_phone(page)
        rows = read_grades(out)
        assert (rows[A]["status"], rows[A]["total"], rows[B]["why"]) == ("graded", "85.95", "1.5")

        # A tick takes the place of a typed mark, and passing a part on keeps what was entered.
        page.goto(f"{address}/formgrader/answer/report/{key_of(out, A)}")
        expect(page.locator("#total")).to_have_text("12.5")
        with page.expect_navigation():
            page.keyboard.type("12pBy eye?\n")
        assert [read_grades(out)[A][name] for name in ("report", "status")] == ["14", "review"]

        # nbgrader's own page is held to the same rules.
        page.goto(f"{address}/formgrader/student/{B}")
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.get_by_role("link", name="The whole notebook").click()
        page.wait_for_load_state("networkidle")
        assert all(url.startswith((address, "data:")) for url in fetched)
        for typed, stored in [("300", "0"), ("12,5", "12.5")]:
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator("input#model_test").fill(typed)
                page.locator("input#model_test").blur()
            expect(page.get_by_text("above the maximum")).to_have_count(int(typed == "300"))
            assert read_grades(out)[B]["model"] == stored

        # As when the terminal is closed, or worse.
        page.goto(f"{address}/formgrader/student/{B}")
        enter(page, "#mark-curve_test", "4")
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if any(part.endswith("--allow-root") for part in process.cmdline()):
                    process.kill()
        assert read_grades(out)[B]["curve"] == "4"
        enter(page, "#mark-curve_test", "5", "Not saved. The formgrader has stopped")
        page.on("dialog", lambda dialog: dialog.accept())

    refresh(out)
    for name in (f"feedback/{B}.html", "class.html", f"feedback/{A}.html"):
        page.goto((out / name).as_uri())
        assert fits_a_phone(page)
    expect(page.locator("#model .comment")).to_contain_text("Nice <b>plots</b>, a*b*c")
    expect(page.locator("#model .comment math")).to_be_visible()


def test_two_tas_never_overwrite_each_other(page, tmp_path, out):
    ann, bo = page, page.context.browser.new_page()
    with serving(tmp_path, "formgrader") as address:
        for tab, name in [(ann, "Ann"), (bo, "Bo")]:
            tab.goto(f"{address}/formgrader/student/{A}?token=test")
            tab.get_by_label("Your name").fill(name)
        whole = page.context.browser.new_page()
        whole.goto(
            address
            + bo.get_by_role("link", name="The whole notebook").get_attribute("href")
            + "?token=test"
        )
        whole.wait_for_load_state("networkidle")
        enter(ann, "#mark-report_test", "18")
        enter(ann, "#model-comment", "Ann's words")

        report = bo.locator(".part", has=bo.locator("#mark-report_test"))
        report.get_by_role("button", name="Keep").click()
        expect(report).to_contain_text("Ann entered “18”")
        enter(bo, "#model-comment", "Bo's words", "Ann entered “Ann's words”")
        expect(bo.locator("#model-comment")).to_have_value("Bo's words")
        bo.screenshot(path="build/screenshots/review-overtaken.png")
        assert [read_grades(out)[A][name] for name in ("report", "comments")] == [
            "18",
            "Ann's words",
        ]
        report.get_by_role("button", name="Keep theirs").click()
        expect(bo.locator("#mark-report_test")).to_have_value("18")
        with bo.expect_response(
            lambda response: "Bo's words" in (response.request.post_data or "")
        ):
            bo.get_by_role("button", name="Save mine instead").click()
        assert read_grades(out)[A]["comments"] == "Bo's words"

        # nbgrader's own view was loaded before any of that.
        def type_in(box, text):
            with whole.expect_response(lambda response: response.request.method == "PUT"):
                whole.locator(box).fill(text)
                whole.locator(box).blur()

        type_in("input#report_test_extra_credit", "2")
        expect(whole.locator("input#report_test")).to_have_value("18")
        assert read_grades(out)[A]["report"] == "20"
        type_in("#model-comment", "A third view")
        expect(whole.get_by_role("alert")).to_contain_text("Bo entered “Bo's words”")
        expect(whole.locator("#model-comment")).to_have_value("A third view")
        whole.screenshot(path="build/screenshots/review-whole-notebook.png")
        whole.get_by_role("button", name="Save mine instead").click()
        expect(whole.get_by_role("alert")).to_have_count(0)
        assert read_grades(out)[A]["comments"] == "A third view"
        for tab in (bo, whole):
            tab.close()


def test_a_ta_settles_a_dispute_and_the_terms_other_business(page, tmp_path, out):
    copy = shutil.copytree(out, tmp_path / "copy")
    for folder, who, mark in [(out, "Ann", "18"), (copy, "Bo", "12")]:
        with opened(folder) as grading:
            upload = grading.ledger.cases[A].upload_id
            grading.commit(
                [Decision(Kind.MARK, mark, upload=upload, part="report", who=who, out_of=20)]
            )
    merge(copy, out)

    def decide(label, reason="", value=""):
        line = page.locator(".field", has=page.get_by_role("button", name=label, exact=True))
        for box, text in [(".reason", reason), (".value", value)]:
            if text:
                line.locator(box).fill(text)
        with page.expect_navigation():
            if value:
                line.locator(".value").press("Enter")
            else:
                line.get_by_role("button", name=label, exact=True).click()
        return read_grades(out)

    page.set_viewport_size(DESKTOP)
    page.on("dialog", lambda dialog: dialog.accept())
    with serving(tmp_path, "formgrader", "--name", "Cy") as address:
        page.goto(f"{address}/formgrader/student/{A}?token=test")
        page.screenshot(path="build/screenshots/review-dispute.png")
        assert decide("Take Ann's")[A]["report"] == "18"
        assert decide("Grant an extension", "Was ill", "2026-10-25")[A]["late_penalty"] == "0"
        assert decide("Excuse the student", "Still ill")[A]["status"] == "excused"
        assert decide("No longer excuse the student")[A]["total"] == "98"
        expect(page.locator("#history tr", has_text="Was ill")).to_contain_text("Cy")
        page.screenshot(path="build/screenshots/review-history.png", full_page=True)
        assert fits_a_phone(page)
        moved = decide("Move the upload to that student", "Swapped", B)
        assert "no download has its file" in moved[A]["review"]
        assert decide("Mark without a file", "Shown in the lab")[A]["status"] == "review"
        assert A not in decide("Remove the student", "Left the course")
        decide("Erase their data for good", "They asked")
        expect(page.get_by_text("passed over in every download")).to_be_visible()
