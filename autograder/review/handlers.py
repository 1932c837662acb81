"""The server's routes. nbgrader's own ways to save a mark are led through the same checks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote

from nbgrader.api import MissingEntry
from nbgrader.server_extensions.formgrader import apihandlers, base, handlers
from pydantic import TypeAdapter
from tornado import web

from autograder.core.decisions import YES, Kind
from autograder.core.rows import shorten
from autograder.grading.folder import GradingFolder, opened
from autograder.notebook.parts import column_of
from autograder.review import views
from autograder.review.actions import Change, Overtaken, act
from autograder.store.gradebook_edits import number_text
from w2vlab import LabError

_STATIC = Path(__file__).with_name("static")
_DEFAULT_NAME, _NAME_COOKIE = "w2vlab_default_name", "w2vlab_name"
_STALE_PAGE = "The upload, its automatic marks or the points have changed. Reload this page."
_BOXES = {Kind.MARK: "manual_score", Kind.EXTRA: "extra_credit", Kind.COMMENT: "manual_comment"}
_CHANGES = TypeAdapter(list[Change])


class _Handler(base.BaseApiHandler):
    @property
    def who(self) -> str:
        """Each browser has its own, so that TAs can share a server."""
        return (
            shorten(unquote(self.get_cookie(_NAME_COOKIE, "")), 40) or self.settings[_DEFAULT_NAME]
        )

    @contextmanager
    def folder(self) -> Iterator[GradingFolder]:
        """Opened for each request, so that a `grade` run in between is seen and never undone."""
        try:
            with opened(Path(self.coursedir.root)) as folder:
                if folder.has_edits:
                    folder.commit()
                yield folder
        except Overtaken as error:
            self.refuse(
                str(error), shown=error.shown, value=error.value, box=_BOXES.get(error.kind, "")
            )
        except (LabError, OSError) as error:
            self.refuse(str(error))
        finally:
            if book := self.settings.get("nbgrader_gradebook"):  # it may be another file by now
                book.close()
                self.settings["nbgrader_gradebook"] = None

    def refuse(self, message: str, **more: str) -> NoReturn:
        self.set_status(409)
        if self.request.method == "GET":
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            raise web.Finish(message)
        raise web.Finish({"message": message, **more})


class _Page(_Handler):
    def initialize(self, view: Callable[..., str]) -> None:
        self.view = view

    @web.authenticated
    def get(self, *names: str) -> None:
        context = {
            "base": f"{self.base_url}/formgrader",
            "xsrf": self.xsrf_token.decode(),
            "who": self.who,
        }
        self.set_header("Cache-Control", "no-store")
        with self.folder() as folder:
            self.write(self.view(folder, *names, **context))


class _Student(_Page):
    @web.authenticated
    def put(self, student_id: str) -> None:
        asked = self.get_json_body()
        with self.folder() as folder:
            case = folder.ledger.find(student_id)
            if asked["version"] != views.version_of(folder.ledger, case):
                raise LabError(_STALE_PAGE)
            changes = _CHANGES.validate_python(asked["changes"])
            warning = act(folder, self.who, student_id, *changes)
            row = folder.ledger.rows.get(case.student_id)
            self.write(
                {
                    "row": row
                    and {"status": row.status, "total": row.total, "open": list(row.open_parts)},
                    "has_a_page": case.student_id in folder.ledger.everyone,
                    "shown": [
                        folder.decisions.shown(case.matter(one.kind, one.part)) for one in changes
                    ],
                    "warning": warning,
                }
            )


class _Upload(_Handler):
    @web.authenticated
    def get(self, upload_id: str) -> None:
        with self.folder() as folder:
            uploads = {one.id: one for record in folder.state.students for one in record.uploads}
            if upload_id not in uploads:
                raise LabError("This folder has no such upload.")
            self.write(folder.workspace.upload(uploads[upload_id].submission))
        self.set_header("Content-Type", "application/x-ipynb+json")
        self.set_attachment_header(f"{upload_id[:8]}.ipynb")


class _Checked(_Handler):
    """A box that was not touched is left alone, whatever the page holds in it."""

    def found(self, find: Callable[[str], Any], key: str) -> Any:
        try:
            return find(key)
        except MissingEntry:
            self.refuse(_STALE_PAGE)

    def change(self, kind: Kind, part: str) -> Change:
        asked, box = self.get_json_body(), _BOXES[kind]
        typed, shown = asked.get(box), asked.get("shown", {}).get(box)
        return Change(kind, part, _text(typed), _text(shown))

    def save(self, student_id: str, *changes: Change) -> None:
        with self.folder() as folder:
            if warning := act(folder, self.who, student_id, *changes):
                raise LabError(warning)


class _Grade(_Checked, apihandlers.GradeHandler):
    @web.authenticated
    def put(self, grade_id: str) -> None:
        grade = self.found(self.gradebook.find_grade_by_id, grade_id)
        if self.get_json_body().get("max_score", grade.max_score) != grade.max_score:
            self.refuse(_STALE_PAGE)
        mark = self.change(Kind.MARK, column_of(grade.name))
        extra = self.change(Kind.EXTRA, column_of(grade.name))
        touched = [change for change in (mark, extra) if change.typed != change.shown]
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
        self.save(notebook.student.id, Change(Kind.FLAG, "", typed, shown))
        self.set_header("Content-Type", "text/html")  # as nbgrader's script expects
        self.write(
            web.escape.json_encode(
                self.gradebook.find_submission_notebook_by_id(notebook_id).to_dict()
            )
        )


class _Models(_Handler):
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript")
        self.write(Path(handlers.static_path, "js", "formgrade_models.js").read_bytes())
        self.write((_STATIC / "as_typed.js").read_bytes())


def _text(value: Any) -> str:
    if isinstance(value, int | float):
        return number_text(value)
    return "" if value is None else str(value)


_ROUTES: list[tuple[Any, ...]] = [
    ("(?:gradebook|manage_students|manage_submissions)(?:/.*)?", _Page, {"view": views.class_view}),
    ("student/([^/]+)", _Student, {"view": views.student_view}),
    ("question/([^/]+)", _Page, {"view": views.question_view}),
    ("upload/([0-9a-f]+)", _Upload),
    ("review/(.*)", web.StaticFileHandler, {"path": _STATIC}),
    ("api/grade/([^/]+)", _Grade),
    ("api/comment/([^/]+)", _Comment),
    ("api/submitted_notebook/([^/]+)/flag", _Flag),
    (r"static/js/formgrade_models\.js", _Models),
]


def add_routes(server: Any, default_name: str) -> None:
    """Put our pages into a Jupyter server."""
    base_url, application = server.base_url.rstrip("/"), server.web_app
    application.settings[_DEFAULT_NAME] = default_name
    application.add_handlers(
        ".*$", [(f"{base_url}/formgrader/{path}", *rest) for path, *rest in _ROUTES]
    )
    # Tornado has put them last but one. They go before nbgrader's, whichever was loaded first.
    rules = application.default_router.rules
    ours = rules.pop(-2)
    rules.insert(0, ours)
