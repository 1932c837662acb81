"""The server's routes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel
from tornado import web

from autograder.export.answers import typeset
from autograder.review import nbgraders_view, views
from autograder.review.answers import Answers
from autograder.review.saving import case_of, save, topic_of, version
from autograder.review.serving import SERVED, Handler, Served
from autograder.review.values import MAX_COMMENT, Change
from labcheck import LabError


class _Asked(BaseModel):
    changes: list[Change]
    agreed: list[str] = []  # the moves of marks that the TA has been shown


class _Save(Handler):
    @web.authenticated
    def put(self) -> None:
        with self.folder() as folder:
            asked, before = _Asked.model_validate(self.get_json_body()), folder.ledger
            topics = [(topic_of(before, one), case_of(before, one)) for one in asked.changes]
            warning = save(folder, self.who, asked.changes, asked.agreed)
            self.write(
                {"warning": warning, "seen": [version(folder.ledger, *one) for one in topics]}
            )


class _Preview(Handler):
    @web.authenticated
    def put(self) -> None:
        self.write({"html": typeset(str(self.get_json_body().get("text", ""))[:MAX_COMMENT])})


class _Page(Handler):
    def initialize(self, view: Callable[..., str]) -> None:
        self.view = view

    @web.authenticated
    def get(self, *names: str) -> None:
        if self.view is views.answer_view:
            self.served.look_at(self.who, *names)
        with self.folder() as folder:
            self.write(self.view(folder, self.visit, *names))


class _Next(Handler):
    @web.authenticated
    def get(self, column: str, after: str) -> None:
        with self.folder() as folder:
            answers = Answers(folder, column, self.visit.share(folder))
            key = answers.after(after, self.served.with_others(self.who, column))
        self.served.look_at(self.who, column, key)
        name = quote(column, safe="")
        self.redirect(self.visit.base + (f"/answer/{name}/{key}" if key else f"/question/{name}"))


class _Upload(Handler):
    @web.authenticated
    def get(self, upload_id: str) -> None:
        with self.folder() as folder:
            uploads = {one.id: one for one in folder.state.uploads}
            if upload_id not in uploads:
                raise LabError("This folder has no such upload.")
            self.write(folder.workspace.upload(uploads[upload_id].submission))
        self.set_header("Content-Type", "application/x-ipynb+json")
        self.set_attachment_header(f"{upload_id[:8]}.ipynb")


class _Output(Handler):
    """What the class page links to, made now if a save has taken it away."""

    @web.authenticated
    def get(self, name: str) -> None:
        with self.folder() as folder:
            if not folder.workspace.files.is_ours(name):
                folder.outputs.publish()
            if not folder.workspace.files.is_ours(name):
                raise LabError("This folder has no such file.")
            self.write((folder.path / name).read_bytes())
        if not name.endswith(".html"):
            self.set_header("Content-Type", "application/octet-stream")
            self.set_attachment_header(Path(name).name)


_ROUTES: list[tuple[Any, ...]] = [
    ("(?:gradebook|manage_students|manage_submissions)(?:/.*)?", _Page, {"view": views.queue_view}),
    ("student/([^/]+)", _Page, {"view": views.student_view}),
    ("question/([^/]+)", _Page, {"view": views.question_view}),
    ("answer/([^/]+)/([0-9a-f]+)", _Page, {"view": views.answer_view}),
    (r"files/class\.html", _Page, {"view": views.class_view}),
    (r"files/(grades\.(?:csv|xlsx)|return/[\w.-]+|feedback/[^/]+\.html)", _Output),
    ("save", _Save),
    ("preview", _Preview),
    ("next/([^/]+)/([0-9a-f]*)", _Next),
    ("upload/([0-9a-f]+)", _Upload),
    ("review/(.*)", web.StaticFileHandler, {"path": nbgraders_view.STATIC}),
    *nbgraders_view.ROUTES,
]


def add_routes(server: Any, default_name: str) -> None:
    """Put our pages into a Jupyter server that was started in the grading folder."""
    base_url, application = server.base_url.rstrip("/"), server.web_app
    application.settings[SERVED] = Served(Path.cwd(), default_name)
    application.add_handlers(
        ".*$", [(f"{base_url}/formgrader/{path}", *rest) for path, *rest in _ROUTES]
    )
    # Tornado has put them last but one. They go before nbgrader's, whichever was loaded first.
    rules = application.default_router.rules
    rules.insert(0, rules.pop(-2))
