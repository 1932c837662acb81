"""Released forms of the course, which knew its columns without tasks."""

import functools

from autograder.core import course
from autograder.core.settings import Count as Count
from autograder.core.settings import Lab as Lab
from autograder.core.settings import Moment as Moment
from autograder.core.settings import Percent as Percent
from autograder.core.settings import Positive as Positive
from autograder.tasks import TASKS
from autograder.tasks import load_course as load_course

_REQUIRED = tuple(task for task in TASKS if not task.optional)
RUBRIC = {column: earns for task in _REQUIRED for column, earns in task.columns.items()}
COLUMNS = tuple(RUBRIC)


class Course(course.Course):
    __init__ = functools.partialmethod(course.Course.__init__, tasks=_REQUIRED)
