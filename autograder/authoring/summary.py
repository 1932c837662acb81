"""What the release tells the instructor."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator

from tabulate import tabulate

from autograder.course.course import Course
from autograder.notebook.handout import Handout

_WIDTH = 100


def rubric_text(course: Course) -> str:
    """With each check's share, from the settings that the grader reads."""
    lab, due = course.settings.lab, f"due {course.calendar.deadline():%Y-%m-%d (%a) %H:%M %Z}"
    heading = ", ".join(filter(None, [lab.name, lab.term, *course.settings.particulars(), due]))
    rows = []
    for column, points in course.points.items():
        shares = course.shares.get(column, {}).items()
        checks = [
            f"- {check}: {share * points:.3g} ({100 * share:.3g}%)" for check, share in shares
        ]
        rows.append(
            [column, points, "\n".join([*textwrap.wrap(course.rubric[column], 80), *checks])]
        )
    rows.append(["total", sum(course.points.values()), ""])
    return f"{heading}:\n{textwrap.indent(tabulate(rows, tablefmt='plain'), '  ')}"


def left_out_text(names: list[str]) -> str:
    lead = "Left out, because [publish] in course.toml does not list them:"
    return "\n  ".join([lead, *names]) + "\n" if names else ""


def published_text(files: dict[str, bytes]) -> str:
    return _wrapped("Published: ", _listed(files))


def changes_text(
    last: dict[str, bytes],
    files: dict[str, bytes],
    last_zip: dict[str, bytes],
    only_zipped: dict[str, bytes],
) -> str:
    """`last` is notebooks/. What is only in the zip can be compared where that zip still lies."""
    if not last:
        return "This is the first release."
    if last_zip:
        last, files = last_zip | last, only_zipped | files
    groups = {
        "New": [name for name in files if name not in last],
        "Changed": [name for name in files if last.get(name, files[name]) != files[name]],
        "Removed": [name for name in last if name not in files],
    }
    lines = [_wrapped(f"  {what}: ", _listed(names)) for what, names in groups.items() if names]
    if not lines:
        return f"Nothing{'' if last_zip else ' in notebooks/'} has changed since the last release."
    return "\n".join(["Since the last release:", *lines])


def graded_changes(handout: Handout, last_assignment: bytes) -> Iterator[str]:
    """What it means for the students who already have the last release."""
    stamp = handout.stamped(last_assignment)
    for column, part in handout.parts.items():
        kept = handout.released.get(column, {}).get(part.version)
        if stamp.get(column, part.version) != part.version:
            fate = "is marked by its own guide" if part.guide else "goes to a TA if it loses marks"
            yield f"This release changes the graded part {column}. An answer to the last one {fate}."
        elif kept and kept.guide != part.guide:
            yield f"This release changes the marking guide of {column}, for every student."


def _listed(names: Iterable[str]) -> str:
    """A folder with many files is counted."""
    names = list(names)
    counts = Counter(name.partition("/")[0] for name in names)
    tops = ((name, name.partition("/")[0]) for name in names)
    shown = (name if counts[top] <= 4 else f"{top}/ ({counts[top]} files)" for name, top in tops)
    return ", ".join(dict.fromkeys(shown))


def _wrapped(start: str, text: str) -> str:
    indent = " " * len(start)
    return textwrap.fill(
        text, _WIDTH, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )
