"""Word ids that know where each document starts, so that no window crosses into the next."""

from typing import Any

import numpy as np


class IdsOfDocuments(np.ndarray):
    """Anything that is computed or cut from it is a plain run of ids again."""

    starts: np.ndarray | None = None

    def __array_wrap__(self, array: np.ndarray, *_: Any) -> Any:
        return array.view(np.ndarray)[()]


def with_starts(ids: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """`starts` has the place of each document's first word, but for the first document."""
    if not len(starts):
        return ids
    marked = ids.view(IdsOfDocuments)
    marked.starts = starts
    return marked


def starts_of(ids: Any) -> np.ndarray | None:
    return getattr(ids, "starts", None)


def documents_at(starts: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.searchsorted(starts, places.astype(starts.dtype), side="right")
