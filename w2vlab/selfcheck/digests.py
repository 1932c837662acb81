"""Tell whether two pieces of code are the same, whatever their comments, layout and Python.

A notebook saves a digest of each function that it checked or trained, and the grader looks for
those among the functions that the notebook defines.
"""

import ast
import hashlib
import inspect
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_NO_MEANING = ("ctx", "kind", "type_comment", "returns")


def digest(code: ast.AST) -> str:
    return hashlib.sha256(tree_text(code).encode()).hexdigest()[:12]


def written_code(trees: Iterable[ast.AST]) -> set[str]:
    """The digest of every function that is defined anywhere in these."""
    digests = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.FunctionDef):
            with suppress(RecursionError, ValueError):
                digests.add(digest(node))
    return digests


def running_code(classes: Collection[type], in_files: bool = False) -> dict[str, str]:
    """By name: the digests of these classes' methods, and of the student's code that they use.

    Only what the notebook itself defines counts, unless `in_files`.
    """
    return dict(sorted((one.name, digest(one.node)) for one in _reached(classes, in_files)))


def tree_text(node: Any) -> str:
    """As `ast.dump`, but alike on every Python, with no docstrings and no `w2vlab.` prefixes.

    Digests of this text are saved in submissions, so it must never change.
    """
    match node:
        case list():
            return f"[{','.join(filter(None, map(tree_text, node)))}]"
        case ast.Expr(ast.Constant(str())):
            return ""
        case ast.JoinedStr(parts):
            return "f" + tree_text([part for part in parts if getattr(part, "value", 0) != ""])
        case ast.Attribute(ast.Name("w2vlab") | ast.Attribute(ast.Name("w2vlab")), name):
            return tree_text(ast.Name(name))
        case ast.AST():
            fields = [
                f"{field}={tree_text(value)}"
                for field, value in sorted(ast.iter_fields(node))
                if field not in _NO_MEANING and value is not None and value != []
            ]
            return f"{type(node).__name__}({','.join(fields)})"
    return ascii(node)


@dataclass
class _Function:
    name: str
    node: ast.FunctionDef
    globals: dict[str, Any]  # those that it reads


def _reached(classes: Collection[type], in_files: bool = False) -> Iterator[_Function]:
    own_modules = {"__main__"} | ({one.__module__ for one in classes} if in_files else set())
    waiting: list[Any] = [base for one in classes for base in one.__mro__]
    seen = set[Any]()
    while waiting:
        thing = waiting.pop()
        if isinstance(thing, staticmethod | classmethod):
            thing = thing.__func__
        if inspect.isfunction(thing):
            thing = inspect.unwrap(thing)
        is_code = inspect.isfunction(thing) or inspect.isclass(thing)
        if not is_code or thing.__module__ not in own_modules or thing in seen:
            continue
        seen.add(thing)
        if inspect.isclass(thing):
            waiting += [*vars(thing).values(), *thing.__bases__]
        elif node := _definition(thing, in_files):
            names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            names -= {*thing.__code__.co_varnames, *thing.__code__.co_cellvars}
            read = {name: thing.__globals__[name] for name in names & thing.__globals__.keys()}
            waiting += read.values()
            yield _Function(thing.__qualname__, node, read)


def _definition(function: Any, in_files: bool) -> ast.FunctionDef | None:
    # A lambda has no definition of its own, and a cell under %%time leaves no text.
    with suppress(OSError, TypeError, SyntaxError):
        if not in_files and Path(function.__code__.co_filename).is_file():
            return None  # it came by %run, so the notebook will not have it
        source = inspect.getsource(function)
        # Dedenting would change strings that span lines.
        tree = ast.parse(f"if 1:\n{source}" if source[0].isspace() else source)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.name == function.__code__.co_name:
                return node
    return None
