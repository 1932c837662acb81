"""Everything that is marked. A task is one folder here, and one line below."""

from pathlib import Path

from autograder.core.course import Course, read_course
from autograder.core.sources import own_columns
from autograder.tasks.cbow.task import Cbow
from autograder.tasks.fault.task import FindTheFault
from autograder.tasks.gradient.task import Gradient
from autograder.tasks.question.task import Questions
from autograder.tasks.report.task import Report
from autograder.tasks.word2vec.task import Word2Vec
from autograder.tasks.written.task import WRITTEN

TASKS = (
    Word2Vec,
    Report,
    Gradient,
    FindTheFault,
    Cbow,
    *WRITTEN,
    Questions,
)


def load_course(path: Path | None = None) -> Course:
    """The given course.toml, or else the one in this folder, or else the installed one."""
    course = read_course(path, TASKS)
    # An instructor's own question keeps its name, even if an optional task has that name too.
    own = own_columns(course)
    tasks = tuple(task for task in TASKS if not (task.optional and own & task.columns.keys()))
    return course if tasks == TASKS else read_course(path, tasks)
