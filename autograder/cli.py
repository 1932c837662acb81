"""The `w2vlab` command. Each command imports what it needs, so that --help answers at once."""

import atexit
import functools
import gc
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from w2vlab import LabError

if TYPE_CHECKING:
    from autograder.course.course import Course

CORPUS_HELP = "text8, sample, or a text file, an archive of one, or a folder"
_CourseFile = Annotated[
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
_Corpus = Annotated[str | None, Option(help=CORPUS_HELP)]
_Out = Annotated[Path, Option(metavar="DIR")]
_Unconfined = Annotated[
    bool,
    Option(
        "--unconfined",
        help="run students' code even if nothing can confine it; only for a disposable machine",
    ),
]
_Accept = Annotated[bool, Option("--accept", help="apply the listed changes to final marks")]
_Recipe = StrEnum("_Recipe", ["lecture", "fast"])

_app = Typer(
    help="The Word2Vec lab's course pack.",
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _command(run: Callable[..., None]) -> Callable[..., None]:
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


def _load(path: Path | None) -> "Course":
    from autograder.tasks import load_course

    return load_course(path)


@_command
def _start(folder: Path, course: _CourseFile = None) -> None:
    """Lay out the students' folder. Files that are there already are kept."""
    from autograder.authoring import layout

    for name in layout.start(_load(course), folder):
        print(f"Kept your {name}, which differs from the release. Delete it to get a new one.")
    print(f"The lab is in {folder}. Begin with its README.md.")


@_command
def _lab(
    folder: Annotated[Path, Argument()] = Path("lab"),
    course: _CourseFile = None,
    jupyter: _Jupyter = None,
) -> None:
    """Lay out the students' folder and open its first lesson in JupyterLab."""
    from autograder.commands.jupyter import run_jupyter_lab

    _start(folder, course)
    first = min(folder.glob("[0-9]*.ipynb"), default=None) or min(folder.glob("*.ipynb"))
    run_jupyter_lab(folder, f"/lab/tree/{first.name}", jupyter or [])


@_command
def _handin(
    notebook: Path,
    student_id: str,
    anyway: Annotated[bool, Option("--anyway", help="copy unfinished work too")] = False,
) -> None:
    """Check a saved assignment and copy it to its hand-in name."""
    from w2vlab.handin import hand_in

    hand_in(student_id, notebook=notebook, anyway=anyway)


@_command
def _train(
    out: _Out,
    recipe: _Recipe = _Recipe.lecture,
    corpus: _Corpus = None,
    seed: int = 0,
    effort: Annotated[float, Option(help="with the fast recipe: this many times the work")] = 1.0,
    device: Annotated[str | None, Option(help="cpu, cuda or mps; default: the best")] = None,
    course: _CourseFile = None,
) -> None:
    """Train vectors. Writes curve.csv and vectors.bin."""
    from autograder.commands.train import train_recipe

    train_recipe(recipe, corpus, out, seed, course, effort, device)


@_command
def _grade(
    submissions: Annotated[Path, Argument(help="the LMS's zip, or a folder")],
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="the LMS's export, or a list: CSV or .xlsx")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="KIND=HEADER", help="name a column of the roster, such as mark=Word2Vec"),
    ] = None,
    jobs: Annotated[int | None, Option(min=1, help="default: one for each core")] = None,
    force: Annotated[bool, Option("--force", help="mark everyone again")] = False,
    student: Annotated[list[str] | None, Option(metavar="ID", help="mark this one again")] = None,
    accept: _Accept = False,
    unconfined: _Unconfined = False,
    out: _Out = Path("grading"),
    course: _CourseFile = None,
) -> None:
    """Mark an LMS download. Writes class.html, grades.csv, feedback/ and return/."""
    with _never_collected():
        from autograder.grading import pipeline

    pipeline.grade(
        submissions,
        out,
        _load(course),
        roster,
        jobs,
        force,
        student or (),
        unconfined,
        accept,
        column or (),
    )


