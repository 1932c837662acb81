"""The `w2vlab` command. Each command imports what it needs, so that --help answers at once."""

import atexit
import functools
import gc
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from labcheck import LabError

if TYPE_CHECKING:
    from autograder.course.course import Course

CourseFile = Annotated[
    Path | None, Option(metavar="FILE", help="default: ./course.toml, or else the installed one")
]
_OldCourseFile = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="only for a folder that an older w2vlab made: that term's course.toml"
    ),
]
_Jupyter = Annotated[
    list[str] | None, Option(metavar="OPTION", help="passed on, as in --jupyter=--no-browser")
]
Out = Annotated[Path, Option(metavar="DIR")]
_Unconfined = Annotated[
    bool,
    Option(
        "--unconfined",
        help="run students' code even if nothing can confine it; only for a disposable machine",
    ),
]
_Accept = Annotated[bool, Option("--accept", help="apply the listed changes to final marks")]

_app = Typer(
    help="A course pack on Word2Vec, and a grader for any nbgrader notebook.",
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def command(run: Callable[..., None]) -> Callable[..., None]:
    @_app.command(run.__name__.strip("_"))
    @functools.wraps(run)
    def guarded(**options: Any) -> None:
        try:
            run(**options)
        except (LabError, OSError) as error:
            print(f"w2vlab: {error}", file=sys.stderr)
            raise Exit(getattr(error, "exit_status", 1)) from None
        except KeyboardInterrupt as stop:
            print(f"\n{str(stop) or 'Stopped. Finished work is kept.'}", file=sys.stderr)
            raise Exit(130) from None

    return run


def load(path: Path | None) -> "Course":
    from autograder.course.loading import load_course

    return load_course(path)


@command
def _new(
    folder: Annotated[Path, Argument(help="for course.toml and solutions/")],
    notebook: Annotated[Path, Option("--from", metavar="NOTEBOOK", help="with answers and tests")],
) -> None:
    """Start a lab from an nbgrader source notebook."""
    from autograder.commands.new import new_lab

    new_lab(folder, notebook)


@command
def _start(folder: Path, course: CourseFile = None) -> None:
    """Lay out the students' folder. Files that are there already are kept."""
    from autograder.authoring import layout

    for name in layout.start(load(course), folder):
        print(f"Kept your {name}, which differs from the release. Delete it to get a new one.")
    begin = " Begin with its README.md." if (folder / "README.md").exists() else ""
    print(f"The lab is in {folder}.{begin}")


@command
def _lab(
    folder: Annotated[Path, Argument()] = Path("lab"),
    course: CourseFile = None,
    jupyter: _Jupyter = None,
) -> None:
    """Lay out the students' folder and open its first lesson in JupyterLab."""
    from autograder.commands.jupyter import run_jupyter_lab

    _start(folder, course)
    first = min(folder.glob("[0-9]*.ipynb"), default=None) or min(folder.glob("*.ipynb"))
    run_jupyter_lab(folder, f"/lab/tree/{first.name}", jupyter or [])


@command
def _grade(
    submissions: Annotated[Path, Argument(help="the LMS's zip, or a folder")],
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="the LMS's export, or a list: CSV or .xlsx")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="KIND=HEADER", help="name a column of the roster, such as time=Uploaded"),
    ] = None,
    jobs: Annotated[int | None, Option(min=1, help="default: one for each core")] = None,
    force: Annotated[bool, Option("--force", help="mark everyone again")] = False,
    student: Annotated[list[str] | None, Option(metavar="ID", help="mark this one again")] = None,
    accept: _Accept = False,
    unconfined: _Unconfined = False,
    out: Out = Path("grading"),
    course: CourseFile = None,
) -> None:
    """Mark an LMS download. Writes class.html, grades.csv, feedback/ and return/."""
    with _never_collected():
        from autograder.grading import pipeline

    pipeline.grade(
        submissions,
        out,
        load(course),
        roster,
        jobs,
        force,
        student or (),
        unconfined,
        accept,
        column or (),
    )


@command
def _formgrader(
    out: Out = Path("grading"),
    name: Annotated[str | None, Option(help="yours, for the history; default: your login")] = None,
    course: _OldCourseFile = None,
    jupyter: _Jupyter = None,
) -> None:
    """Settle the review queue, give marks and add comments, in nbgrader's formgrader."""
    from autograder.commands.formgrader import run_formgrader

    run_formgrader(out, course, name, jupyter or [])


@command
def _merge(
    copy: Annotated[Path, Argument(help="another TA's copy of the grading folder")],
    out: Out = Path("grading"),
    accept: _Accept = False,
    course: _OldCourseFile = None,
) -> None:
    """Bring another TA's decisions into your grading folder. Their copy is not changed."""
    from autograder.grading.folder import needs_course
    from autograder.grading.merging import merge

    merge(copy, out, load(course) if needs_course(out) else None, accept)


@command
def _sent(
    out: Out = Path("grading"),
    taken_back: Annotated[
        bool, Option("--taken-back", help="you have removed the marks that the class page lists")
    ] = False,
) -> None:
    """Record that return/marks.csv is uploaded. Later changes are listed against it."""
    from autograder.grading.sending import record_sent

    record_sent(out, taken_back)


@command
def _gradescope(
    out: Annotated[Path, Option(metavar="FILE.zip")] = Path("dist/gradescope.zip"),
    unconfined: _Unconfined = False,
    course: CourseFile = None,
) -> None:
    """Build the autograder bundle for Gradescope. It holds the answers."""
    from autograder.gradescope.bundle import build_bundle

    print(f"Wrote {build_bundle(load(course), out, unconfined)}")


@command
def _release(
    run_all: Annotated[bool, Option("--all", help="run the unchanged lessons too")] = False,
    course: CourseFile = None,
) -> None:
    """Regenerate notebooks/ and the student zip, after proving them."""
    from autograder.authoring.release import release
    from autograder.course.markers import marker_for_own_code

    loaded = load(course)
    print(
        f"Wrote notebooks/ and {release(loaded, marker_for_own_code(loaded).mark, run_all=run_all)}"
    )


@command
def _preview(
    part: Annotated[str | None, Option(help="only this part's mistakes")] = None,
    course: CourseFile = None,
) -> None:
    """Show what the solution, the blank and the known mistakes of a lab's own tasks would earn."""
    from autograder.authoring.preview import preview
    from autograder.course.markers import marker_for_own_code

    loaded = load(course)
    preview(loaded, marker_for_own_code(loaded), part)


@contextmanager
def _never_collected() -> Iterator[None]:
    """For imports. Searching nbgrader's modules for garbage would take a quarter of a rerun."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)  # or Python searches once more as it ends


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Chinese file name must not end a run
    # jsonschema would spend over a second building a grammar for IRIs, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    asked = (sys.argv[1:] if argv is None else argv)[:1]
    if not any([one.name] == asked for one in _app.registered_commands):
        for plugin in metadata.entry_points(group="autograder.commands"):
            plugin.load()  # a lab's own commands
    try:
        _app(argv, prog_name="w2vlab")
    except SystemExit as end:
        if end.code == 2:  # wrong usage
            raise
        return int(end.code or 0)
    return 0
