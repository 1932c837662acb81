"""A notebook's code as statements, each with the names that it defines and needs."""

import ast
import copy
import re
import symtable
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_BLOCKS = (ast.If, ast.Try, ast.With)
_PARSING = threading.Lock()


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    cell: int
    place: int
    source: str = ""
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # as in name.x = 1, name[0] = 1 or name.f()
    needs_now: set[str] = field(default_factory=set)
    needs_later: set[str] = field(default_factory=set)  # when a function's body runs

    @property
    def imports(self) -> bool:
        return not isinstance(self.node, DEFINITIONS) and any(
            isinstance(node, IMPORTS) for node in _top_level(self.node)
        )

    @property
    def patches(self) -> set[str]:
        """The names whose attributes it sets."""
        names = set()
        for node in _top_level(self.node):
            match node:
                case ast.Attribute(ctx=ast.Store()):
                    names |= _root(node)
                case ast.Call(ast.Name("setattr"), [owner, *_]):
                    names |= _root(owner)
                case ast.FunctionDef(decorator_list=[ast.Call(args=[owner])]):  # @add_to(Model)
                    names |= _root(owner)
        return names


@contextmanager
def parsing() -> Iterator[None]:
    """Parse students' code inside this, for notebooks are marked in threads.

    They share the warning filters and, on some Pythons, a depth counter (CPython issue 106905).
    """
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def simple_statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """One statement for each imported name, and classes lifted out of `if`, `try` and `with`."""
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.Import([alias]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        elif isinstance(node, _BLOCKS) and any(isinstance(n, ast.ClassDef) for n in node.body):
            yield from simple_statements(node.body)
        else:
            yield node


def _top_level(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run in the notebook's own scope."""
    yield node
    scopes = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
    if not isinstance(node, scopes):
        for child in ast.iter_child_nodes(node):
            yield from _top_level(child)


def analyse(node: ast.stmt | ast.Module, cell: int, place: int) -> Statement:
    statement = Statement(node, cell, place, ast.unparse(node))  # type: ignore[arg-type]
    if _may_bind_anything(node):
        statement.binds = {"*"}
        return statement
    source = statement.source
    if "get_ipython()" in source:
        node = _OpenMagics().visit(ast.Module([copy.deepcopy(node)], []))  # type: ignore[list-item]
        source = ast.unparse(node)
    if not isinstance(statement.node, DEFINITIONS):
        source = source.replace("await ", "")  # IPython allows it outside a function
    module = symtable.symtable(source, "<cell>", "exec")
    for symbol in module.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            statement.binds.add(symbol.get_name())
        if symbol.is_referenced():
            statement.needs_now.add(symbol.get_name())
    scopes = [(scope, False) for scope in module.get_children()]
    while scopes:
        scope, deferred = scopes.pop()
        deferred |= scope.get_type() == "function" and isinstance(statement.node, DEFINITIONS)
        names = {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        (statement.needs_later if deferred else statement.needs_now).update(names)
        scopes += [(child, deferred) for child in scope.get_children()]
    for part in _top_level(node):
        if isinstance(part, ast.AugAssign):
            statement.needs_now |= _root(part.target)
        elif isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.ctx, ast.Store):
            statement.changes |= _root(part)
        elif isinstance(part, ast.Expr) and isinstance(part.value, ast.Call):
            statement.changes |= _root(part.value.func)
    statement.changes |= statement.patches
    return statement


def _magic(node: ast.AST) -> tuple[str, str]:
    """The name and the text of a line magic, or two empty strings."""
    match node:
        case ast.Call(
            ast.Attribute(_, "run_line_magic"), [ast.Constant(str(name)), ast.Constant(str(text))]
        ):
            return name, text
    return "", ""


def _may_bind_anything(node: ast.AST) -> bool:
    match node:
        case ast.ImportFrom(names=[ast.alias("*")]) | ast.Expr(ast.Call(ast.Name("exec"))):
            return True
    return isinstance(node, ast.Expr) and _magic(node.value)[0] == "run"


class _OpenMagics(ast.NodeTransformer):
    """`%time x = f(y)` binds and needs what `x = f(y)` does."""

    def visit_Expr(self, node: ast.Expr) -> object:
        return self._timed(node.value, "exec") or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> object:
        return self._timed(node, "eval") or self.generic_visit(node)

    def _timed(self, node: ast.AST, mode: str) -> object:
        name, text = _magic(node)
        with suppress(SyntaxError):
            if name in ("time", "timeit", "prun"):
                return ast.parse(re.sub(r"^(-\w ?\d* +)*", "", text), mode=mode).body  # type: ignore[attr-defined]
        return None


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
