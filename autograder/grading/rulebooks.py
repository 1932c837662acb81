"""Compare the course at hand with a grading folder's own rules."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.core.rules import Rulebook, Rules
from autograder.course.course import Course
from autograder.course.sources import assignment
from autograder.marking.marker import Marker
from autograder.notebook.released import read_released
from labcheck import LabError


def rulebook_of(course: Course, marker: Marker | None = None) -> Rulebook:
    settings = course.settings.model_dump(mode="json", exclude={"extensions"})
    solved = nbformat.v4.writes(_with_steady_ids(assignment(course)))
    rulebook = Rulebook(course.rules, solved, settings, released=read_released(course))
    if not marker:
        return rulebook
    references = json.loads(json.dumps([task.facts() for task in marker.tasks]))
    return replace(rulebook, references=references, marker_hash=marker.fingerprint())


def _with_steady_ids(notebook: NotebookNode) -> NotebookNode:
    for number, cell in enumerate(notebook.cells):
        if "id" in cell:
            cell.id = f"cell-{number}"
    return notebook


def refuse_another_term(
    ours: Rules, theirs: Rules, folder: Path, any_deadline: bool = False
) -> None:
    """`ours` are the folder's."""
    were, are = ours.calendar.deadline(), theirs.calendar.deadline()
    other_name = ours.name != theirs.name or (
        ours.term and ours.term.casefold() != theirs.term.casefold()
    )
    if other_name or (ours.calendar.is_far_from(are) and not any_deadline):
        was, now = (", ".join(filter(None, [rules.name, rules.term])) for rules in (ours, theirs))
        remedy = (
            ""
            if other_name
            else " If only the deadline was mistyped, grade an earlier download again with --accept."
        )
        raise LabError(
            f"{folder} holds the marks of {was}, due {were:%Y-%m-%d}. This is {now}, due {are:%Y-%m-%d}. "
            f"Nothing was changed. Each lab and term needs a folder of its own: name one with --out.{remedy}"
        )


def with_extensions(rulebook: Rulebook, of: Rulebook) -> Rulebook:
    calendar = rulebook.rules.calendar.extended(of.rules.calendar.extensions)
    return replace(rulebook, rules=replace(rulebook.rules, calendar=calendar))


def extension_changes(old: Rulebook, new: Rulebook) -> list[str]:
    calendar = new.rules.calendar
    before, after = old.rules.calendar.extensions, calendar.extensions
    changes = []
    for key in before | after:
        was, now = (
            f"{calendar.local(ends[key]):%Y-%m-%d %H:%M}" if key in ends else "none"
            for ends in (before, after)
        )
        if was != now:
            changes.append(f"the extension of {key}: {was} → {now}")
    return changes


def rule_changes(old: Rulebook, new: Rulebook) -> list[str]:
    before, after = dict(_flat(old.settings)), dict(_flat(new.settings))
    changes = [
        f"{key}: {before.get(key, 'none')} → {after.get(key, 'none')}"
        for key in before | after
        if before.get(key) != after.get(key)
    ]
    changes += extension_changes(old, new)
    if not changes and old.assignment != new.assignment:
        changes.append("the assignment's text")
    if old.references is not None and old.references != new.references:
        changes.append("what the tasks mark against: references, shares or tests")
    elif not changes and old.marker_hash != new.marker_hash:
        changes.append("another version of w2vlab")
    return changes


def _flat(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", f"{value:g}" if isinstance(value, float) else str(value)
