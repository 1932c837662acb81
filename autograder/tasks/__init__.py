"""The Word2Vec lab: all that it marks. A task is one folder here, and one line below."""

from pathlib import Path

from autograder.course.course import Course, Subject
from autograder.course.loading import read_course
from autograder.tasks.cbow.task import Cbow
from autograder.tasks.fault.task import FindTheFault
from autograder.tasks.gradient.task import Gradient
from autograder.tasks.question.task import Questions
from autograder.tasks.report.task import Report
from autograder.tasks.shared.settings import Word2VecSettings
from autograder.tasks.word2vec.task import Word2Vec
from autograder.tasks.written.task import WRITTEN

WORD2VEC = Subject(
    title="Word2Vec",
    tasks=(
        Word2Vec,
        Report,
        Gradient,
        FindTheFault,
        Cbow,
        *WRITTEN,
        Questions,
    ),
    settings=Word2VecSettings,
    assignment="Lab10.ipynb",
    lessons=(
        "01_language_models",
        "02_pair_generation",
        "03_nce_derivation",
        "04_training",
        "05_tsne_and_neighbours",
        "06_cbow_and_analogies",
        "07_vectors_that_work",
        "08_modern_embeddings",
    ),
    environment={"W2VLAB_CORPUS": "sample"},
)


def load_course(path: Path | None = None) -> Course:
    """The given course.toml, or else the one in this folder, or else the installed one."""
    return read_course(path, WORD2VEC)
