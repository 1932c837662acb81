"""Instant feedback on the lessons' exercises."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from w2vlab import LabError


def check(
    answer: Callable[[], Any],
    expected: Any,
    hints: Iterable[tuple[Any, str]] = (),
    hint: str = "",
    tolerance: float = 1e-3,
) -> None:
    """Compare `answer()` with `expected`, and say what is wrong. It never stops the notebook.

    `hints` pairs the results of common mistakes with advice. `hint` is for all other mistakes.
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
        yours = _plain(answer())
    except NotImplementedError:
        return "○ Not answered yet. You can go on: the rest of the lesson does not need it."
    except Exception as error:
        return f"✗ Your code raised {type(error).__name__}: {error}\n  {hint}".strip()
    if _same(yours, expected, tolerance):
        return ""
    if yours is None:
        return "✗ Your function returned None. Is its `return` missing?"
    lines = ["✗ Not yet.", f"  yours:    {_short(yours)}", f"  expected: {_short(expected)}"]
    try:
        mine, right = np.array(yours, float), np.array(expected, float)
    except (TypeError, ValueError):
        pass  # words have no largest difference
    else:
        if mine.shape == right.shape:
            lines.append(f"  largest difference: {np.abs(mine - right).max():.4g}")
        else:
            lines.append(f"  your shape is {mine.shape}, but it should be {right.shape}")
    matching = [advice for wrong, advice in hints if _same(yours, _plain(wrong), tolerance)]
    if advice := [*matching, hint][0]:
        lines.append(f"  Hint: {advice}")
    return "\n".join(lines)


def _plain(value: Any) -> Any:
    """Tensors, arrays and tuples become lists, so that any of them can be a right answer."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _same(yours: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(yours, list) and isinstance(expected, list):
        pairs = zip(yours, expected, strict=False)
        return len(yours) == len(expected) and all(_same(a, b, tolerance) for a, b in pairs)
    if isinstance(yours, int | float) and isinstance(expected, int | float):
        return abs(yours - expected) <= tolerance
    return bool(yours == expected)


def _short(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value[:20]))}{', ...' * (len(value) > 20)}]"
    return repr(round(value, 4) if isinstance(value, float) else value)
