"""A small synthetic class, as an LMS would deliver it. Each notebook has really been run."""

import csv
import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

import nbformat
from nbformat import NotebookNode
from tqdm import tqdm

from autograder.authoring.execution import side_by_side
from autograder.authoring.preview import with_answer, with_id
from autograder.course.course import Course
from autograder.files import OurFiles
from autograder.notebook.parts import grade_id
from w2vgrade.gradient.mistakes import MISTAKES as GRADIENT_MISTAKES
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vgrade.word2vec.samplers import SAMPLERS

DOWNLOAD, ROSTER = "synthetic-class.zip", "synthetic-roster.csv"
WRITTEN = "posterior"
SOLUTION = "the solution"
_SMALL_MAP = (
    "learned = w2vlab.WordVectors(word2vec.a, corpus)\nw2vlab.plot_tsne(learned, count=100)"
)
_OWN_LOOP = """\
w2vlab.seed_everything(seed)
word2vec, recipe = Word2Vec(vocabulary_size, embed_size, num_sampled, noise_dist), corpus.recipe
batches = w2vlab.pair_batches(corpus.ids, recipe.window, recipe.batch_size, shuffle=True, seed=seed)
losses = []
for _, (center_words, target_words) in zip(range(recipe.steps), batches):
    loss = word2vec(center_words, target_words)
    loss.backward()
    w2vlab.sgd_step(word2vec.parameters(), recipe.learning_rate / (1 - recipe.momentum))
    losses.append(loss.item())
w2vlab.record_curve(losses, word2vec, corpus)"""
_OWN_MAP = """\
import matplotlib.pyplot as plt

learned = w2vlab.WordVectors(word2vec.a, corpus)
points = w2vlab.tsne_points(learned.matrix[1:81])
figure, axes = plt.subplots(figsize=(7, 7))
axes.scatter(*points.T, s=8)
for word, point in zip(learned.words[1:], points):
    axes.annotate(word, point)
w2vlab.record_map(figure, learned)"""
_OWN_LISTS = """\
unit = F.normalize(word2vec.a.detach())
for word in ("seven", "could"):
    order = (unit @ unit[corpus.word_to_id[word]]).argsort(descending=True)[1:6]
    w2vlab.record_neighbors(learned, word, [corpus.words[index] for index in order])"""
_IN_PLAIN_TEXT = """\
(a) priors 1/(k+1) and k/(k+1), likelihoods Pd(w) and Pn(w)
Pr(D=1|w) = Pd / (Pd + k*Pn)
(b) e^s / (e^s + k*Pn) = sigmoid(s - log(k*Pn))"""
_IN_LATEX = r"""**(a)** $\Pr(D = 1 \mid w) = \frac{P_d(w)}{P_d(w) + k P_n(w)}$

**(d)** $e^{s(w)} = k P_d(w)$, so $Z = k$."""
_BLANK = "YOUR ANSWER HERE"


@dataclass(frozen=True)
class _Student:
    what: str
    answers: dict[str, str] = field(default_factory=dict)  # by cell; the rest is the solution's
    days_late: int = 0


_RUN = [
    _Student(SOLUTION),
    _Student(
        "right with a loop and plots of its own, a day late",
        {
            "model": SAMPLERS["with replacement"],
            "training": _OWN_LOOP,
            "tsne": _OWN_MAP,
            "neighbor_lists": _OWN_LISTS,
            WRITTEN: _BLANK,
        },
        days_late=1,
    ),
    _Student(
        "no correction term",
        {"model": MISTAKES["no correction"].answer, "tsne": _SMALL_MAP, WRITTEN: _IN_PLAIN_TEXT},
    ),
    _Student(
        "mean over the noise words, and a gradient summed over the batch",
        {
            "model": MISTAKES["mean over noise"].answer,
            "tsne": _SMALL_MAP,
            "gradient": GRADIENT_MISTAKES["sum over the batch"].answer,
            WRITTEN: _IN_LATEX,
        },
    ),
]


def run_students(
    assignment: NotebookNode, run: Callable[[NotebookNode], NotebookNode]
) -> dict[str, NotebookNode]:
    """By what each is. `run` must go on after a cell that fails, as a student may."""

    def of(number: int) -> NotebookNode:
        notebook = with_id(assignment, _id(number))
        for cell_id, answer in _RUN[number].answers.items():
            notebook = with_answer(notebook, answer, cell_id)
        # A student's written answer has no marking guide in it.
        for cell in (cell for cell in notebook.cells if grade_id(cell) == WRITTEN):
            cell.source = cell.source.partition("### END SOLUTION")[0].replace(
                "### BEGIN SOLUTION", ""
            )
        return run(notebook)

    done = tqdm(side_by_side(of, range(len(_RUN))), "synthetic students", len(_RUN))
    return {student.what: notebook for student, notebook in zip(_RUN, done, strict=True)}


def write_demo_class(course: Course, runs: dict[str, NotebookNode], ours: OurFiles) -> None:
    """The LMS's zip and the roster."""
    lab, on_time = course.name, course.calendar.deadline() - timedelta(hours=3)
    files = {what: nbformat.writes(notebook) for what, notebook in runs.items()}
    files |= {
        f"a copy of the run of {_id(2)}": files[_RUN[2].what],
        "the blank handout": (course.root / "notebooks" / f"{lab}.ipynb").read_text("utf-8"),
        "a truncated file": files[SOLUTION][:5_000],
        "nothing handed in": "",
    }
    days_late = {student.what: student.days_late for student in _RUN}
    download, roster = io.BytesIO(), io.StringIO()
    rows = [["student_id", "name", "submitted_at"]]
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (what, text) in enumerate(files.items()):
            moment = on_time + timedelta(days=days_late.get(what, 0))
            rows.append([_id(number), f"synthetic: {what}", moment.isoformat() if text else ""])
            if text:
                archive.writestr(f"{_id(number)}(合成)/{lab}_{_id(number)}.ipynb", text)
    csv.writer(roster, lineterminator="\n").writerows(rows)
    ours.write(DOWNLOAD, download.getvalue())
    ours.write(ROSTER, roster.getvalue())


def _id(number: int) -> str:
    return str(900_000_001 + number)
