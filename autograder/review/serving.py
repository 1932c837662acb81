"""What every route shares: who is asking, the open folder, and how a refusal is sent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote

from nbgrader.server_extensions.formgrader import base
from pydantic import ValidationError
from tornado import web

from autograder.core.rows import shorten
from autograder.grading.folder import GradingFolder
from autograder.review.saving import STALE_PAGE, NeedsAgreement, Overtaken
from autograder.review.views import Visit
from autograder.store.journal import journal_paths
from autograder.store.workspace import Workspace
from labcheck import LabError

SERVED = "w2vlab_served"
_LOOKING_SECONDS = 600


class Served:
    """The server's grading folder. It stays open, so that a save costs the same in any size of class."""

    def __init__(self, path: Path, default_name: str = "") -> None:
        self._workspace, self.default_name = Workspace(path), default_name
        self._folder: GradingFolder | None = None
        self._left_as: object = None
        self._looking: dict[str, tuple[str, str, float]] = {}

    @contextmanager
    def opened(self) -> Iterator[GradingFolder]:
        """Read again if anything else has written to it: `grade`, a merge, or a program that syncs."""
        with self._workspace.locked():
            if not self._folder or self._folder.is_stale or self._left_as != self._stamps():
                self._folder = GradingFolder(self._workspace)
                self._folder.commit()
            others = self._stamps()
            try:
                yield self._folder
            finally:
                # What has synced meanwhile must not pass for our own writing.
                own = {
                    name: one for name, one in self._stamps().items() if self._folder.writes(name)
                }
                self._left_as = others | own

    def look_at(self, who: str, column: str, key: str) -> None:
        self._looking[who] = column, key, time.monotonic()

    def with_others(self, who: str, column: str) -> set[str]:
        """The keys of the answers that other TAs have on their screens."""
        since, others = (
            time.monotonic() - _LOOKING_SECONDS,
            (v for k, v in self._looking.items() if k != who),
        )
        return {key for part, key, when in others if part == column and when > since}

    def _stamps(self) -> dict[str, object]:
        folder = self._workspace.folder
        paths = [
            *journal_paths(folder),
            folder / "state.json",
            self._workspace.gradebook,
            self._workspace.store,
        ]
        found = {
            path.relative_to(folder).as_posix(): path.stat() for path in paths if path.exists()
        }
        return {name: (one.st_ino, one.st_size, one.st_mtime_ns) for name, one in found.items()}


class Handler(base.BaseApiHandler):
    @property
    def served(self) -> Served:
        return self.settings[SERVED]

    @property
    def who(self) -> str:
        """Each browser has its own, so that TAs can share a server."""
        return shorten(self._choice("name"), 40) or self.served.default_name

    @property
    def visit(self) -> Visit:
        address, xsrf = f"{self.base_url}/formgrader", self.xsrf_token.decode()
        return Visit(address, xsrf, self.who, self._choice("share"), bool(self._choice("names")))

    @contextmanager
    def folder(self) -> Iterator[GradingFolder]:
        self.set_header("Cache-Control", "no-store")
        try:
            with self.served.opened() as folder:
                yield folder
        except Overtaken as error:
            self.refuse(str(error), number=error.number, seen=error.seen)
        except NeedsAgreement as error:
            self.refuse(str(error), moves=error.moves)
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
