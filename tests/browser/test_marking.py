"""Two TAs mark a synthetic class of 300 at once, by keyboard alone."""

import zipfile

import pytest
from browser.driver import expect, serving
from browser.test_formgrader import DESKTOP, fits_a_phone
from written import COLUMN, photo, text

pytestmark = pytest.mark.browser
SHOTS = "build/screenshots/marking-{}.png"
SAME = "I used Bayes' rule."
# What each synthetic answer starts with, the keys that a TA presses for it, and what it earns.
KINDS = {"Full": ("a", 10), "Most": ("a678", 6), "Some": ("1245", 4), "None": ("z", 0)}


@pytest.fixture
def answers(lab):
    kinds = {str(900_000_000 + number): [*KINDS][number % 4] for number in range(294)}
    pasted = {"page1.png": {"image/png": photo()}}
    written = {
        key: lab.notebook(
            f"{kind}, number {number}\n**(a)** $\\Pr(D=1) = \\frac{{1}}{{k+1}}$\nk*0.0005 >= 9*0.02\n"
            "![page1.png](attachment:page1.png)",
            [text("It goes on in an added cell.")],
            attachments=pasted,
        )
        for number, (key, kind) in enumerate(kinds.items())
    }
    lab.grade(written | {f"80000000{n}": SAME for n in range(5)} | {"700000000": lab.notebook()})
    return kinds


def press(tab, keys):
    with tab.expect_navigation():
        tab.keyboard.type(keys)


def tab_to(tab, control):
    while not control.evaluate("control => control === document.activeElement"):
        tab.keyboard.press("Tab")


def mark_one(tab):
    words = tab.locator(".typed").first.inner_text()
    keys = "s1" if words == SAME and tab.locator("#twins").count() else "1"
    keys = KINDS.get(words[:4], [keys])[0] + "\n"
    assert len(keys) <= 5
    assert "90000" not in tab.content()
    press(tab, keys)


def test_two_tas_mark_300_answers(page, tmp_path, lab, answers):
    room, ann, bo = lab.room, page, page.context.browser.new_page()
    with serving(tmp_path, "formgrader", "--out", room.out) as address:
        for tab, name in [(ann, "Ann"), (bo, "Bo")]:
            tab.set_viewport_size(DESKTOP)
            tab.goto(f"{address}/formgrader/gradebook?token=test")
            tab_to(tab, tab.get_by_label("Your name"))
            press(tab, f"{name}\n")
        tab_to(ann, ann.get_by_label("Share what is open among"))
        press(ann, "Ann, Bo\n")
        ann.screenshot(path=SHOTS.format("queue"))
        for tab, share in [(ann, 149), (bo, 150)]:
            tab.goto(f"{address}/formgrader/gradebook")
            expect(tab.locator("#to-mark")).to_have_text(f"Mark {COLUMN}: {share} open")
            press(tab, "\n")

        expect(ann.locator("#total")).to_have_text("–")
        ann.keyboard.press("Enter")
        expect(ann.get_by_role("status").last).to_contain_text("Choose its items first")
        for shown in (".answer math", ".answer img", "#save", ".item >> nth=7"):
            expect(ann.locator(shown)).to_be_in_viewport()
        expect(ann.locator(".answer")).to_contain_text("k*0.0005 >= 9*0.02")
        expect(ann.locator(".answer")).to_contain_text("in an added cell")
        ann.keyboard.type("2i-0.5")
        ann.keyboard.press("Tab")
        ann.keyboard.type("You left out a step.\n")
        expect(ann.get_by_role("dialog")).to_be_hidden()
        expect(ann.locator("#total")).to_have_text("0.5")
        ann.screenshot(path=SHOTS.format("answer"))
        assert fits_a_phone(ann)
        first, passed_on = ann.url, bo.url
        press(ann, "cSee me.\n")
        press(bo, "pIs this a proof?\n")

        # Bo has Ann's next answer open too, and Ann is quicker.
        bo.goto(ann.url)
        mark_one(ann)
        bo.keyboard.type("3\n")
        expect(bo.locator("#said")).to_contain_text("Ann entered")
        press(bo, "\n")
        while tabs := [tab for tab in (ann, bo) if "/answer/" in tab.url]:
            for tab in tabs:
                mark_one(tab)

        tab_to(ann, ann.get_by_role("button", name="Change item 9"))
        ann.keyboard.type("\n-0.25\n")
        expect(ann.get_by_role("dialog")).to_contain_text("0.5 → 0.75")
        ann.screenshot(path=SHOTS.format("item"))
        ann.keyboard.press("Enter")
        expect(ann.get_by_role("dialog")).to_be_hidden()
        assert sorted(row["status"] for row in room.table.values())[-2:] == ["graded", "review"]
        for tab, url in [(bo, first), (ann, passed_on)]:
            tab.goto(url)
            tab.keyboard.press("z")
            tab.keyboard.type(KINDS[tab.locator(".typed").first.inner_text()[:4]][0])
            press(tab, "\n")

        ann.goto(f"{address}/formgrader/files/class.html")
        expect(ann.get_by_text("Nothing to review")).to_be_in_viewport()
        expect(ann.locator("#rates tr", has_text="best classifier")).to_contain_text("74 of 299")
        ann.screenshot(path=SHOTS.format("class"), full_page=True)
        assert fits_a_phone(ann)
        with ann.expect_download() as fetched:
            ann.get_by_role("link", name="return/feedback.zip").click()
        assert len(zipfile.ZipFile(fetched.value.path()).namelist()) == 300
        with ann.expect_navigation():
            ann.get_by_role("button", name="I have uploaded the marks").click()
        expect(ann.get_by_text("The LMS has every mark")).to_be_visible()
        bo.close()
    marks = {key: float(row[COLUMN]) for key, row in room.table.items()}
    assert marks == {key: KINDS[kind][1] for key, kind in answers.items()} | {
        "700000000": 0,
        **{f"80000000{n}": 1 for n in range(5)},
    }
    page.goto((room.out / "feedback/900000001.html").as_uri())
    page.screenshot(path=SHOTS.format("feedback"), full_page=True)
    assert fits_a_phone(page)


