"""Mark the uploads that need it. The run ends for everyone, whatever happens to one student."""

import gc
import os
import traceback
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import partial

import psutil
from tqdm import tqdm

from autograder.core.marks import Illustration, Mark, Result
from autograder.core.submission import Submission
from autograder.isolation import watch
from autograder.marking.causes import GRADER_FAILED
from autograder.marking.marker import Marker
from autograder.store.workspace import Workspace, result_name, write_text
from w2vlab import LabError


def unmarked(workspace: Workspace, again: Collection[str] = ()) -> list[Submission]:
    """The uploads with no final result, and those of the students in `again`."""
    todo, uploads = [], [submission for submission in workspace.submissions if submission.digest]
    for submission in uploads:
        workspace.records[submission.student_id].result = result_name(submission)
        result = workspace.cached(submission)
        if not result or result.provisional or submission.student_id in again:
            workspace.upload(submission.digest)  # a damaged one stops the run before it begins
            workspace.modules(submission)
            todo.append(submission)
    print(f"{len(todo)} to mark, {len(uploads) - len(todo)} unchanged.", flush=True)
    return [*todo, *_unmarked_others(workspace)]


def _unmarked_others(workspace: Workspace) -> Iterator[Submission]:
    """A TA may put one of these back, in the formgrader, which runs no student's code."""
    for record in workspace.records.values():
        for other in record.others:
            if other.digest and not workspace.saved_result(result_name(other)):
                with suppress(LabError):  # a damaged one does not count, so it stops nothing
                    workspace.upload(other.digest)
                    workspace.modules(other)
                    yield other


def mark_all(
    todo: list[Submission],
    workspace: Workspace,
    marker: Marker,
    columns: list[str],
    jobs: int | None = None,
) -> None:
    mark = partial(_mark, workspace, marker, columns)
    # Threads are enough: each one only waits for a sandbox.
    pool = ThreadPoolExecutor(jobs or _default_jobs())
    gc.freeze()  # or the lists in each job's observations set off a search of the whole heap
    try:
        started = {pool.submit(mark, submission): submission for submission in todo}
        finished = tqdm(
            as_completed(started), "marking", len(todo), unit="notebook", disable=not todo
        )
        unsure = [started[future] for future in finished if not future.result()]
    finally:
        watch.stop_requested.set()
        pool.shutdown(cancel_futures=True)
        watch.stop_requested.clear()
        gc.unfreeze()
    # A busy machine is not the student's fault, so a timeout counts only when it happens alone.
    for submission in tqdm(unsure, "again, alone", unit="notebook", disable=not unsure):
        mark(submission)


def illustrations(
    workspace: Workspace, marker: Marker, submission: Submission
) -> list[Illustration]:
    def explain() -> list[Illustration]:
        cells, result = workspace.cells(submission), workspace.result(submission)
        try:
            return marker.explain(cells, result)
        except Exception:
            print(
                f"{submission.student_id}'s feedback has no pictures: {_log(workspace, submission)}"
            )
            return []

    return workspace.illustrations(submission, explain)


def _mark(workspace: Workspace, marker: Marker, columns: list[str], submission: Submission) -> bool:
    """Returns whether the result is final."""
    content, modules = workspace.upload(submission.digest), workspace.modules(submission)
    try:
        result = marker.mark(content, submission.student_id, modules)
    except Exception as error:
        reason = GRADER_FAILED(
            _log(workspace, submission), evidence=[f"{type(error).__name__}: {error}"[:1_000]]
        )
        marks = {column: Mark(0, review=[reason]) for column in columns}
        result = Result(marks, provisional=True)
    workspace.save_result(result_name(submission), result)
    if workspace.records[submission.student_id].result == result_name(submission):
        illustrations(workspace, marker, submission)  # drawn now, while the other cores have work
    return not result.provisional


def _log(workspace: Workspace, submission: Submission) -> str:
    name = f"logs/{submission.student_id}.log"
    write_text(workspace.folder / name, f"{submission.file}\n{traceback.format_exc()}")
    return f"see {name}"


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // 1_000_000_000))
