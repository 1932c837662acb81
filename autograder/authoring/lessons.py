"""Run every lesson that has changed, as students get it and with its answers."""

import hashlib

import nbformat
from nbformat import NotebookNode

from autograder.authoring.execution import ONE_CORE, execute_as_student, side_by_side
from autograder.authoring.layout import helper_files
from autograder.authoring.manifest import LessonRun, Manifest
from autograder.core.settings import Settings
from autograder.course.course import Course
from autograder.course.sources import source_notebooks
from labcheck import LabError
from labcheck.files import replacing


def prove_lessons(
    course: Course, files: dict[str, bytes], run_all: bool = False
) -> dict[str, LessonRun]:
    """Raise unless each lesson runs on the sample. Returns the record for the manifest."""
    versions = _versions(course, files)
    subjects_own = course.settings.model_dump(exclude=set(Settings.model_fields))
    beside = [subjects_own, [files[name] for name in course.settings.publish.files]]
    helper = helper_digest(course)
    now = {
        name: LessonRun(lesson=_digest([*map(_code, both.values()), beside]), helper=helper)
        for name, both in versions.items()
    }
    # A release that was refused keeps what did run, so that the next try is short.
    notes = course.root / "build" / "lessons-run.json"
    known = [] if run_all else [Manifest.read(course, notes), Manifest.read(course)]
    proved = {
        name: run
        for manifest in known
        for name, run in manifest.lessons_run.items()
        if name in now and run.lesson == now[name].lesson
    }
    changed = [name for name in now if name not in proved]
    if old := [name for name, run in proved.items() if run.helper != helper]:
        print(
            f"Note: w2vlab/ has changed since the last release. {len(old)} unchanged lessons are not "
            "run again; `make release ALL=1` runs every lesson."
        )
    if changed:
        print(f"Running the lessons that changed, on the sample: {', '.join(changed)}", flush=True)

    def run(name: str) -> str:
        for version, notebook in versions[name].items():
            strict = "1" if version == "with its answers" else ""
            try:
                execute_as_student(course, notebook, files, W2VLAB_STRICT_CHECKS=strict, **ONE_CORE)
            except LabError as error:
                raise LabError(f"solutions/{name}.ipynb, {version}: {error}") from None
        return name

    for name in side_by_side(run, changed):
        print(f"  {name} runs, with and without its answers.", flush=True)
        proved[name] = now[name]
        with replacing(notes) as scratch:
            scratch.write_bytes(Manifest(lessons_run=proved).content())
    return now


def helper_digest(course: Course) -> str:
    return _digest(helper_files(course))


def _versions(course: Course, files: dict[str, bytes]) -> dict[str, dict[str, NotebookNode]]:
    versions = {}
    for name, solved in source_notebooks(course).items():
        blank = nbformat.reads(files[f"{name}.ipynb"].decode(), as_version=4)
        if name != course.name:
            differs = _code(blank) != _code(solved)
            versions[name] = {"with its answers": solved}
            versions[name] |= {"as students get it": blank} if differs else {}
    return versions


def _code(notebook: NotebookNode) -> list[tuple[str, list[str]]]:
    """All that a run depends on. A change in the prose cannot break it."""
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return [(cell.source, cell.metadata.get("tags", [])) for cell in cells]


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
