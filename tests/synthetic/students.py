"""Make one solved notebook into many synthetic students' own, without a whole run for each."""

import ast
import json
import zlib
from collections.abc import Iterator

import numpy as np
from nbformat import NotebookNode

from autograder.authoring.preview import with_id
from labcheck.cells import RESULT_TYPE, read_cells
from labcheck.ids import StudentId
from labcheck.notebook.answers import Notebook
from w2vlab.selfcheck.digests import digest
from w2vlab.selfcheck.model_class import MODEL
from w2vlab.selfcheck.report import Record


def records_of(notebook: NotebookNode) -> Iterator[Record]:
    """The saved results themselves, so that changing one changes the notebook."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return (output.data[RESULT_TYPE] for output in outputs if RESULT_TYPE in output.get("data", ()))


def as_own(notebook: NotebookNode, student_id: str) -> NotebookNode:
    """A copy of an executed assignment, with results that count as this student's.

    The losses are the old ones with a little noise. The pictures and neighbours stay as they are.
    """
    notebook = with_id(notebook, student_id)
    random = np.random.default_rng(StudentId(student_id).seed())
    for record in records_of(notebook):
        if record["kind"] in ("tsne", "neighbors"):
            record.update(student=student_id, checksum=zlib.crc32(student_id.encode()))
        elif record["kind"] == "curve":
            losses = record["losses"] * random.normal(1, 0.005, len(record["losses"]))
            record.update(losses=losses.tolist(), opening=[])
            record["origin"].update(
                student=student_id, seed=StudentId(student_id).seed(), code=_code(notebook)
            )

    return notebook


def _code(notebook: NotebookNode) -> dict[str, str]:
    """As `train` would record the class that the notebook now has."""
    programs = Notebook(read_cells(json.dumps(notebook).encode()), MODEL).programs()[:1]
    nodes = [node for one in programs for node in ast.parse("\n".join(one.statements)).body]
    return {
        f"{node.name}.{method.name}": digest(method)
        for node in nodes
        if isinstance(node, ast.ClassDef)
        for method in node.body
        if isinstance(method, ast.FunctionDef)
    }
