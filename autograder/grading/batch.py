"""Mark the uploads that need it. The run ends for everyone, whatever happens to one student."""

import gc
import os
import traceback
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from functools import partial

import psutil
from tqdm import tqdm

from autograder.core.marks import Mark, Result
from autograder.core.record import Marking
from autograder.core.submission import Submission
from autograder.isolation import watch
from autograder.marking.causes import GRADER_FAILED
from autograder.marking.marker import Marker, class_doubts
from autograder.store.ledger import Ledger
from autograder.store.workspace import Workspace, result_name, write_text
from w2vlab import LabError


def to_mark(ledger: Ledger) -> dict[str, Submission]:
    """By the upload's id. Those that do not count too: the formgrader may put one back, and runs no code."""
    return {
        upload.id: replace(upload.submission, student_id=ledger.owner(upload))
        for case in ledger.cases.values()
        for upload in case.uploads
        if upload.submission.digest
    }


def unmarked(
    workspace: Workspace, ledger: Ledger, tests: str, again: Collection[str] = ()
) -> list[Submission]:
    """The uploads with no final result, and those of the students in `again`."""
    todo, unchanged, counting = [], 0, {case.upload_id for case in ledger.cases.values()}
    for upload_id, submission in to_mark(ledger).items():
        result = workspace.saved_result(result_name(submission, tests))
        if result and not result.provisional and submission.student_id not in again:
            unchanged += 1
            continue
        try:
            workspace.upload(submission)
            workspace.modules(submission)
            todo.append(submission)
        except LabError:
            if upload_id in counting:  # a damaged one stops the run before it begins
                raise
    print(f"{len(todo)} to mark, {unchanged} unchanged.", flush=True)
    return todo


def markings(
    workspace: Workspace, ledger: Ledger, marker: Marker, tests: str
) -> dict[str, Marking]:
    """By the upload's id: what today's tests gave, with the doubts that only the class shows."""
    results, found = {}, {}
    for upload_id, submission in to_mark(ledger).items():
        name = result_name(submission, tests)
        if result := workspace.saved_result(name):
            illustrate(workspace, marker, submission, name)
            results[upload_id], found[upload_id] = (
                result,
                Marking(replace(result, evidence={}), tests, name),
            )
    tasks = [type(task) for task in marker.tasks]
    # A group is compared with the class once, and never with itself.
    cases = {case.group[0] if case.group else key: case for key, case in ledger.cases.items()}
    counted = {
        key: results[case.upload_id] for key, case in cases.items() if case.upload_id in results
    }
    doubts = class_doubts(tasks, counted)
    for key, case in cases.items():
        for upload in (upload for upload in case.uploads if upload.id in results):
            if upload is case.upload:
                found[upload.id].class_doubts = doubts.get(key, [])
            else:
                found[upload.id].class_doubts = class_doubts(
                    tasks, counted | {key: results[upload.id]}
                ).get(key, [])
    return found


def illustrate(workspace: Workspace, marker: Marker, submission: Submission, name: str) -> None:
    """They are kept, because figures are slow to draw and the formgrader has no tasks."""
    if workspace.saved_illustrations(name) is not None or not (
        result := workspace.saved_result(name)
    ):
        return
    with suppress(LabError):  # the upload is damaged
        cells = workspace.cells(submission)
        try:
            illustrations = marker.explain(cells, result)
        except Exception:
            print(
                f"{submission.student_id}'s feedback has no pictures: {_log(workspace, submission)}"
            )
            illustrations = []
        workspace.save_illustrations(name, illustrations)


def mark_all(
    todo: list[Submission],
    workspace: Workspace,
    marker: Marker,
    tests: str,
    columns: list[str],
    jobs: int | None = None,
) -> None:
    mark = partial(_mark, workspace, marker, tests, columns)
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


def _mark(
    workspace: Workspace, marker: Marker, tests: str, columns: list[str], submission: Submission
) -> bool:
    """Returns whether the result is final."""
    content, modules = workspace.upload(submission), workspace.modules(submission)
    try:
        result = marker.mark(content, submission.marked_as, modules)
    except Exception as error:
        reason = GRADER_FAILED(
            _log(workspace, submission), evidence=[f"{type(error).__name__}: {error}"[:1_000]]
        )
        marks = {column: Mark(0, review=[reason]) for column in columns}
        result = Result(marks, provisional=True)
    workspace.save_result(name := result_name(submission, tests), result)
    illustrate(workspace, marker, submission, name)  # now, while the other cores have work
    return not result.provisional


def _log(workspace: Workspace, submission: Submission) -> str:
    name = f"logs/{submission.student_id}.log"
    write_text(workspace.folder / name, f"{submission.file}\n{traceback.format_exc()}")
    return f"see {name}"


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // 1_000_000_000))
