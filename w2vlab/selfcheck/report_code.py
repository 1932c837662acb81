"""Which code was trained: a digest of each function, to look for in the saved notebook."""

import ast
import hashlib
import inspect
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from w2vlab.selfcheck.fingerprint import tree_text


def trained_code(classes: Iterable[type]) -> dict[str, str]:
    """By name: the methods that the notebook gave these classes, and its functions that they call."""
    waiting = [one for owner in classes for base in owner.__mro__ for one in vars(base).values()]
    digests: dict[str, str] = {}
    seen = set[Any]()
    while waiting:
        function = waiting.pop()
        if not inspect.isfunction(function) or (function := inspect.unwrap(function)) in seen:
            continue
        seen.add(function)
        if getattr(function, "__module__", "") == "__main__" and (node := _definition(function)):
            digests[function.__qualname__] = _digest(node)
            names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            waiting += map(function.__globals__.get, names - set(function.__code__.co_varnames))
    return dict(sorted(digests.items()))


def written_code(trees: Iterable[ast.AST]) -> set[str]:
    """The digest of every function that is defined anywhere in these."""
    nodes = (node for tree in trees for node in ast.walk(tree))
    digests = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            with suppress(RecursionError, ValueError):
                digests.add(_digest(node))
    return digests


def _definition(function: Any) -> ast.FunctionDef | None:
    # A lambda has no definition of its own, and a cell under %%time leaves no text.
    with suppress(OSError, TypeError, SyntaxError):
        if Path(function.__code__.co_filename).is_file():
            return None  # it came by %run, so the notebook will not have it
        source = inspect.getsource(function)
        # Dedenting would change strings that span lines.
        tree = ast.parse(f"if 1:\n{source}" if source[0].isspace() else source)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.name == function.__code__.co_name:
                return node
    return None


def _digest(node: ast.FunctionDef) -> str:
    return hashlib.sha256(tree_text(node).encode()).hexdigest()[:12]
