"""Collect a job's messages, and hold it to the limits."""

import os
import selectors
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from pydantic_core import from_json

from autograder.core.settings import Limits
from autograder.isolation.outcome import Outcome
from autograder.isolation.rlimits import SCRATCH_BYTES, START_SECONDS

MAX_OBSERVATION_BYTES = 40_000_000
_MAX_SCRATCH_FILES = 20_000
_POLL_SECONDS = 0.5

stop_requested = threading.Event()


class NotStarted(Exception):
    """No student's code has run. The text is what the process printed."""


def watch(
    output: int, family: Callable[[], list[psutil.Process]], scratch: Path, limits: Limits
) -> Outcome:
    """Read the descriptor until the job is done or must be stopped. The caller then ends it."""
    outcome, received, unread = Outcome(), bytearray(), 0
    began = heard = checked = time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(output, selectors.EVENT_READ)
        while not (outcome.stopped or "done" in outcome.messages):
            if stop_requested.is_set():
                raise KeyboardInterrupt
            started = "started" in outcome.messages
            if selector.select(_POLL_SECONDS):
                if not (chunk := os.read(output, 1 << 20)):
                    outcome.stopped = "it ended the Python process"
                received += chunk
                if b"\n" in chunk:
                    end, heard = received.rindex(b"\n") + 1, time.monotonic()
                    _read_messages(received[unread:end], outcome)
                    unread = end
            now = time.monotonic()
            if "started" not in outcome.messages:
                if outcome.stopped or now - began > START_SECONDS:
                    raise NotStarted(received[-2000:].decode(errors="replace").strip())
            elif not started:
                began = now
            elif len(received) > MAX_OBSERVATION_BYTES:
                outcome.stopped = "it sent too much output"
            elif outcome.stopped or "done" in outcome.messages:
                break
            elif late := _overtime(now - heard, now - began, limits):
                outcome.stopped, outcome.timed_out = late, True
            elif now - checked >= _POLL_SECONDS:
                checked, outcome.stopped = now, _overuse(family(), limits) or _overflow(scratch)
    return outcome


def _read_messages(lines: bytearray, outcome: Outcome) -> None:
    for line in lines.splitlines():
        with suppress(ValueError):
            if isinstance(message := from_json(line, allow_inf_nan=True), dict):
                outcome.messages |= message


def _overtime(silent: float, running: float, limits: Limits) -> str:
    if silent > limits.stall_seconds:
        return f"one step took more than {limits.stall_seconds:g} seconds"
    return f"it took more than {limits.seconds:g} seconds" if running > limits.seconds else ""


def _overuse(family: list[psutil.Process], limits: Limits) -> str:
    memory = []
    for member in family:
        with suppress(psutil.Error):
            memory.append(member.memory_info().rss)
    if len(memory) > limits.processes + 2:  # besides the job itself, and a shell
        return f"it started more than {limits.processes} processes"
    if sum(memory) > limits.memory_mb << 20:
        return f"it used more than {limits.memory_mb} MB of memory"
    return ""


def _overflow(scratch: Path) -> str:
    """For a scratch folder on the TA's own disk."""
    size, files, folders = 0, 0, [str(scratch)]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                size, files = size + entry.stat(follow_symlinks=False).st_size, files + 1
                if size > SCRATCH_BYTES:
                    return f"it wrote more than {SCRATCH_BYTES // 10**6} MB"
                if files > _MAX_SCRATCH_FILES:
                    return f"it made more than {_MAX_SCRATCH_FILES:,} files"
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return ""


def descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []
