"""Read the `class` field of a self-check that was saved in format 2: one digest of a whole class."""

import ast
import hashlib
from collections.abc import Iterable
from typing import Any

from labcheck.syntax import parse_or_skip
from w2vlab.selfcheck.digests import tree_text

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def class_digest(sources: Iterable[str], name: str) -> str:
    """Of the class's methods and what they use, once these statements have run. Nothing is run."""
    defined: dict[str, Any] = {}
    added: dict[ast.AST, dict[str, Any]] = {}  # as in `Model.forward = forward`
    for node in (node for source in sources for node in _unwrapped(parse_or_skip(source).body)):
        match node:
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                defined[node.name] = node
            case ast.Assign([ast.Name(alias)], ast.Name(old)) if old in defined:
                defined[alias] = defined[old]
            case ast.Assign([ast.Attribute(ast.Name(owner), method)], ast.Name(old)):
                if owner in defined and old in defined:
                    added.setdefault(defined[owner], {})[method] = defined[old]

    def used_in(node: ast.AST) -> list[Any]:
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        return [defined[used] for used in names & defined.keys()]

    texts, seen = set[str](), set[ast.AST]()
    waiting = [defined[name]] if name in defined else []
    while waiting:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        if isinstance(node, ast.ClassDef):
            members = {n.name: n for n in node.body if isinstance(n, _Function | ast.ClassDef)}
            waiting += (members | added.get(node, {})).values()
            waiting += [used for base in node.bases for used in used_in(base)]
        else:
            texts.add(tree_text(node))
            waiting += used_in(node)
    return hashlib.sha256(ascii(sorted(texts)).encode()).hexdigest()[:16]


def _unwrapped(body: list[ast.stmt]) -> list[ast.stmt]:
    blocks = ast.If | ast.Try | ast.With
    return [one for n in body for one in (_unwrapped(n.body) if isinstance(n, blocks) else [n])]
