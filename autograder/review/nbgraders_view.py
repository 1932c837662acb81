"""nbgrader's own ways to save a mark, led into ours."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.server_extensions.formgrader import apihandlers, handlers
from tornado import web

from autograder.core.decisions import YES, Kind
from autograder.notebook.parts import column_of
from autograder.review.saving import STALE_PAGE, Overtaken, save, version
from autograder.review.serving import Handler
from autograder.review.values import Change
from autograder.store.gradebook_edits import number_text
from labcheck import LabError

STATIC = Path(__file__).with_name("static")
_BOXES = {Kind.MARK: "manual_score", Kind.EXTRA: "extra_credit", Kind.COMMENT: "manual_comment"}


class _Checked(Handler):
    """That page knows no versions, so here `seen` is the value that it showed."""

    def found(self, find: Callable[[str], Any], key: str) -> Any:
        try:
            return find(key)
        except MissingEntry:
            self.refuse(STALE_PAGE)

    def change(self, kind: Kind, part: str) -> Change:
        asked, box = self.get_json_body(), _BOXES[kind]
        return Change(
            kind,
            part=part,
            typed=_text(asked.get(box)),
            seen=_text(asked.get("shown", {}).get(box)),
        )

    def save(self, student_id: str, *changes: Change) -> None:
        with self.folder() as folder:
            ledger, case, asked, values = folder.ledger, folder.ledger.find(student_id), [], []
            for change in changes:
                topic, marks = (
                    case.topic(change.kind, change.part),
                    ledger.row_of(case).entry.manual,
                )
                values.append(
                    _text(marks.get(change.part))
                    if change.kind is Kind.MARK
                    else ledger.decisions.value(topic)
                )
                seen = version(ledger, topic, case) + (
                    "" if change.seen == values[-1] else " before"
                )
                asked.append(replace(change, student=case.key, seen=seen))
            try:
                if warning := save(folder, self.who, asked):
                    raise LabError(warning)
            except Overtaken as error:
                self.refuse(
                    str(error), shown=values[error.number], box=_BOXES.get(asked[error.number].kind)
                )


class _Grade(_Checked, apihandlers.GradeHandler):
    @web.authenticated
    def put(self, grade_id: str) -> None:
        grade = self.found(self.gradebook.find_grade_by_id, grade_id)
        if self.get_json_body().get("max_score", grade.max_score) != grade.max_score:
            self.refuse(STALE_PAGE)
        mark = self.change(Kind.MARK, column_of(grade.name))
        extra = self.change(Kind.EXTRA, column_of(grade.name))
        touched = [change for change in (mark, extra) if change.typed != change.seen]
        # With nothing touched, the TA has pressed Resolve, which confirms the mark.
        self.save(grade.student.id, *(touched or ([mark] if mark.typed else [])))
        self.get(grade_id)


class _Comment(_Checked, apihandlers.CommentHandler):
    @web.authenticated
    def put(self, comment_id: str) -> None:
        comment = self.found(self.gradebook.find_comment_by_id, comment_id)
        self.save(comment.student.id, self.change(Kind.COMMENT, comment.name))
        self.get(comment_id)


class _Flag(_Checked):
    @web.authenticated
    def post(self, notebook_id: str) -> None:
        notebook = self.found(self.gradebook.find_submission_notebook_by_id, notebook_id)
        typed, shown = ("", YES) if notebook.flagged else (YES, "")
        self.save(notebook.student.id, Change(Kind.FLAG, typed=typed, seen=shown))
        self.set_header("Content-Type", "text/html")  # as nbgrader's script expects
        self.write(
            web.escape.json_encode(
                self.gradebook.find_submission_notebook_by_id(notebook_id).to_dict()
            )
        )


class _WholeNotebook(handlers.SubmissionHandler):
    """Its template fetches MathJax from another host. It shows only code cells, so it needs none."""

    def write(self, page: Any) -> None:
        super().write(re.sub(r'<script[^>]* src="https?://[^>]*>\s*</script>', "", page))


class _Models(Handler):
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript")
        self.write(Path(handlers.static_path, "js", "formgrade_models.js").read_bytes())
        self.write((STATIC / "as_typed.js").read_bytes())


def _text(value: Any) -> str:
    if isinstance(value, int | float):
        return number_text(value)
    return "" if value is None else str(value)


ROUTES = [
    ("submissions/([^/]+)/?", _WholeNotebook),
    ("api/grade/([^/]+)", _Grade),
    ("api/comment/([^/]+)", _Comment),
    ("api/submitted_notebook/([^/]+)/flag", _Flag),
    (r"static/js/formgrade_models\.js", _Models),
]
