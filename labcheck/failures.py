"""An error in a student's code, as plain data."""

import re
import traceback
from dataclasses import dataclass

from labcheck.checks import Finding

_CELL = re.compile(r"^<cell|ipython-input-|ipykernel_\d")


@dataclass
class Failure:
    error: str
    unanswered: bool = False  # the handout's placeholder raised it
    undefined_name: bool = False
    missing_module: str = ""
    out_of_memory: bool = False
    ours: bool = False  # it was raised outside the student's code
    no_access: bool = False  # to a file, the network or the keyboard
    wrong_return: bool = False  # nothing was raised, but the results cannot be told apart


def failure_of(error: BaseException) -> Failure:
    """With the student's own line that led to it."""
    where = f" (at `{line}`)" if (line := own_line(error)) else ""
    module = error.name if isinstance(error, ModuleNotFoundError) else ""
    return Failure(
        _writable(f"{type(error).__name__}: {str(error)[:400]}{where}"),
        unanswered=isinstance(error, NotImplementedError),
        undefined_name=type(error) is NameError,
        missing_module=_writable(module or ""),
        out_of_memory=isinstance(error, MemoryError) or "can't allocate memory" in str(error),
        no_access=isinstance(error, OSError | EOFError),
    )


def is_cell(file_name: str) -> bool:
    return bool(_CELL.search(file_name))


def own_line(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if frame.line and is_cell(frame.filename)]
    return lines[-1][:200] if lines else ""


def _writable(text: str) -> str:
    """A string can hold half of a surrogate pair, which no file can."""
    return text.encode(errors="replace").decode()


NOT_FINISHED = Finding(
    "not_finished",
    "Your answer is not finished. Replace each `raise NotImplementedError()` with code.",
)


def raised(failure: Failure) -> Finding:
    if failure.unanswered:
        return NOT_FINISHED
    if failure.wrong_return:
        return Finding("wrong_return", failure.error, "The function does not return its results")
    text = f"Your code raised an error. {failure.error:.700}"
    return Finding("raised", text, "The code raised an error")