@pytest.fixture
def two_tabs(page, tmp_path, lab):
    """Ann and Bo have the same answer open."""
    long_formula = (
        "$$" + " + ".join(rf"\frac{{a_{{{n}}}}}{{k + {n}}}" for n in range(30)) + " = z$$"
    )
    lab.grade({"1": f"One {long_formula}", "2": "Two"})
    bo, key = page.context.browser.new_page(), lab.room.ledger.rows["1"].work_key
    with serving(tmp_path, "formgrader", "--out", lab.room.out) as address:
        for tab, name in [(page, "Ann"), (bo, "Bo")]:
            tab.set_viewport_size(DESKTOP)
            tab.goto(f"{address}/formgrader/answer/{COLUMN}/{key}?token=test")
            tab.get_by_label("Your name").fill(name)
            tab.reload()
        yield page, bo, lambda: [lab.room.table["1"][name] for name in (COLUMN, "comments")]
        bo.close()


def test_adding_an_item_on_an_old_page_replaces_nothing(two_tabs):
    ann, bo, stored = two_tabs
    expect(ann.locator(".answer mi").last).to_be_in_viewport()
    press(ann, "12cAnn's words\n")
    bo.keyboard.type("3i-0.5")
    bo.keyboard.press("Tab")
    bo.keyboard.type("A step is missing.\n")
    expect(bo.get_by_role("dialog")).to_be_hidden()
    for shown in ("saved: 2, by Ann", "Ann's words"):
        expect(bo.get_by_text(shown)).to_be_visible()
    expect(bo.locator("#total")).to_have_text("1.5")
    bo.keyboard.press("Enter")
    expect(bo.locator("#said")).to_contain_text("Ann entered “2 (")
    bo.screenshot(path=SHOTS.format("overtaken"))
    assert stored() == ["2", "Ann's words"]
    with bo.expect_navigation():
        bo.get_by_role("button", name="Save mine instead").click()
    assert stored() == ["1.5", "Ann's words"]


def test_keeping_anothers_comment_keeps_ones_own_ticks(two_tabs):
    ann, bo, stored = two_tabs
    ann.keyboard.type("cAnn's words")
    ann.locator("#pass").fill("Is it enough?")
    press(ann, "\n")
    bo.keyboard.type("3cBo's words\n")
    with bo.expect_navigation():
        bo.get_by_role("button", name="Keep theirs").click()
    assert stored() == ["2", "Ann's words"]
    bo.go_back()
    expect(bo.get_by_text("passed to the instructor: Is it enough?")).to_be_visible()


def test_going_back_brings_no_older_comment(two_tabs):
    ann, bo, stored = two_tabs
    address = ann.url
    press(ann, "1cOlder\n")
    bo.goto(address)
    bo.locator("#comment").fill("Newer")
    press(bo, "\n")
    ann.go_back()
    expect(ann.locator("#comment")).to_have_value("Newer")
    press(ann, "\n")
    assert stored() == ["1", "Newer"]
