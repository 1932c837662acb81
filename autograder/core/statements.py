"""A notebook's code as statements, each with the names that it defines and needs."""

import ast
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field

DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_BLOCKS = (ast.If, ast.Try, ast.With)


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


def parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        try:
            python = TransformerManager().transform_cell(source)
        except RuntimeError as error:  # IPython's limit on the number of magics
            raise ValueError from error
        return ast.parse(python)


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
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        statement.binds = {"*"}
        return statement
    module = symtable.symtable(statement.source, "<cell>", "exec")
    for symbol in module.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            statement.binds.add(symbol.get_name())
        if symbol.is_referenced():
            statement.needs_now.add(symbol.get_name())
    scopes = [(scope, False) for scope in module.get_children()]
    while scopes:
        scope, deferred = scopes.pop()
        deferred |= scope.get_type() == "function" and isinstance(node, DEFINITIONS)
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
    return statement


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
