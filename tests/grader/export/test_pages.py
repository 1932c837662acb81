import re

import nbformat
import pytest
from classroom import work

from autograder.export.markup import rendered
from autograder.grading.student_pages import StudentPages

A, B, C, D = (f"90000000{number}" for number in range(1, 5))
COMMENT = "-1 for the sign; -log is **positive**:\n- $\\sigma(x)$\n- <script>alert(1)</script>"


@pytest.fixture
def graded(room):
    roster = (
        f"student_id,name,submitted_at\n{A},One,2026-10-23 10:00\n{B},Two,\n{C},Three,\n{D},Four,"
    )
    files = {A: work(), B: work(0, blank=True), C: work(open_part="report")}
    room.grade({f"Lab10_{key}.ipynb": content for key, content in files.items()}, roster)
    for key in (B, C):
        room.act(key, "settled", "no_time", "yes")
    room.act(A, "comment", "tsne", COMMENT)
    room.act(A, "extra", "curve", "5")
    return room


def section(page, title):
    return re.search(rf"(?s)<h2>{title}.*?(?=<h2)", page)[0]


def test_the_class_page_names_whom_it_means(graded):
    page = (graded.out / "class.html").read_text(encoding="utf-8")
    for title, named in {
        "Review queue": {C},
        "Nothing handed in": {D},
        "The blank handout": {B},
        "Hand-in time unknown": {B, C},
        "Late": {A},
        "Commonest mistakes": {C},
    }.items():
        assert set(re.findall(r"9\d{8}", section(page, title))) == named
    assert "report:</b> No plot." in page
    assert "with 5 extra credit" in page
    assert "ran isolated" in page
    assert "return/marks.csv" in page


def test_feedback_has_the_comment_beside_its_part_and_says_what_lateness_cost(graded):
    page = (graded.out / f"feedback/{A}.html").read_text(encoding="utf-8")
    report = page[page.index('<section id="report"') :]
    assert "<strong>positive</strong>" in report
    assert "<math" in report
    assert "<script" not in page
    assert "2 days late, which costs 20%" in page
    assert "5 extra credit" in page
    row = graded.table[A]
    assert (row["comments"], row["extra credit"], row["total"]) == (f"'{COMMENT}", "5", "84")


def test_feedback_as_a_notebook(graded):
    with graded.opened() as folder:
        pages = StudentPages(folder.workspace, folder.ledger)
        notebook = nbformat.reads(pages.feedback(folder.ledger.rows[A], ".ipynb").decode(), 4)
    nbformat.validate(notebook)
    text = notebook.cells[0].source
    assert "Total: 84 of 100" in text
    assert text.endswith(
        "\\-1 for the sign; -log is **positive**:  \n\\- $\\sigma(x)$  \n"
        "\\- \\<script\\>alert(1)\\</script\\>"
    )


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "![a](http://127.0.0.1/a.png)",
        r"$\text{<script>alert(1)</script>}$",
        r"$\href{javascript:alert(1)}{x}$",
        r"$$\style{position:fixed}{x}$$",
        "$" + "{" * 2_000 + "$",
    ],
    ids=range(7),
)
def test_markdown_and_maths_stay_text(text):
    assert not re.search(r"<(script|img)|<[^>]*(javascript:|onerror|style=)", rendered(text))


@pytest.mark.parametrize(
    "text",
    [r"$a_1 * b_2 * c$", r"so $$\frac{a}{b}$$ holds", r"\begin{align}a &= b \\ c &= d\end{align}"],
)
def test_maths_as_jupyter_takes_it(text):
    assert rendered(text).count("<math") == 1
    assert "<em>" not in rendered(text)


def test_prices_are_not_maths():
    assert "costs $5 and $6" in rendered("It costs $5 and $6.")
