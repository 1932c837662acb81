"""Make a model's row look-ups cheap, however they are spelled. A whole table still works as before."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

_ALL = slice(None)
_TURNS = (torch.t, torch.Tensor.t, torch.Tensor.T.__get__, torch.Tensor.mT.__get__)  # type: ignore[attr-defined]
_Taken = tuple[
    torch.Tensor, int, torch.Tensor, torch.Tensor
]  # table, axis, ids and their rows' gradient
_taken: dict[int, list[_Taken]] = {}  # by the id of each table that `row_gradients` holds


def make_sparse(model: nn.Module) -> nn.Module:
    """For your own loop: from now on, the rows that `model` looks up get sparse gradients.

    Use it with `w2vlab.sgd_step` or plain SGD. Adam refuses sparse gradients, and momentum slows down.
    """
    for parameter in model.parameters():
        if type(parameter) is nn.Parameter and parameter.ndim in (1, 2):
            parameter.__class__ = _Table
    return model


@contextmanager
def row_gradients(model: nn.Module) -> Iterator[Callable[[float], None]]:
    """Keep the gradient of each look-up as it is, so that no sparse tensor is built.

    It yields the function that moves those rows. What is left is in `.grad`, as usual.
    """
    kinds, taken = {one: type(one) for one in model.parameters()}, list[_Taken]()

    def move_rows(learning_rate: float) -> None:
        for table, axis, ids, gradient in taken:
            table.index_add_(axis, ids, gradient * -learning_rate)
        taken.clear()

    make_sparse(model)
    _taken.update(dict.fromkeys(map(id, kinds), taken))
    try:
        yield move_rows
    finally:
        for parameter, kind in kinds.items():
            parameter.__class__ = kind
            del _taken[id(parameter)]


class _LookUp(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, table: torch.Tensor, axis: int, ids: torch.Tensor, taken: list[_Taken]
    ) -> Any:
        ctx.table, ctx.axis, ctx.ids, ctx.taken = table.detach(), axis, ids, taken
        return ctx.table.index_select(axis, ids)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> Any:
        ctx.taken.append((ctx.table, ctx.axis, ctx.ids, gradient))
        return None, None, None, None


class _Table(nn.Parameter):
    """torch calls this only for what touches the table, so the rest of a model pays nothing."""

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        with torch._C.DisableTorchFunctionSubclass():
            read = _READERS.get(func) if torch.is_grad_enabled() else None
            if read and (rows := read(*args, **kwargs or {})) is not None:
                return rows
            result = func(*args, **kwargs or {})
            if func in _TURNS and type(args[0]) is _Table and result.ndim == 2:
                result.__class__, result.table = _Turned, args[0]
            return result


class _Turned(torch.Tensor):
    """A table's transpose, as in `layer.weight.T[ids]`."""

    table: _Table
    __torch_function__ = _Table.__torch_function__


def _rows(table: Any, axis: int, ids: Any) -> torch.Tensor | None:
    """As `table[ids]` or `table[:, ids]`. None where torch's own way must do."""
    if type(table) is _Turned:
        rows = _rows(table.table, 1 - axis, ids)
        return None if rows is None else rows.movedim(0, -1) if axis == 0 else rows.movedim(-1, 0)
    if isinstance(ids, np.ndarray) or (isinstance(ids, list) and ids and type(ids[0]) is int):
        ids = torch.as_tensor(ids)
    is_ids = isinstance(ids, torch.Tensor) and ids.dtype in (torch.int64, torch.int32)
    if not (is_ids and type(table) is _Table and table.requires_grad) or table._backward_hooks:
        return None
    flat, taken = (ids if ids.ndim == 1 else ids.flatten()).to(table.device), _taken.get(id(table))
    if taken is not None:
        rows = _LookUp.apply(table, axis, flat, taken)

    elif axis == 0 and table.ndim == 2:
        rows = F.embedding(flat, table, sparse=True)
    else:
        return None
    return (
        rows if ids.ndim == 1 else rows.view(rows.shape[:axis] + ids.shape + rows.shape[axis + 1 :])
    )


def _indexed(table: Any, index: Any) -> torch.Tensor | None:
    first, *rest = index if isinstance(index, tuple) and index else (index,)
    axis, ids = (
        (1, rest.pop())
        if isinstance(first, slice) and first == _ALL and len(rest) == 1
        else (0, first)
    )
    if not all(one is None or one is ... or isinstance(one, int | slice) for one in rest):
        return None
    try:
        # Unlike a look-up, an index may count from the end.
        rows = _rows(
            table, axis, ids % table.shape[axis] if getattr(ids, "is_cuda", False) else ids
        )
    except (IndexError, RuntimeError):
        return None
    return rows[(_ALL,) * np.ndim(ids) + tuple(rest)] if rest and rows is not None else rows


def _selected(input: Any, dim: Any, index: Any, **others: Any) -> torch.Tensor | None:
    is_plain = not others and isinstance(dim, int) and index.ndim == 1
    return _rows(input, dim % input.ndim, index) if is_plain else None


def _embedded(input: Any, weight: Any, **options: Any) -> torch.Tensor | None:
    if (
        options["scale_grad_by_freq"]
        or type(weight) is not _Table
        and options["padding_idx"] is not None
    ):
        return None
    if options["padding_idx"] is None and options["max_norm"] is None:
        return _rows(weight, 0, input)
    return F.embedding(input, weight, **options | {"sparse": type(weight) is _Table})


def _bagged(input: Any, weight: Any, **options: Any) -> torch.Tensor | None:
    if type(weight) is not _Table or options["mode"] == "max" or options["scale_grad_by_freq"]:
        return None
    options["sparse"] = True
    return F.embedding_bag(input, weight, **options)


def _gathered(input: Any, dim: Any, index: Any, **others: Any) -> torch.Tensor | None:
    """Whole rows, if the index only repeats each id."""
    if others or dim != 0 or index.shape[1:] != input.shape[1:]:
        return None
    is_repeated = index.ndim == 1 or index.stride(1) == 0 or bool((index == index[:, :1]).all())
    return _rows(input, 0, index if index.ndim == 1 else index[:, 0]) if is_repeated else None


_READERS: dict[Any, Callable[..., torch.Tensor | None]] = {
    torch.Tensor.__getitem__: _indexed,
    torch.Tensor.index_select: _selected,
    torch.index_select: _selected,
    torch.Tensor.gather: _gathered,
    torch.gather: _gathered,
    F.embedding: _embedded,
    F.embedding_bag: _bagged,
}
