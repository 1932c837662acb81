"""The `w2vlab` command. Each command imports what it needs, so that --help answers at once."""

import argparse
import io
import signal
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from w2vlab import LabError

if TYPE_CHECKING:
    from autograder.course import Course

Arguments = argparse.Namespace
CORPUS_HELP = "text8, sample, or a .txt, .gz or .zip file or a folder"


def _course(arguments: Arguments) -> "Course":
    from autograder.course import load_course

    return load_course(arguments.course)


def start(arguments: Arguments) -> None:
    """lay out the students' folder; files that are there already are kept"""
    from autograder import layout

    for name in layout.start(_course(arguments), arguments.folder):
        print(f"Kept your {name}, which differs from the release. Delete it to get a new one.")
    print(f"The lab is in {arguments.folder}. Begin with its README.md.")


def lab(arguments: Arguments) -> None:
    """lay out the students' folder and open its first lesson in JupyterLab"""
    start(arguments)
    first = min(arguments.folder.glob("[0-9]*.ipynb")).name
    _jupyter_lab(arguments.folder, f"/lab/tree/{first}", arguments.jupyter)


def handin(arguments: Arguments) -> None:
    """check a saved assignment and copy it to its hand-in name"""
    from w2vlab._support.handin import hand_in

    hand_in(arguments.student_id, notebook=arguments.notebook)


def train(arguments: Arguments) -> None:
    """train vectors; writes curve.csv and vectors.bin"""
    from autograder.training import train_recipe

    train_recipe(
        arguments.recipe, arguments.corpus, arguments.out, arguments.seed, arguments.course
    )


def grade(arguments: Arguments) -> None:
    """mark an LMS download; writes grades.csv, feedback/ and class.html"""
    from autograder import grading

    course = _course(arguments)
    grading.grade(arguments.submissions, arguments.out, course, arguments.roster, arguments.jobs)


def formgrader(arguments: Arguments) -> None:
    """override marks and add comments in nbgrader's formgrader"""
    from autograder import grading

    course = _course(arguments)
    if not (arguments.out / "state.json").exists():
        raise LabError(f"Nothing has been graded in {arguments.out}. Run `make grade` first.")
    print("When you have finished, press Ctrl+C here to update grades.csv and the feedback.")
    page = f"/formgrader/gradebook/{course.name}/{course.name}"
    # Left alone, the formgrader sets the login cookie for its first page only.
    _jupyter_lab(
        arguments.out, page, ["--IdentityProvider.cookie_options=path=/", *arguments.jupyter]
    )
    grading.refresh(arguments.out, course)


def release(arguments: Arguments) -> None:
    """regenerate notebooks/ and the student zip, after proving them"""
    from autograder import release

    print(f"Wrote notebooks/ and {release.release(_course(arguments))}")


def reference(arguments: Arguments) -> None:
    """regenerate the reference loss curves"""
    from autograder.reference import regenerate

    print(f"Wrote {regenerate(_course(arguments), arguments.corpus, arguments.seeds)}")


def site(arguments: Arguments) -> None:
    """build a static site of the executed lessons, without answers"""
    from autograder.site import build_site

    corpus = (
        Path(arguments.corpus).resolve() if Path(arguments.corpus).exists() else arguments.corpus
    )
    print(f"Open {build_site(_course(arguments), arguments.out, str(corpus))}")


def demo(arguments: Arguments) -> None:
    """run the lessons, the release and a synthetic class on the sample"""
    from autograder.demo import run_demo

    run_demo(_course(arguments), arguments.out)


def _jupyter_lab(folder: Path, page: str, options: list[str]) -> None:
    command = [sys.executable, "-m", "jupyterlab", "-y", f"--LabApp.default_url={page}", *options]
    with subprocess.Popen(command, cwd=folder) as server:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: server.terminate())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if server.returncode > 0:
        raise LabError("JupyterLab stopped with an error. Its messages are above.")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="w2vlab", description="The Word2Vec lab's course pack.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add = {}
    for run in (start, lab, handin, train, grade, formgrader, release, reference, site, demo):
        command = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        command.set_defaults(run=run)
        add[run] = command.add_argument
        if run is not handin:
            add[run](
                "--course",
                type=Path,
                metavar="FILE",
                help="default: ./course.toml, or else the installed one",
            )
        if run in (lab, formgrader):
            add[run](
                "--jupyter",
                action="append",
                default=[],
                metavar="OPTION",
                help="passed on, as in --jupyter=--no-browser",
            )
    add[start]("folder", type=Path)
    add[lab]("folder", type=Path, nargs="?", default=Path("lab"))
    add[handin]("notebook", type=Path)
    add[handin]("student_id")
    add[train]("--recipe", choices=["lecture", "fast"], default="lecture")
    add[train]("--corpus", help=CORPUS_HELP)
    add[train]("--out", type=Path, required=True, metavar="DIR")
    add[train]("--seed", type=int, default=0)
    add[grade]("submissions", type=Path, help="the LMS's zip, or a folder")
    add[grade](
        "--roster",
        type=Path,
        metavar="CSV",
        help="student_id, and optionally name and submitted_at",
    )
    add[grade]("--jobs", type=_positive, help="default: one for each core")
    add[reference]("--corpus", help=f"{CORPUS_HELP} (default: the sample and the grading run)")
    add[reference]("--seeds", type=_positive)
    add[site]("--corpus", default="sample", help=CORPUS_HELP)
    for run, out in (
        (grade, "grading"),
        (formgrader, "grading"),
        (site, "build/site"),
        (demo, "build/demo"),
    ):
        add[run]("--out", type=Path, default=Path(out), metavar="DIR", help=f"default: {out}")
    return parser


def main(argv: list[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Chinese file name must not end a run
    try:
        arguments.run(arguments)
    except (LabError, OSError) as error:
        print(f"w2vlab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print(f"\n{str(stop) or 'Stopped. Finished work is kept.'}", file=sys.stderr)
        return 130
    return 0
