"""The settings that rows, tables and pages need."""

from dataclasses import dataclass

from autograder.core.calendar import Calendar


@dataclass(frozen=True)
class Rules:
    name: str
    points: dict[str, float]
    rubric: dict[str, str]
    calendar: Calendar
