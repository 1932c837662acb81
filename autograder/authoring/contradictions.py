"""Settings that are each valid, but cannot all be meant. Only the release refuses them."""

from collections.abc import Iterator
from datetime import UTC, datetime

from autograder.core.settings import did_you_mean
from autograder.course.course import Course
from autograder.course.sources import handout_of
from autograder.notebook.guides import items_in
from labcheck import LabError
from labcheck.ids import StudentId


def refuse_contradictions(course: Course) -> None:
    found = [*_in_dates(course), *_in_marks(course), *_in_limits(course)]
    if found:
        raise LabError("\n".join(f"course.toml: {one}" for one in found))


def reminders(course: Course) -> Iterator[str]:
    """What may be meant, but is more often forgotten."""
    if course.calendar.deadline() < datetime.now(UTC):
        yield f"lab.deadline, {course.calendar.deadline():%Y-%m-%d %H:%M}, is in the past."
    described = {*course.settings.questions, *(c for task in course.tasks for c in task.columns)}
    for column in (
        column for column in course.points if column not in described and course.subject.package
    ):
        yield f"The rubric cannot say what earns {column}. Give [questions.{column}] a title."
    for column, part in handout_of(course).parts.items():
        most = course.points[column]
        found = sum(item.points for item in items_in(part.guide, most) if item.expected)
        if found and abs(found - most) >= 0.01:
            yield f"The items of {column} add up to {found:g} points, and the part has {most:g}."


def _in_dates(course: Course) -> Iterator[str]:
    extensions, late = course.settings.extensions, course.settings.late
    for key in course.calendar.early_extensions():
        yield (
            f"extensions.{key}, {course.calendar.local(extensions[key]):%Y-%m-%d %H:%M}, is earlier than "
            f"lab.deadline, {course.calendar.deadline():%Y-%m-%d %H:%M}. If it is last term's, delete it."
        )
    first: dict[str, str] = {}
    for key in extensions:
        if (other := first.setdefault(StudentId(key).key, key)) != key:
            yield f"extensions.{key} and extensions.{other} are the same student. Keep one."
    if 0 < late.max_percent < late.percent_per_day:
        yield "late.max_percent is below late.percent_per_day, which could then never apply."


def _in_marks(course: Course) -> Iterator[str]:
    if not any(course.points.values()):
        yield "points are all 0, so there is nothing to earn."
    for column in course.settings.questions:
        if column not in (*course.points, *course.switched_off):
            hint = did_you_mean(column, course.points)
            yield f"questions.{column} describes a question that has no points.{column}.{hint}"


def _in_limits(course: Course) -> Iterator[str]:
    limits = course.settings.limits
    if limits.stall_seconds > limits.seconds:
        yield "limits.stall_seconds is above limits.seconds, which is for the whole class."
    if limits.file_mb > limits.unpacked_mb:
        yield "limits.file_mb is above limits.unpacked_mb, which is for the whole upload."
