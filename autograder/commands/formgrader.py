"""`w2vlab formgrader`. Its Jupyter server loads this module as an extension."""

import os
from pathlib import Path
from typing import Any

from autograder.commands.jupyter import run_jupyter_lab
from autograder.grading.pipeline import refresh
from autograder.store.state import load_state
from autograder.tasks import load_course
from w2vlab import LabError

_COURSE_VARIABLE = "W2VLAB_FORMGRADER_COURSE"  # tells the server which course.toml to use


def run_formgrader(out: Path, course_file: Path | None, jupyter_options: list[str]) -> None:
    if not load_state(out):
        raise LabError(f"Nothing has been graded in {out}. Run `make grade` first.")
    refresh(out, load_course(course_file))
    local = Path("course.toml")
    named = course_file or (local if local.is_file() else None)
    print("The output files are rewritten whenever you save. Press Ctrl+C here to finish.")
    options = [
        f"--ServerApp.jpserver_extensions={__name__}=True",
        # Left alone, the formgrader sets the login cookie for its first page only.
        "--IdentityProvider.cookie_options=path=/",
        *jupyter_options,
    ]
    variables = {_COURSE_VARIABLE: str(named.resolve()) if named else ""}
    run_jupyter_lab(out, "/formgrader/gradebook", options, **variables)
    refresh(out, load_course(course_file))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from autograder.review.handlers import add_routes

    named = os.environ[_COURSE_VARIABLE]
    add_routes(server, lambda: load_course(Path(named) if named else None))
