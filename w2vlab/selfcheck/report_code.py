"""Which code was trained: a digest of each function, to look for in the saved notebook."""

import ast
import hashlib
import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from w2vlab.selfcheck.fingerprint import tree_text
from w2vlab.selfcheck.spellings import setting_named


def trained_code(classes: Iterable[type]) -> dict[str, str]:
    """By name: the methods that the notebook gave these classes, and its functions that they call."""
    digests = {function.__qualname__: _digest(node) for function, node, _ in _reached(classes)}
    return dict(sorted(digests.items()))


def settings_read(classes: Iterable[type]) -> list[Any]:
    """The values of the globals, such as `num_sampled`, that this code reads and the probe sets."""
    values = {name: value for _, _, read in _reached(classes) for name, value in read.items()}
    return [values[name] for name in sorted(values) if setting_named(name)]


def written_code(trees: Iterable[ast.AST]) -> set[str]:
    """The digest of every function that is defined anywhere in these."""
    nodes = (node for tree in trees for node in ast.walk(tree))
    digests = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            with suppress(RecursionError, ValueError):
                digests.add(_digest(node))
    return digests


def _reached(classes: Iterable[type]) -> Iterator[tuple[Any, ast.FunctionDef, dict[str, Any]]]:
    """Each function, its definition, and the globals that it reads."""
    waiting = [one for owner in classes for base in owner.__mro__ for one in vars(base).values()]
    seen = set[Any]()
    while waiting:
        function = waiting.pop()
        if not inspect.isfunction(function) or (function := inspect.unwrap(function)) in seen:
            continue
        seen.add(function)
        if getattr(function, "__module__", "") == "__main__" and (node := _definition(function)):
            names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            names -= {*function.__code__.co_varnames, *function.__code__.co_cellvars}
            read = {
                name: function.__globals__[name] for name in names & function.__globals__.keys()
            }
            waiting += read.values()
            yield function, node, read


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
