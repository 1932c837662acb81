"""IPython, so that a student's statements mean what they meant in Jupyter."""

import builtins
import re
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

_INSTALLER = re.compile(r"\b(pip3?|conda|mamba|micromamba|uv|apt|apt-get)\b")


class Shell(InteractiveShell):
    """It has no screen, and installs nothing."""

    @classmethod
    def started(cls) -> "Shell":
        shell = cls.instance(config=Config({"HistoryManager": {"enabled": False}}))
        builtins.get_ipython = shell.get_ipython  # type: ignore[attr-defined]
        return shell

    def execute(self, source: str, namespace: dict[str, Any]) -> None:
        if self.user_ns is not namespace:
            self.init_create_namespaces(user_ns=namespace)
            self.init_user_ns()
            self.init_sys_modules()
        self.run_cell(source, silent=True).raise_error()

    def system(self, cmd: str) -> None:
        if not _INSTALLER.search(cmd):
            self.system_raw(cmd)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return super().getoutput("true" if _INSTALLER.search(cmd) else cmd, split, depth + 1)

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        return "inline", "agg"

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Nobody would read it, and colouring it is slow."""
