"""Tell whether two pieces of code are the same, whatever their comments, layout and Python."""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_NO_MEANING = ("ctx", "kind", "type_comment", "returns")


def class_fingerprint(model_class: type) -> str:
    """Covers the class's methods, and the student's own classes and functions that they use.

    It is "" if the source cannot be found. The values of globals are not covered.
    """

    def read(thing: Any) -> tuple[list[_Function], list[Any]]:
        if isinstance(thing, type):
            members = [getattr(one, "fget", one) for one in vars(thing).values()]
            members = [getattr(one, "__func__", one) for one in members]
            return [], [one for one in (*members, *thing.__bases__) if is_own(one)]
        function = inspect.unwrap(thing)
        with suppress(OSError, TypeError, IndexError):
            if isinstance(node := _statements(inspect.getsource(function))[0], _Function):
                used = [function.__globals__.get(name) for name in _names(node)]
                return [node], list(filter(is_own, used))
        return [], []

    def is_own(thing: Any) -> bool:
        is_code = isinstance(thing, type) or inspect.isfunction(thing)
        return is_code and thing.__module__ in ("__main__", model_class.__module__)

    return _reached_from(model_class, read)


def source_fingerprint(sources: Iterable[str], name: str = "Word2Vec") -> str:
    """What `class_fingerprint` gives once these cells have run in order. Nothing is run."""
    defined: dict[str, Any] = {}
    added: dict[ast.AST, dict[str, Any]] = {}  # as in `Model.forward = forward`
    for node in (node for source in sources for node in _unwrapped(_statements(source))):
        match node:
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                defined[node.name] = node
            case ast.Assign([ast.Name(alias)], ast.Name(old)) if old in defined:
                defined[alias] = defined[old]
            case ast.Assign([ast.Attribute(ast.Name(owner), method)], ast.Name(old)):
                if owner in defined and old in defined:
                    added.setdefault(defined[owner], {})[method] = defined[old]

    def read(node: Any) -> tuple[list[_Function], list[Any]]:
        if isinstance(node, _Function):
            return [node], [defined[used] for used in _names(node) if used in defined]
        members = {n.name: n for n in node.body if isinstance(n, _Function | ast.ClassDef)}
        bases = [defined[used] for base in node.bases for used in _names(base) if used in defined]
        return [], [*(members | added.get(node, {})).values(), *bases]

    return _reached_from(defined[name], read) if name in defined else ""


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


def _reached_from(start: Any, read: Callable[[Any], tuple[list[_Function], list[Any]]]) -> str:
    texts, waiting, seen = set[str](), [start], set[int]()
    while waiting:
        if id(thing := waiting.pop()) not in seen:
            seen.add(id(thing))
            functions, used = read(thing)
            texts.update(map(tree_text, functions))
            waiting += used
    return hashlib.sha256(ascii(sorted(texts)).encode()).hexdigest()[:16] if texts else ""


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _statements(source: str) -> list[ast.stmt]:
    first, _, rest = source.lstrip().partition("\n")
    source = rest if first.startswith("%%") else source
    with suppress(SyntaxError, ValueError, RecursionError, RuntimeError, MemoryError):
        try:
            if source.lstrip("\n")[:1].isspace():  # dedenting would change strings that span lines
                return ast.parse(f"if 1:\n{source}").body[0].body  # type: ignore[attr-defined]
            return ast.parse(source).body
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            return ast.parse(TransformerManager().transform_cell(source)).body
    return []


def _unwrapped(body: list[ast.stmt]) -> list[ast.stmt]:
    blocks = ast.If | ast.Try | ast.With
    return [one for n in body for one in (_unwrapped(n.body) if isinstance(n, blocks) else [n])]
