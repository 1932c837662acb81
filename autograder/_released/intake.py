"""The released Intake, which took the whole course."""

import functools
from pathlib import Path

from autograder.core.course import Course
from autograder.core.submission import Progress
from autograder.intake import choice
from autograder.intake.roster import Roster
from autograder.intake.uploads import Upload
from autograder.marking import progress

NOT_A_NOTEBOOK, NO_CLASS, BLANK, UNREADABLE, OTHER_CLASS, ANSWERED = Progress


class Intake(choice.Intake):
    def __init__(self, uploads: list[Upload], store: Path, course: Course, roster: Roster) -> None:
        judge = functools.partial(progress, course)
        super().__init__(uploads, store, course.name, course.calendar, roster, judge)
