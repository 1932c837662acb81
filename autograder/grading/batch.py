"""Mark the uploads that need it. The run ends for everyone, whatever happens to one student."""

import gc
import os
import time
import traceback
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace

import psutil
from tqdm import tqdm

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Reason
from autograder.core.record import KeptUpload, Marking
from autograder.core.submission import Submission
from autograder.course.course import Course
from autograder.intake.groups import ids_typed_in
from autograder.isolation import watch
from autograder.marking.causes import GRADER_FAILED
from autograder.marking.marker import Marker
from autograder.store.ledger import Ledger
from autograder.store.workspace import Workspace, result_name
from labcheck import LabError

_SLOW = 0.1  # of the time limit. After that, the others no longer wait for a notebook


def to_mark(workspace: Workspace, ledger: Ledger) -> dict[str, Submission]:
    """By the upload's id. Those that do not count too: the formgrader may put one back, and runs no code."""
    uploads = (upload for case in ledger.cases.values() for upload in case.uploads)
    return {one.id: _as_marked(workspace, ledger, one) for one in uploads if one.submission.digest}


def _as_marked(workspace: Workspace, ledger: Ledger, upload: KeptUpload) -> Submission:
    """An upload that a TA gave away is marked as its owner's, unless it was run under the wrong id."""
    submission, owner = upload.submission, ledger.people.owner[upload.id].student_id
    with suppress(LabError):
        if owner != submission.student_id and ids_typed_in(workspace.upload(submission)).matches(
            submission.student_id
        ):
            return replace(submission, student_id=owner, signed=submission.marked_as)
    return replace(submission, student_id=owner)


def unmarked(
    workspace: Workspace, ledger: Ledger, marker_hash: str, again: Collection[str] = ()
) -> list[Submission]:
    """The uploads with no result, and those of the students in `again`. A damaged one's row says so."""
    todo, unchanged = [], 0
    for submission in to_mark(workspace, ledger).values():
        result = workspace.saved_result(result_name(submission, marker_hash))
        if result and not result.provisional and submission.student_id not in again:
            unchanged += 1
        elif not workspace.is_damaged(submission):
            todo.append(submission)
    print(f"{len(todo)} to mark, {unchanged} unchanged.", flush=True)
    return todo


def markings(
    workspace: Workspace, ledger: Ledger, course: Course, marker: Marker, marker_hash: str
) -> dict[str, Marking]:
    """By the upload's id: what today's tests gave, with the doubts that only the class shows."""
    results, names = {}, {}
    for upload_id, submission in to_mark(workspace, ledger).items():
        if result := workspace.saved_result(name := result_name(submission, marker_hash)):
            illustrate(workspace, marker, submission, name)
            results[upload_id], names[upload_id] = result, name
    doubts = compare(course, ledger, results)
    return {
        key: Marking(replace(result, evidence={}), marker_hash, names[key], doubts.get(key, []))
        for key, result in results.items()
    }


def compare(course: Course, ledger: Ledger, results: dict[str, Result]) -> dict[str, list[Reason]]:
    """Both are by the upload's id. A group is compared with the class once, and never with itself."""
    cases = {(case.group or [case])[0].student_id: case for case in ledger.cases.values()}
    counted = {
        key: results[case.upload_id] for key, case in cases.items() if case.upload_id in results
    }
    tasks = [task for task in course.tasks if any(map(course.points.get, task.columns))]

    def doubts_among(everyone: dict[str, Result]) -> list[dict[str, list[Reason]]]:
        return [task.compare(everyone) for task in tasks]

    def lasting(doubt: Reason) -> Reason:
        """A TA's decision on it must outlive a change in the other student's id."""
        name, _, other = doubt.key.partition(":")
        upload = cases[other].upload if other in cases else None
        return replace(doubt, key=f"{name}:{upload.first_key}") if upload else doubt

    found, usual = {}, doubts_among(counted)
    for key, case in cases.items():
        for upload in (upload for upload in case.uploads if upload.id in results):
            of_tasks = (
                usual
                if upload is case.upload
                else doubts_among(counted | {key: results[upload.id]})
            )
            found[upload.id] = [
                lasting(doubt) for doubts in of_tasks for doubt in doubts.get(key, [])
            ]
    return found


def illustrate(workspace: Workspace, marker: Marker, submission: Submission, name: str) -> None:
    """They are kept, because figures are slow to draw and the formgrader has no tasks."""
    if workspace.saved_illustrations(name) is not None or workspace.is_damaged(submission):
        return
    if result := workspace.saved_result(name):
        try:
            illustrations = marker.explain(workspace.cells(submission), result)
        except Exception:
            print(
                f"{submission.student_id}'s feedback has no pictures: {_log(workspace, submission)}"
            )
            illustrations = []
        workspace.save_illustrations(name, illustrations)


def mark_all(
    todo: list[Submission],
    mark: Callable[[Submission], None],
    limit_seconds: float,
    meanwhile: Callable[[list[Submission]], None],
    jobs: int | None = None,
) -> None:
    """`meanwhile` is called once, with the slow ones, if they are all that is left."""
    jobs, queue, is_told = jobs or _default_jobs(), deque(todo), False
    running: dict[Future[None], tuple[Submission, float]] = {}
    # Threads are enough: each one only waits for a sandbox.
    pool, bar = ThreadPoolExecutor(2 * jobs), tqdm(desc="marking", total=len(todo), unit="notebook")
    gc.freeze()  # or the lists in each job's observations set off a search of the whole heap
    try:
        while queue or running:
            since = time.monotonic() - _SLOW * limit_seconds
            slow = [submission for submission, start in running.values() if start < since]
            while queue and len(running) < jobs + min(len(slow), jobs):
                submission = queue.popleft()
                running[pool.submit(mark, submission)] = submission, time.monotonic()
            if len(slow) == len(running) and not (queue or is_told):
                meanwhile(slow)
                is_told = True
            for future in wait(running, 0.5, FIRST_COMPLETED).done:
                del running[future]
                future.result()
                bar.update()
    finally:
        watch.stop_requested.set()
        pool.shutdown(cancel_futures=True)
        watch.stop_requested.clear()
        gc.unfreeze()
        bar.close()


def mark_one(
    workspace: Workspace, marker: Marker, marker_hash: str, submission: Submission
) -> None:
    try:
        result = marker.mark(
            workspace.upload(submission), submission.marked_as, workspace.modules(submission)
        )
    except Exception as error:
        reason = GRADER_FAILED(
            _log(workspace, submission), evidence=[f"{type(error).__name__}: {error}"[:1_000]]
        )
        result = Result(
            {column: Mark(0, review=[reason]) for column in marker.handout.parts}, provisional=True
        )
    if result.timed_out:
        result.notes.append(
            "it ran into the time limit, and is run again only with `grade --student ID`"
        )
    workspace.save_result(name := result_name(submission, marker_hash), result)
    illustrate(workspace, marker, submission, name)  # now, while the other cores have work


def _log(workspace: Workspace, submission: Submission) -> str:
    name = f"logs/{submission.student_id}.log"
    workspace.files.write(name, f"{submission.file}\n{traceback.format_exc()}")
    return f"see {name}"


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // 1_000_000_000))
