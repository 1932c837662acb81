"""The course's tasks, ready to mark."""

from collections.abc import Callable

from autograder.core.submission import Progress
from autograder.course.course import Course
from autograder.course.sources import assignment, handout_of
from autograder.isolation.sandbox import Sandbox
from autograder.marking.marker import Marker, Runner
from autograder.marking.task import GRADER_SEED
from autograder.notebook.handout import Handout
from autograder.notebook.released import read_released
from labcheck import LabError
from labcheck.cells import read_cells


def marker_of(course: Course, runner: Runner | None = None, seed: int = GRADER_SEED) -> Marker:
    """Raises a LabError if a task's references are stale. By default, jobs run in a sandbox."""
    solved = assignment(course)
    tasks = [task(course, solved, seed) for task in course.tasks]
    handout = Handout(solved, read_released(course))
    return Marker(
        tasks,
        runner or Sandbox(course.private).run,
        course.settings.limits,
        handout,
        course.packages,
    )


def marker_for_own_code(course: Course) -> Marker:
    """For the solutions and the known mistakes. They are marked even where nothing confines."""
    return marker_of(course, Sandbox(course.private, unconfined=True).run)


def progress_in(course: Course) -> Callable[[bytes], Progress]:
    """A function that tells how much of an answer to this lab a file is."""
    ways = (
        [t.progress for t in course.tasks]
        if course.subject.package
        else [handout_of(course).progress]
    )

    def progress(content: bytes) -> Progress:
        try:
            cells = read_cells(content)
        except LabError:
            return Progress.UNREADABLE
        return max(way(cells) for way in ways)

    return progress
