"""The Word2Vec lab: all that it marks. A task is one folder here, and one line below."""

from autograder.course.course import Subject
from w2vgrade.cbow.task import Cbow
from w2vgrade.fault.task import FindTheFault
from w2vgrade.gradient.task import Gradient
from w2vgrade.questions import LabQuestions
from w2vgrade.quiz.task import PaperCheck
from w2vgrade.report.task import Report
from w2vgrade.shared.handout import RUNTIME
from w2vgrade.shared.settings import Word2VecSettings
from w2vgrade.word2vec.task import Word2Vec
from w2vgrade.written.task import WRITTEN

SUBJECT = Subject(
    title="Word2Vec",
    package="w2vgrade",
    tasks=(
        Word2Vec,
        Report,
        Gradient,
        FindTheFault,
        Cbow,
        *WRITTEN,
        PaperCheck,
        LabQuestions,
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
        "09_vectors_at_work",
    ),
    environment={"W2VLAB_CORPUS": "sample"},
    runtime=RUNTIME,
    student_texts=("w2vlab.ini",),
    conda_packages=(
        "pytorch-cpu=2.13",
        "ipywidgets>=8.1",
        "lazy-loader",
        "platformdirs",
        "pooch",
        "scikit-learn>=1.5",
    ),
)
