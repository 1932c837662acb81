"""Whose notebook this is. Once that is set, every run is seeded from the id and signed with it."""

import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from labcheck.ids import StudentId
from w2vlab._support.figures import show_output
from w2vlab.selfcheck.model_class import CLASS_NAME

_KERNEL = uuid.uuid4().hex
_current: str | None = None  # None in the lessons; "" while the assignment's line is left empty


def set_student(student_id: str) -> int:
    """Seed every later `train` from this id, and save the id with its results. Gives the seed.

    A group gives all its ids, as in "111000001, 111000002".
    """
    global _current
    typed = StudentId.typed(student_id)
    _current = typed.text
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        shell.events.register("post_run_cell", _explain_a_missing_class)
    if _current:
        said = f"This notebook belongs to student {' and student '.join(typed.members)}."
    else:
        said = "No student id yet. Type it between the quotes before you train."
    # By this number, hand-in knows a file that was saved before the last restart.
    show_output({"text/plain": said}, {"kind": "kernel", "number": _KERNEL})
    return own_seed(0)


def _explain_a_missing_class(cell: Any) -> None:
    """The self-check's cell is locked, so a class of another name cannot be typed into it."""
    error = getattr(cell, "error_in_exec", None)
    if isinstance(error, NameError) and error.name == CLASS_NAME:
        print(
            f"Your class must be called {CLASS_NAME}. If it has another name, rename it. "
            "Then run its cell, and this one again."
        )


def current_student() -> str | None:
    return _current


@contextmanager
def as_student(student_id: str | None) -> Iterator[None]:
    global _current
    before, _current = _current, student_id
    try:
        yield
    finally:
        _current = before


def own_seed(seed: int) -> int:
    return StudentId(_current or "").seed(seed)


def signature() -> dict[str, str]:
    """What a saved result gains in the assignment."""
    return {} if _current is None else {"student": _current}
