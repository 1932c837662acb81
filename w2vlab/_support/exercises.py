"""Instant feedback on the lessons' exercises."""

import math
import os
import re
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import zip_longest
from typing import Any

import numpy as np

from labcheck.failures import is_cell
from w2vlab import LabError

_ROWS_SHOWN = 12
_NO_ROW = object()


def check(
    answer: Callable[[], Any],
    expected: Any,
    hints: Iterable[tuple[Any, str]] = (),
    hint: str = "",
    tolerance: float = 1e-3,
) -> None:
    """Compare `answer()` with `expected`, and say what is wrong. It never stops the notebook.

    To try several inputs, make both a dict from each case's name to its result. The first wrong
    case is shown.

    `hints` pairs the signs of common mistakes with advice. A sign is the wrong result (of the
    case shown, or a dict of some cases), a pattern in an error's message, or a function that gets the whole
    result and says whether it shows the mistake. `hint` is for all other wrong results, and for
    errors about shapes.
    """
    verdict = _verdict(answer, _plain(expected), hints, hint, tolerance)
    print(verdict or "✓ Correct.")
    if verdict and os.environ.get("W2VLAB_STRICT_CHECKS"):  # for testing the solved lessons
        raise LabError(verdict)


def _verdict(
    answer: Callable[[], Any],
    expected: Any,
    hints: Iterable[tuple[Any, str]],
    hint: str,
    tolerance: float,
) -> str:
    try:
        result = yours = _plain(answer())
    except NotImplementedError:
        return "○ Not answered yet. You can go on: the rest of the lesson does not need it."
    except Exception as error:
        result = yours = error
        lines = [f"✗ Your code raised {type(error).__name__}: {error}", *_own_line(error)]
        if not re.search(r"(?i)\b(size|shape|dimension)s?\b", str(error)):
            hint = ""  # it is about the formula, which may be right
    else:
        if _same(yours, expected, tolerance):
            return ""
        lines = ["✗ Not yet."]
        if _same_keys(yours, expected):
            case = next(key for key in expected if not _same(yours[key], expected[key], tolerance))
            yours, expected, lines = yours[case], expected[case], [f"✗ Not yet: {case}."]
        if yours is None:
            return "✗ Your function returned None. Is its `return` missing?"
        lines += _beside(yours, expected, tolerance) + _difference(yours, expected)
    matching = (advice for sign, advice in hints if _shows(sign, result, yours, tolerance))
    if advice := next(matching, hint):
        lines.append(f"Hint: {advice}")
    return "\n  ".join(lines)


def _own_line(error: Exception) -> list[str]:
    """The last line that ran in a cell other than the check's own."""
    cells = [one for one in traceback.extract_tb(error.__traceback__) if is_cell(one.filename)]
    own = [one.line for one in cells if one.line and one.filename != cells[0].filename]
    return [f"in this line: {line}" for line in own[-1:]]


def _shows(sign: Any, result: Any, wrong_case: Any, tolerance: float) -> bool:
    if isinstance(result, Exception) and isinstance(sign, str):
        return bool(re.search(sign, f"{type(result).__name__}: {result}"))
    if isinstance(sign, type):
        return isinstance(result, sign)
    if callable(sign):
        with suppress(Exception):  # a wrong result can have any shape
            return bool(sign(result))
        return False
    sign = _plain(sign)
    if isinstance(sign, dict) and isinstance(result, dict):
        return _same({case: result.get(case) for case in sign}, sign, tolerance)
    return _same(wrong_case, sign, tolerance)


def _beside(yours: Any, expected: Any, tolerance: float) -> list[str]:
    """One above the other, or in two columns if they have rows."""
    if not (isinstance(yours, list) and _has_rows(expected)):
        return [f"yours:    {_short(yours)}", f"expected: {_short(expected)}"]
    rows = [
        (_short(mine), _short(right), not _same(mine, right, tolerance))
        for mine, right in zip_longest(yours, expected, fillvalue=_NO_ROW)
    ]
    first_wrong = [wrong for *_, wrong in rows].index(True)
    start = max(0, min(first_wrong - 2, len(rows) - _ROWS_SHOWN))
    gap, end = ("...", "...", False), start + _ROWS_SHOWN
    shown = [("yours:", "expected:", False)]
    if start > 0:
        shown.append(gap)
    shown += rows[start:end]
    if end < len(rows):
        shown.append(gap)
    width = max(len(mine) for mine, *_ in shown)
    return [f"{mine:<{width}} {'≠' if wrong else ' '} {right}" for mine, right, wrong in shown]


def _difference(yours: Any, expected: Any) -> list[str]:
    try:
        mine, right = np.array(yours), np.array(expected)
    except ValueError:  # rows of different lengths
        return []
    if not {mine.dtype.kind, right.dtype.kind} <= set("if"):  # words have no largest difference
        return []
    if mine.shape != right.shape:
        return [f"your shape is {mine.shape}, but it should be {right.shape}"]
    return [f"largest difference: {np.abs(mine - right).max():.4g}"]


def _plain(value: Any) -> Any:
    """Tensors, arrays and tuples become lists, so that any of them can be a right answer."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _has_rows(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(row, list) for row in value)


def _same_keys(yours: Any, expected: Any) -> bool:
    return isinstance(yours, dict) and isinstance(expected, dict) and set(yours) == set(expected)


def _same(yours: Any, expected: Any, tolerance: float) -> bool:
    if _same_keys(yours, expected):
        return all(_same(yours[key], expected[key], tolerance) for key in expected)
    if isinstance(yours, list) and isinstance(expected, list):
        pairs = zip(yours, expected, strict=False)
        return len(yours) == len(expected) and all(_same(a, b, tolerance) for a, b in pairs)
    if isinstance(yours, int | float) and isinstance(expected, int | float):
        both_nan = math.isnan(yours) and math.isnan(expected)  # so that nan can have a hint
        return both_nan or math.isclose(yours, expected, rel_tol=0, abs_tol=tolerance)
    return bool(yours == expected)


def _short(value: Any) -> str:
    if value is _NO_ROW:
        return "(nothing)"
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value[:20]))}{', ...' if len(value) > 20 else ''}]"
    return repr(round(value, 4) if isinstance(value, float) else value)
