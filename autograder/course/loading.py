"""Read course.toml, and name its mistakes."""

import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.core.settings import Settings, did_you_mean, read_tables, settings_from
from autograder.course.course import Course, Subject, is_on
from autograder.places import INSTALLED_PACK, PACKS_PACKAGE
from autograder.upgrades.course_file import package_of
from labcheck import LabError


def load_course(path: Path | None = None) -> Course:
    """The given course.toml, or else the one in this folder, or else the installed one."""
    if borrowed := path is None and not Path("course.toml").is_file():
        path = INSTALLED_PACK
    path = path or Path()
    if path.is_dir():
        path /= "course.toml"
    tables = read_tables(path)
    subject = _subject(package_of(tables), path)
    settings = settings_from(tables, path, subject.settings)
    columns = (c for task in subject.tasks if is_on(task, settings) for c in task.columns)
    mistakes = [
        f"points.{column} is missing." for column in columns if column not in settings.points
    ]
    mistakes += [*_share_mistakes(settings, subject), *settings.mistakes()]
    if mistakes:
        raise LabError("\n".join(f"{path}: {mistake}" for mistake in mistakes))

    root = path.resolve().parent
    if borrowed or not (root / "solutions").is_dir():
        lacking = "course.toml in this folder" if borrowed else f"solutions/ beside {path}"
        if subject.package != PACKS_PACKAGE:
            raise LabError(f"There is no {lacking}.")
        # Not to stderr: plain nbgrader gives 0 to a test cell that writes there.
        print(f"There is no {lacking}, so the one in {INSTALLED_PACK} is used.")
        root, borrowed = INSTALLED_PACK, True
    return Course.of(subject, settings, root, path.resolve(), borrowed)


def _subject(package: Any, path: Path) -> Subject:
    if not package or not str(package).isidentifier():
        return Subject()
    try:
        return importlib.import_module(f"{package}.lab").SUBJECT
    except ModuleNotFoundError as error:
        raise LabError(
            f"{path}: lab.package is {package}, which cannot be loaded: {error}."
        ) from None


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
