"""The server's routes. nbgrader's own ways to save a mark are led through the same checks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader.server_extensions.formgrader import apihandlers, base, handlers
from tornado import web

from autograder.course.course import Course
from autograder.course.markers import marker_of
from autograder.grading.folder import GradingFolder, opened
from autograder.notebook.parts import column_of
from autograder.review import views
from autograder.review.actions import act
from autograder.store.workspace import result_name
from w2vlab import LabError

_STATIC = Path(__file__).with_name("static")
_LOAD_COURSE = "w2vlab_load_course"


class _Handler(base.BaseApiHandler):
    @contextmanager
    def folder(self) -> Iterator[GradingFolder]:
        """Opened for each request, so that a `grade` run in between is seen and never undone."""
        try:
            course = self.settings[_LOAD_COURSE]()
            with opened(Path(self.coursedir.root), course, marker_of(course)) as folder:
                yield folder
        except (LabError, OSError) as error:
            self.set_status(409)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            raise web.Finish(str(error)) from None


class _Page(_Handler):
    def initialize(self, view: Callable[..., str]) -> None:
        self.view = view

    @web.authenticated
    def get(self, *names: str) -> None:
        context = {"base": f"{self.base_url}/formgrader", "xsrf": self.xsrf_token.decode()}
        self.set_header("Cache-Control", "no-store")
        with self.folder() as folder:
            self.write(self.view(folder, *names, **context))


class _Student(_Page):
    @web.authenticated
    def put(self, student_id: str) -> None:
        asked = self.get_json_body()
        with self.folder() as folder:
            submission = folder.workspace.find(student_id)
            if asked["upload"] != result_name(submission):
                raise LabError("Another upload has replaced the one shown here. Reload this page.")
            warning = act(folder, student_id, (asked["action"], asked["name"], asked["value"]))
            row = next(r for r in folder.rows() if r.submission.student_id == submission.student_id)
        shown = {"status": row.status, "total": row.total, "scores": row.entry.scores}
        self.write(shown | {"open": list(row.open_parts), "warning": warning})


class _Upload(_Handler):
    @web.authenticated
    def get(self, digest: str) -> None:
        with self.folder() as folder:
            self.write(folder.workspace.upload(digest))
        self.set_header("Content-Type", "application/x-ipynb+json")
        self.set_attachment_header(f"{digest[:8]}.ipynb")


class _Checked(_Handler):
    def save(self, student_id: str, *changes: tuple[str, str, str]) -> None:
        with self.folder() as folder:
            if warning := act(folder, student_id, *changes):
                raise LabError(warning)
        self.gradebook.db.expire_all()


class _Grade(_Checked, apihandlers.GradeHandler):
    @web.authenticated
    def put(self, grade_id: str) -> None:
        grade, asked = self.gradebook.find_grade_by_id(grade_id), self.get_json_body()
        column = column_of(grade.name)
        mark, extra = (_typed(asked.get(box)) for box in ("manual_score", "extra_credit"))
        self.save(grade.student.id, ("mark", column, mark), ("extra", column, extra))
        self.get(grade_id)


class _Comment(_Checked, apihandlers.CommentHandler):
    @web.authenticated
    def put(self, comment_id: str) -> None:
        comment, asked = self.gradebook.find_comment_by_id(comment_id), self.get_json_body()
        self.save(
            comment.student.id, ("comment", comment.name, _typed(asked.get("manual_comment")))
        )
        self.get(comment_id)


class _Flag(_Checked):
    @web.authenticated
    def post(self, notebook_id: str) -> None:
        notebook = self.gradebook.find_submission_notebook_by_id(notebook_id)
        self.save(notebook.student.id, ("flag", "", "" if notebook.flagged else "on"))
        self.set_header("Content-Type", "text/html")  # as nbgrader's script expects
        self.write(web.escape.json_encode(notebook.to_dict()))


class _Models(_Handler):
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript")
        self.write(Path(handlers.static_path, "js", "formgrade_models.js").read_bytes())
        self.write((_STATIC / "as_typed.js").read_bytes())


def _typed(value: Any) -> str:
    return "" if value is None else str(value)


_ROUTES: list[tuple[Any, ...]] = [
    ("(?:gradebook|manage_students|manage_submissions)(?:/.*)?", _Page, {"view": views.class_view}),
    ("student/([^/]+)", _Student, {"view": views.student_view}),
    ("question/([^/]+)", _Page, {"view": views.question_view}),
    ("upload/([0-9a-f]{64})", _Upload),
    ("review/(.*)", web.StaticFileHandler, {"path": _STATIC}),
    ("api/grade/([^/]+)", _Grade),
    ("api/comment/([^/]+)", _Comment),
    ("api/submitted_notebook/([^/]+)/flag", _Flag),
    (r"static/js/formgrade_models\.js", _Models),
]


def add_routes(server: Any, load_course: Callable[[], Course]) -> None:
    """Put our pages into a Jupyter server."""
    base_url, application = server.base_url.rstrip("/"), server.web_app
    application.settings[_LOAD_COURSE] = load_course
    application.add_handlers(
        ".*$", [(f"{base_url}/formgrader/{path}", *rest) for path, *rest in _ROUTES]
    )
    # Tornado has put them last but one. They go before nbgrader's, whichever was loaded first.
    rules = application.default_router.rules
    ours = rules.pop(-2)
    rules.insert(0, ours)
