"""Write a page for each student of a graded folder, and the key."""

import math
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.core.reasons import Concern
from autograder.core.rows import Row
from autograder.grading.folder import opened
from autograder.store.workspace import Workspace
from w2vgrade.quiz.listing import own_listing
from w2vgrade.quiz.questions import Quiz, quiz_for
from w2vgrade.quiz.task import COLUMN
from w2vlab.selfcheck.model_class import MODEL

FOLDER = "quiz/"


def write_quiz(out: Path) -> None:
    templates = Environment(
        loader=PackageLoader("w2vgrade.quiz"), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {
        "curve": _curve,
        "signed": lambda number: f"{number:zg}".replace("-", "−"),
    }
    with opened(out) as folder:
        rules, files = folder.state.rulebook.rules, folder.workspace.files
        rows = sorted(folder.ledger.rows.values(), key=lambda row: row.student_id)
        quizzes = [_quiz(row, folder.workspace) for row in rows if row.status != "excused"]
        pages, key = (templates.get_template(name).render for name in ("pages.html", "key.html"))
        wanted = {
            f"{FOLDER}all-students.html": pages(quizzes=quizzes, lab=rules.name),
            f"{FOLDER}key.html": key(quizzes=quizzes, lab=rules.name),
        }
        for one in quizzes:
            (feedback, *_) = folder.outputs.pages.names(one.student_id)
            wanted[f"{FOLDER}students/{Path(feedback).name}"] = pages(quizzes=[one], lab=rules.name)
        files.remove(*{*files.names(FOLDER)} - wanted.keys())
        for name, content in wanted.items():
            files.write(name, content)
    own = sum(one.is_own for one in quizzes)
    print(f"{len(quizzes)} pages. {own} show the student's own class, and the others show ours.")
    print(f"Print {out / FOLDER / 'all-students.html'}\nKey:  {out / FOLDER / 'key.html'}")
    if COLUMN not in rules.marked:
        print(
            f"It earns no marks yet. For that, give `{COLUMN}` points in course.toml, and grade again."
        )


def _quiz(row: Row, workspace: Workspace) -> Quiz:
    cells, model = workspace.cells(row.submission), row.result.marks.get("model")
    is_right = model and model.credit == 1 and not model.review and not row.submission.modules
    # An upload that may be somebody else's is not shown to this student.
    is_theirs = not any(doubt.concern is Concern.IDENTITY for doubt in row.doubts)
    own = own_listing(cells, row.result.answer_cells.get(MODEL.cell_id)) if is_right else None
    return quiz_for(
        row.student_id, row.submission.name, *((own, cells) if is_theirs else (None, []))
    )


def _curve(losses: list[float]) -> str:
    """The points of a line, 150 wide and 50 high, on a log scale."""
    heights = list(map(math.log, losses))
    low, high, last = min(heights), max(heights), len(heights) - 1
    return " ".join(
        f"{150 * place / last:.1f},{50 * (high - one) / (high - low):.1f}"
        for place, one in enumerate(heights)
    )
