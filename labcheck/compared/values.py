"""Arguments and results as JSON, and whether two results agree."""

import importlib
import math
import numbers
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

Packed = Any  # JSON. An object names its kind, as in {"tuple": [1, 2]}
_SHOWN = 200  # characters of a value


def packed(value: Any) -> Packed:
    """Raises a TypeError for a kind of value that we cannot compare."""
    if hasattr(value, "detach") and hasattr(value, "to_dense"):
        dense, dtype = value.detach().to_dense().cpu(), str(value.dtype).removeprefix("torch.")
        return {"tensor": packed(dense.tolist()), "dtype": dtype, "shape": list(dense.shape)}
    if hasattr(value, "to_numpy"):
        return packed(value.to_numpy())
    if hasattr(value, "tolist") and hasattr(value, "dtype"):
        items, shape = packed(value.tolist()), list(value.shape)
        return {"array": items, "dtype": str(value.dtype), "shape": shape} if shape else items
    match value:
        case None | bool() | int():
            return value
        case str():
            return value.encode(errors="replace").decode()
        case numbers.Real() | Decimal():
            return float(value)
        case Mapping():
            return {"dict": [[packed(key), packed(item)] for key, item in value.items()]}
        case Set():
            return {"set": sorted(map(packed, value), key=repr)}
        case tuple():
            return {"tuple": list(map(packed, value))}
        case list() | range() | Iterator():
            return list(map(packed, value))
    raise TypeError(f"a value of the type {type(value).__name__} cannot be compared")


def unpacked(value: Packed) -> Any:
    """A new copy each time, so that a function may change its arguments."""
    match value:
        case list():
            return list(map(unpacked, value))
        case {"tensor": items, "dtype": dtype, "shape": shape}:
            torch = importlib.import_module("torch")
            return torch.tensor(items, dtype=getattr(torch, dtype)).reshape(shape)
        case {"array": items, "dtype": dtype, "shape": shape}:
            return importlib.import_module("numpy").array(unpacked(items), dtype).reshape(shape)
        case {"dict": pairs}:
            return dict(unpacked(pairs))
        case {"set": items}:
            return set(unpacked(items))
        case {"tuple": items}:
            return tuple(unpacked(items))
    return value


@dataclass(frozen=True)
class Tolerance:
    relative: float  # to the expected number, or in an array to the largest one
    near_zero: float

    def agrees(self, yours: Packed, expected: Packed, scale: float = 0) -> bool:
        """Lists, tuples, arrays and tensors are all alike. Two integers must be equal."""
        (their_kind, mine), (kind, right) = _opened(yours), _opened(expected)
        if isinstance(expected, dict) and "shape" in expected:
            scale = max(filter(math.isfinite, map(abs, numbers_in(expected))), default=0)
        if kind or their_kind:
            is_alike = kind == their_kind and len(mine) == len(right)
            return is_alike and all(map(self.agrees, mine, right, [scale] * len(right)))
        kinds = {type(mine), type(right)}
        if float not in kinds or not kinds <= {bool, int, float}:
            return bool(mine == right)
        if not math.isfinite(right):
            return repr(mine) == repr(right)
        return bool(abs(mine - right) <= self.relative * (scale or abs(right)) + self.near_zero)


def numbers_in(value: Packed) -> list[float]:
    kind, items = _opened(value)
    if kind:
        return [number for item in items for number in numbers_in(item)]
    return [items] if isinstance(items, int | float) else []


def shape_of(value: Packed) -> list[int] | None:
    """None unless it is a number, or a table of numbers with even rows."""
    kind, items = _opened(value)
    if kind != "list":
        return [] if type(items) in (int, float) else None
    first, *others = list(map(shape_of, items)) or [[]]
    return None if first is None or others.count(first) < len(others) else [len(items), *first]


def side_by_side(yours: Packed, expected: Packed) -> str:
    """Both values. Of a table of decimals, only the row that differs most."""
    shape, right_shape = shape_of(yours), shape_of(expected)
    if shape != right_shape and shape is not None and right_shape is not None:
        return f"  your shape: {shape}\n  expected:   {right_shape}"
    if shape is None or shape != right_shape or float not in map(type, numbers_in(expected)):
        return f"  yours:    {spelled(yours)}\n  expected: {spelled(expected)}"
    lines, largest = [], _largest_gap(yours, expected)
    if len(shape) > 1 or math.prod(shape) > 8:
        rows = list(zip(_opened(yours)[1], _opened(expected)[1], strict=True))
        row = max(range(len(rows)), key=lambda number: _largest_gap(*rows[number]))
        (yours, expected), lines = rows[row], [f"  row {row}"]
    lines += [f"  yours:    {_in_columns(yours)}", f"  expected: {_in_columns(expected)}"]
    return "\n".join([*lines, f"  largest difference: {largest:.4g}"])


def spelled(value: Packed) -> str:
    kind, items = _opened(value)
    if kind == "dict":
        text = "{" + ", ".join(f"{spelled(key)}: {spelled(item)}" for key, item in items) + "}"
    elif kind:
        text = ("{%s}" if kind == "set" else "[%s]") % ", ".join(map(spelled, items[:_SHOWN]))
    else:
        text = repr(items)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"


def _opened(value: Packed) -> tuple[str, Any]:
    """Its kind and its items, or "" and a single value."""
    match value:
        case list():
            return "list", value
        case {"tensor": items} | {"array": items} | {"tuple": items}:
            return _opened(items)
        case {"set": items}:
            return "set", items
        case {"dict": pairs}:
            return "dict", sorted(pairs, key=lambda pair: repr(pair[0]))
    return "", value


def _largest_gap(yours: Packed, expected: Packed) -> float:
    gaps = (abs(a - b) for a, b in zip(numbers_in(yours), numbers_in(expected), strict=True))
    return max((math.inf if math.isnan(gap) else gap for gap in gaps), default=0)


def _in_columns(value: Packed) -> str:
    found = numbers_in(value)[:50]
    is_tiny = 0 < max(map(abs, found), default=0) < 1e-3
    text = " ".join(f"{x:.4g}" if is_tiny else f"{round(x, 4) + 0.0:8.4f}" for x in found)
    return f"[{text}]" if shape_of(value) else text.strip()
