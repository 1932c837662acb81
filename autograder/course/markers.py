"""The course's tasks, ready to mark."""

from autograder.course.course import Course
from autograder.course.released import read_released
from autograder.course.sources import assignment
from autograder.isolation.sandbox import Sandbox
from autograder.marking.marker import Marker, Runner
from autograder.marking.task import GRADER_SEED
from autograder.notebook.handout import Handout


def marker_of(course: Course, runner: Runner | None = None, seed: int = GRADER_SEED) -> Marker:
    """Raises a LabError if a task's references are stale. By default, jobs run in a sandbox."""
    solved = assignment(course)
    tasks = [task(course, solved, seed) for task in course.tasks]
    handout = Handout(solved, read_released(course))
    return Marker(tasks, runner or Sandbox(course.private).run, course.settings.limits, handout)


def marker_for_own_code(course: Course) -> Marker:
    """For the solutions and the known mistakes. They are marked even where nothing confines."""
    return marker_of(course, Sandbox(course.private, unconfined=True).run)
