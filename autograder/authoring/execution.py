"""Run a notebook from a fresh kernel, as it is or as a student would."""

import copy
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from autograder.authoring.layout import helper_files, lay_out
from autograder.authoring.pages import title
from autograder.course.course import Course
from autograder.course.sources import cell_name
from labcheck import LabError

_Job = TypeVar("_Job")
_Done = TypeVar("_Done")
_HIDDEN_TESTS = re.compile(r"\n?[^\n]*BEGIN HIDDEN TESTS.*?END HIDDEN TESTS[^\n]*", re.DOTALL)
# A student has the zip's copy of the helper, and none of the packages that only staff install.
_STUDENT_PYTHON = """import os, sys
sys.path.insert(0, os.getcwd())
sys.modules.update(autograder=None, w2vgrade=None, nbgrader=None, gensim=None)
sys.modules["transformers"] = None  # optional: a release must not need it, or download its model
del os, sys
"""
ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def execute(notebook: NotebookNode, folder: Path, **environment: str) -> NotebookNode:
    """A copy with outputs. It runs in `folder`."""
    started = [0]
    client = NotebookClient(
        copy.deepcopy(notebook),
        kernel_name="python3",
        timeout=None,
        coalesce_streams=True,
        record_timing=False,
        resources={"metadata": {"path": str(folder)}},
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
        on_cell_start=lambda cell, cell_index: started.append(cell_index),
    )
    try:
        done = client.execute(env=os.environ | environment)
    except (CellExecutionError, DeadKernelError) as error:
        place = cell_name(notebook, started[-1])
        raise LabError(f"{title(notebook)} does not run. In {place}:\n{_cause(error)}") from None
    done.metadata.pop("widgets", None)  # without a kernel they would look alive but do nothing
    return done


def execute_as_student(
    course: Course, notebook: NotebookNode, files: dict[str, bytes], **environment: str
) -> NotebookNode:
    """In a new folder that has those files and the helper, as the unpacked zip does."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, startup = Path(temporary, "lab"), Path(temporary, "startup.py")
        lay_out(helper_files(course) | files, folder)
        startup.write_text(_STUDENT_PYTHON, encoding="utf-8")
        return execute(
            notebook, folder, PYTHONSTARTUP=str(startup), **course.subject.environment | environment
        )


def without_hidden_tests(notebook: NotebookNode) -> NotebookNode:
    """The solved assignment, as a student who knew every answer would have it."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = _HIDDEN_TESTS.sub("", cell.source)
    return notebook


def side_by_side(run: Callable[[_Job], _Done], jobs: Iterable[_Job]) -> Iterator[_Done]:
    """The results in order, from one job for each core. After a failure, no new job starts."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    try:
        yield from pool.map(run, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def _cause(error: Exception) -> str:
    if not isinstance(error, CellExecutionError):
        return "  Python died. It may have run out of memory."
    line = re.search(r"^-+> *(\d+) (.*)", strip_ansi(error.traceback), re.MULTILINE)
    where = f"  line {line[1]}: {line[2].strip()}\n" if line else ""
    return f"{where}  {error.ename}: {error.evalue}"
