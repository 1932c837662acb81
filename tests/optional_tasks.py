import dataclasses

from fixed_term import fixed_root

from autograder.tasks import load_course


def course_with(*tasks, shares=None):
    """The tests' fixed course, with 10 points for each of these optional tasks."""
    course = load_course(fixed_root())
    columns = [task.answer_cell for task in tasks]
    changes = {
        "points": course.settings.points | dict.fromkeys(columns, 10),
        "shares": dict.fromkeys(columns, shares) if shares else {},
    }
    settings = course.settings.model_copy(update=changes)
    on = (*course.tasks, *tasks)
    return dataclasses.replace(course, settings=settings, tasks=on, switched_off=())


def task_of(task, seed=7, shares=None):
    return task(course_with(task, shares=shares), seed)
