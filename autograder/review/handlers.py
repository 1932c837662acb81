"""The server's routes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel
from tornado import web

from autograder.grading.outputs import is_published
from autograder.review import nbgraders_view, views
from autograder.review.actions import Change, act, decisions_for, store
from autograder.review.class_actions import ItemChange, change_item, deal
from autograder.review.desk import Desk
from autograder.review.pile import Pile
from autograder.review.serving import DEFAULT_NAME, DESK, STALE_PAGE, Handler
from autograder.review.student import Student
from autograder.store.shares import By
from w2vlab import LabError


class _Save(BaseModel):
    version: str
    changes: list[Change]
    twins: list[str] = []  # the identical answers that get the same


class _Dealing(BaseModel):
    names: str
    by: By


class _Page(Handler):
    def initialize(self, view: Callable[..., str]) -> None:
        self.view = view

    @web.authenticated
    def get(self, *names: str) -> None:
        with self.folder() as folder:
            self.write(self.view(folder, self.visit, *names))

    def asked_for(self, student: Student) -> _Save:
        asked = _Save.model_validate(self.get_json_body())
        if asked.version != student.version:
            raise LabError(STALE_PAGE)
        return asked


class _Class(_Page):
    @web.authenticated
    def put(self) -> None:
        with self.folder() as folder:
            asked = _Dealing.model_validate(self.get_json_body())
            self.write({"warning": deal(folder, self.who, asked.names, asked.by)})


class _Student(_Page):
    @web.authenticated
    def put(self, student_id: str) -> None:
        with self.folder() as folder:
            case = folder.ledger.find(student_id)
            changes = self.asked_for(Student(folder, case)).changes
            warning = act(folder, self.who, student_id, *changes)
            row = folder.ledger.rows.get(case.student_id)
            matters = [case.matter(one.kind, one.part) for one in changes]
            self.write(
                {
                    "row": row
                    and {"status": row.status, "total": row.total, "open": list(row.open_parts)},
                    "has_a_page": case.student_id in folder.ledger.everyone,
                    "shown": list(map(folder.decisions.shown, matters)),
                    "warning": warning,
                }
            )


class _Question(_Page):
    @web.authenticated
    def put(self, column: str) -> None:
        with self.folder() as folder:
            change = ItemChange.model_validate(self.get_json_body())
            key, warning = change_item(folder, self.who, column, change)
            self.write({"id": key, "warning": warning})


class _Answer(_Page):
    @web.authenticated
    def get(self, column: str, ticket: str) -> None:
        self.desk.look_at(self.who, column, ticket)
        super().get(column, ticket)

    @web.authenticated
    def put(self, column: str, ticket: str) -> None:
        with self.folder() as folder:
            pile = Pile(folder, column)
            asked = self.asked_for(student := pile.student(ticket))
            wanted = decisions_for(folder.ledger, student.case, asked.changes, self.who)
            if asked.twins and set(asked.twins) - set(pile.twins(ticket)):
                raise LabError("Some of the identical answers have been marked. Reload this page.")
            given = [one for one in asked.changes if one.typed or one.ticked is not None]
            for twin in map(pile.student, dict.fromkeys(asked.twins)):
                same = [replace(one, shown=twin.shown(one.kind, one.part)) for one in given]
                wanted += decisions_for(folder.ledger, twin.case, same, self.who)
            self.write({"warning": store(folder, wanted)})


class _Next(Handler):
    @web.authenticated
    def get(self, column: str, after: str) -> None:
        with self.folder() as folder:
            pile = Pile(folder, column, self.visit.share(folder))
            ticket = pile.after(after, self.desk.with_others(self.who, column))
        self.desk.look_at(self.who, column, ticket)
        name = quote(column, safe="")
        self.redirect(
            self.visit.base + (f"/answer/{name}/{ticket}" if ticket else f"/question/{name}")
        )


class _Upload(Handler):
    @web.authenticated
    def get(self, upload_id: str) -> None:
        with self.folder() as folder:
            uploads = {one.id: one for record in folder.state.students for one in record.uploads}
            if upload_id not in uploads:
                raise LabError("This folder has no such upload.")
            self.write(folder.workspace.upload(uploads[upload_id].submission))
        self.set_header("Content-Type", "application/x-ipynb+json")
        self.set_attachment_header(f"{upload_id[:8]}.ipynb")


class _Output(Handler):
    """The class page and what it links to, written now if a save has taken them away."""

    @web.authenticated
    def get(self, name: str) -> None:
        with self.folder() as folder:
            if not is_published(folder.workspace):
                folder.publish()
            path = folder.path / name
            if path.resolve().parent not in {
                folder.path / one for one in ("", "return", "feedback")
            }:
                raise LabError("This folder has no such file.")
            self.write(path.read_bytes())
        if path.suffix != ".html":
            self.set_header("Content-Type", "application/octet-stream")
            self.set_attachment_header(path.name)


_OUTPUTS = r"class\.html|grades\.(?:csv|xlsx)|return/[\w.-]+|feedback/[^/]+\.html"
_ROUTES: list[tuple[Any, ...]] = [
    (
        "(?:gradebook|manage_students|manage_submissions)(?:/.*)?",
        _Class,
        {"view": views.class_view},
    ),
    ("student/([^/]+)", _Student, {"view": views.student_view}),
    ("question/([^/]+)", _Question, {"view": views.question_view}),
    ("answer/([^/]+)/([0-9a-f]+)", _Answer, {"view": views.answer_view}),
    ("next/([^/]+)/([0-9a-f]*)", _Next),
    ("upload/([0-9a-f]+)", _Upload),
    (f"files/({_OUTPUTS})", _Output),
    ("review/(.*)", web.StaticFileHandler, {"path": nbgraders_view.STATIC}),
    *nbgraders_view.ROUTES,
]


def add_routes(server: Any, default_name: str) -> None:
    """Put our pages into a Jupyter server that was started in the grading folder."""
    base_url, application = server.base_url.rstrip("/"), server.web_app
    application.settings.update({DEFAULT_NAME: default_name, DESK: Desk(Path.cwd())})
    application.add_handlers(
        ".*$", [(f"{base_url}/formgrader/{path}", *rest) for path, *rest in _ROUTES]
    )
    # Tornado has put them last but one. They go before nbgrader's, whichever was loaded first.
    rules = application.default_router.rules
    ours = rules.pop(-2)
    rules.insert(0, ours)
