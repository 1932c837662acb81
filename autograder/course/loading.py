"""Read course.toml, and name its mistakes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.core.settings import Settings, did_you_mean, read_settings
from autograder.course.course import Course, Subject, switched_on
from autograder.course.sources import own_columns
from autograder.places import INSTALLED_PACK
from w2vlab import LabError


def read_course(path: Path | None, subject: Subject) -> Course:
    """The given course.toml, or else the one in this folder, or else the installed one."""
    if borrowed := path is None and not Path("course.toml").is_file():
        path = INSTALLED_PACK
    path = path or Path()
    if path.is_dir():
        path /= "course.toml"
    settings = read_settings(path, subject.settings)
    columns = (column for task in switched_on(subject, settings) for column in task.columns)
    mistakes = [
        f"points.{column} is missing." for column in columns if column not in settings.points
    ]
    mistakes += [*_share_mistakes(settings, subject), *settings.mistakes()]
    if mistakes:
        raise LabError("\n".join(f"{path}: {mistake}" for mistake in mistakes))

    root = path.resolve().parent
    if borrowed or not (root / "solutions").is_dir():
        lacking = "course.toml in this folder" if borrowed else f"solutions/ beside {path}"
        # Not to stderr: plain nbgrader gives 0 to a test cell that writes there.
        print(f"There is no {lacking}, so the one in {INSTALLED_PACK} is used.")
        root, borrowed = INSTALLED_PACK, True
    # An instructor's own question keeps its name, even if an optional task has that name too.
    own = own_columns(Course.of(subject, settings, root, path))
    tasks = tuple(t for t in subject.tasks if not (t.optional and own & t.columns.keys()))
    return Course.of(replace(subject, tasks=tasks), settings, root, path.resolve(), borrowed)


def _share_mistakes(settings: Settings, subject: Subject) -> Iterator[str]:
    """A table names every check, so that none is dropped because it was forgotten."""
    known = {column: checks for task in subject.tasks for column, checks in task.shares.items()}
    for column, weights in settings.shares.items():
        if column not in known:
            hint = did_you_mean(column, known) or f" These have: {', '.join(known)}."
            yield f"shares.{column} is not a part that has shares.{hint}"
            continue
        checks = known[column]
        for check in (check for check in weights if check not in checks):
            hint = did_you_mean(check, checks) or f" The checks are: {', '.join(checks)}."
            yield f"shares.{column}.{check} is not a check.{hint}"
        for check in (check for check in checks if check not in weights):
            yield f"shares.{column}.{check} is missing. Give it 0 if it should not count."
        if weights and not any(weights.values()):
            yield f"shares.{column} are all 0. To drop the part, write points.{column} = 0."
