"""What every route shares: who is asking, the open folder, and how a refusal is sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn
from urllib.parse import unquote

from nbgrader.server_extensions.formgrader import base
from pydantic import ValidationError
from tornado import web

from autograder.core.decisions import Kind
from autograder.core.rows import shorten
from autograder.grading.folder import GradingFolder
from autograder.review.actions import Overtaken
from autograder.review.class_actions import NeedsAgreement
from autograder.review.desk import Desk
from autograder.review.views import Visit
from w2vlab import LabError

DEFAULT_NAME, DESK = "w2vlab_default_name", "w2vlab_desk"
STALE_PAGE = "The upload, its automatic marks or the points have changed. Reload this page."
BOXES = {Kind.MARK: "manual_score", Kind.EXTRA: "extra_credit", Kind.COMMENT: "manual_comment"}


class Handler(base.BaseApiHandler):
    @property
    def desk(self) -> Desk:
        return self.settings[DESK]

    @property
    def who(self) -> str:
        """Each browser has its own, so that TAs can share a server."""
        return shorten(self._choice("name"), 40) or self.settings[DEFAULT_NAME]

    @property
    def visit(self) -> Visit:
        address, xsrf = f"{self.base_url}/formgrader", self.xsrf_token.decode()
        return Visit(address, xsrf, self.who, self._choice("share"), bool(self._choice("names")))

    @contextmanager
    def folder(self) -> Iterator[GradingFolder]:
        self.set_header("Cache-Control", "no-store")
        try:
            with self.desk.opened() as folder:
                yield folder
        except Overtaken as error:
            box = BOXES.get(error.kind, "")
            self.refuse(str(error), shown=error.shown, value=error.value, box=box, kind=error.kind)
        except NeedsAgreement as error:
            self.refuse(str(error), changes=error.changes)
        except ValidationError:
            self.refuse(STALE_PAGE)
        except (LabError, OSError) as error:
            self.refuse(str(error))
        finally:
            if book := self.settings.get("nbgrader_gradebook"):  # it may be another file by now
                book.close()
                self.settings["nbgrader_gradebook"] = None

    def refuse(self, message: str, **more: Any) -> NoReturn:
        self.set_status(409)
        if self.request.method == "GET":
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            raise web.Finish(message)
        raise web.Finish({"message": message, **more})

    def _choice(self, name: str) -> str:
        return unquote(self.get_cookie(f"w2vlab_{name}", ""))
