"""Make one solved notebook into many synthetic students' own, without a whole run for each."""

import json
import zlib
from collections.abc import Iterator

import numpy as np
from nbformat import NotebookNode

from autograder.authoring.preview import with_id
from autograder.isolation.in_process import execute_here
from autograder.isolation.script import Script
from autograder.tasks.report.observations import Start
from autograder.tasks.report.replay import replay_job
from w2vlab.corpus import load_corpus
from w2vlab.selfcheck.cells import RESULT_TYPE, read_cells
from w2vlab.selfcheck.ids import StudentId
from w2vlab.selfcheck.model_class import MODEL
from w2vlab.selfcheck.notebook.answers import Notebook
from w2vlab.selfcheck.report import Record


def records_of(notebook: NotebookNode) -> Iterator[Record]:
    """The saved results themselves, so that changing one changes the notebook."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return (output.data[RESULT_TYPE] for output in outputs if RESULT_TYPE in output.get("data", ()))


def as_own(notebook: NotebookNode, student_id: str) -> NotebookNode:
    """A copy of an executed assignment, on the sample, with results that are this student's.

    The class that it now has is trained, in this process, up to the curve's first point. The later
    points are the old ones with a little noise, and the pictures and neighbours stay as they are.
    """
    notebook = with_id(notebook, student_id)
    random = np.random.default_rng(StudentId(student_id).seed())
    for record in records_of(notebook):
        if record["kind"] in ("tsne", "neighbors"):
            record.update(student=student_id, checksum=zlib.crc32(student_id.encode()))
        elif record["kind"] == "curve":
            losses = record["losses"] * random.normal(1, 0.005, len(record["losses"]))
            record.update(losses=losses.tolist(), opening=[])
            record["origin"].update(student=student_id, seed=StudentId(student_id).seed(), code={})
            _train_start(notebook, record)
    return notebook


def _train_start(notebook: NotebookNode, record: Record) -> None:
    from autograder.tasks.report.probe import start_again

    corpus = load_corpus("sample", record["origin"]["recipe"]["vocabulary_size"])
    for program in Notebook(read_cells(json.dumps(notebook).encode()), MODEL).programs()[:1]:
        job = replay_job(program, record, corpus, [], 0)
        start = Start(record["origin"]["seed"], 0, record["steps"][0])
        try:
            run = start_again(Script(job, lambda **_: None, execute_here), job.inputs[0], start)
        except Exception:
            return  # a wrong answer that cannot train keeps a curve with no start
        record.update(origin=run.origin | {"recipe": record["origin"]["recipe"]})
        record["opening"], record["losses"][0] = run.opening, run.losses[0]