@_command
def _formgrader(
    out: _Out = Path("grading"),
    name: Annotated[str | None, Option(help="yours, for the history; default: your login")] = None,
    course: _OldCourseFile = None,
    jupyter: _Jupyter = None,
) -> None:
    """Settle the review queue, give marks and add comments, in nbgrader's formgrader."""
    from autograder.commands.formgrader import run_formgrader

    run_formgrader(out, course, name, jupyter or [])


@_command
def _merge(
    copy: Annotated[Path, Argument(help="another TA's copy of the grading folder")],
    out: _Out = Path("grading"),
    accept: _Accept = False,
    course: _OldCourseFile = None,
) -> None:
    """Bring another TA's decisions into your grading folder. Their copy is not changed."""
    from autograder.grading.folder import needs_course
    from autograder.grading.merging import merge

    merge(copy, out, _load(course) if needs_course(out) else None, accept)


@_command
def _sent(
    out: _Out = Path("grading"),
    taken_back: Annotated[
        bool, Option("--taken-back", help="you have removed the marks that the class page lists")
    ] = False,
) -> None:
    """Record that return/marks.csv is uploaded. Later changes are listed against it."""
    from autograder.grading.sending import record_sent

    record_sent(out, taken_back)


@_command
def _gradescope(
    out: Annotated[Path, Option(metavar="FILE.zip")] = Path("dist/gradescope.zip"),
    unconfined: _Unconfined = False,
    course: _CourseFile = None,
) -> None:
    """Build the autograder bundle for Gradescope. It holds the answers."""
    from autograder.gradescope.bundle import build_bundle

    print(f"Wrote {build_bundle(_load(course), out, unconfined)}")


@_command
def _release(
    run_all: Annotated[bool, Option("--all", help="run the unchanged lessons too")] = False,
    course: _CourseFile = None,
) -> None:
    """Regenerate notebooks/ and the student zip, after proving them."""
    from autograder.authoring.release import release
    from autograder.course.markers import marker_for_own_code

    loaded = _load(course)
    print(
        f"Wrote notebooks/ and {release(loaded, marker_for_own_code(loaded).mark, run_all=run_all)}"
    )


@_command
def _preview(
    part: Annotated[str | None, Option(help="only this part's mistakes")] = None,
    course: _CourseFile = None,
) -> None:
    """Show what the solution, the blank and each known mistake would earn."""
    from autograder.authoring.preview import preview
    from autograder.course.markers import marker_for_own_code

    loaded = _load(course)
    preview(loaded, marker_for_own_code(loaded), part)


@_command
def _reference(
    corpus: _Corpus = None,
    seeds: Annotated[int | None, Option(min=1)] = None,
    course: _CourseFile = None,
) -> None:
    """Regenerate the reference loss curves: one corpus's, or the sample's and the grading run's."""
    from autograder.course.sources import assignment
    from autograder.tasks.word2vec.reference import regenerate

    loaded = _load(course)
    print(f"Wrote {regenerate(loaded, assignment(loaded), corpus, seeds)}")
    for task in () if corpus else loaded.tasks:
        for path in task.regenerate(loaded):
            print(f"Wrote {path}")


@_command
def _site(
    corpus: _Corpus = "sample", out: _Out = Path("build/site"), course: _CourseFile = None
) -> None:
    """Build a static site of the executed lessons, without answers."""
    from autograder.authoring.site import build_site
    from autograder.course.markers import marker_for_own_code

    loaded, path = _load(course), Path(corpus or "sample")
    source = str(path.resolve() if path.exists() else path)
    print(f"Open {build_site(loaded, out, marker_for_own_code(loaded).mark, W2VLAB_CORPUS=source)}")


@_command
def _demo(
    every_lesson: Annotated[bool, Option("--all", help="run every lesson, not only one")] = False,
    out: _Out = Path("build/demo"),
    course: _CourseFile = None,
) -> None:
    """Run a lesson, the release and a synthetic class on the sample."""
    from autograder.commands.demo import run_demo

    run_demo(_load(course), out, every_lesson)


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
    try:
        _app(argv, prog_name="w2vlab")
    except SystemExit as end:
        if end.code == 2:  # wrong usage
            raise
        return int(end.code or 0)
    return 0
