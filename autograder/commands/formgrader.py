"""`w2vlab formgrader`. Its Jupyter server loads this module as an extension."""

import getpass
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.commands.jupyter import run_jupyter_lab
from autograder.course.loading import load_course
from autograder.grading.folder import needs_course
from autograder.grading.gate import Waiting
from autograder.grading.pipeline import refresh

_NAME_VARIABLE = "W2VLAB_TA"


def run_formgrader(
    out: Path, course_file: Path | None, name: str | None, jupyter_options: list[str]
) -> None:
    with suppress(Waiting):  # the first page says so
        refresh(out, load_course(course_file) if needs_course(out) else None)
    print("Press Ctrl+C here to finish. That writes the return files, and so does the class page.")
    options = [
        f"--ServerApp.jpserver_extensions={__name__}=True",
        # Left alone, the formgrader sets the login cookie for its first page only.
        "--IdentityProvider.cookie_options=path=/",
        *jupyter_options,
    ]
    run_jupyter_lab(
        out, "/formgrader/gradebook", options, **({_NAME_VARIABLE: name} if name else {})
    )
    refresh(out)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from autograder.review.handlers import add_routes

    add_routes(server, os.environ.get(_NAME_VARIABLE) or getpass.getuser())
