from fixed_term import fixed_root

from autograder.course.course import Course
from autograder.course.loading import load_course
from autograder.course.sources import assignment
from w2vgrade.lab import SUBJECT


def course_with(*tasks, shares=None):
    """The tests' fixed course, with 10 points for each of these optional tasks."""
    course = load_course(fixed_root())
    columns = [task.answer_cell for task in tasks]
    changes = {
        "points": course.settings.points | dict.fromkeys(columns, 10),
        "shares": dict.fromkeys(columns, shares) if shares else {},
    }
    return Course.of(SUBJECT, course.settings.model_copy(update=changes), course.root, course.file)


def task_of(task, seed=7, shares=None):
    course = course_with(task, shares=shares)
    return task(course, assignment(course), seed)
