"""Parse a notebook's cell, and see whether it still holds the handout's placeholder."""

import ast
import re

NOT_WRITTEN = "raise NotImplementedError"
_PLACEHOLDER = re.compile(
    rf"{NOT_WRITTEN}.*|super\(.*\)\.__init__\(\)|pass|\.\.\.|['\"].*", re.DOTALL
)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse_cell(source: str) -> ast.Module:
    """As IPython reads it, without a magic that only times the cell or hides its output.

    Raises one of UNPARSABLE.
    """
    while wrapped := re.match(r"\s*%%(time|capture|prun)\b.*\n?", source):
        source = source[wrapped.end() :]
    try:
        return ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        try:
            python = TransformerManager().transform_cell(source)
        except RuntimeError as error:  # IPython's limit on the number of magics
            raise ValueError from error
        return ast.parse(python)


def parse_or_skip(source: str) -> ast.Module:
    """A cell that cannot be parsed has no statements."""
    try:
        return parse_cell(source)
    except UNPARSABLE:
        return ast.Module([], [])


def is_stub(node: ast.AST) -> bool:
    """Whether the handout's placeholders, or the lecture's, are all that a definition has."""
    if isinstance(node, ast.FunctionDef):
        return all(_PLACEHOLDER.fullmatch(ast.unparse(line)) for line in node.body)
    if not isinstance(node, ast.ClassDef):
        return False
    if methods := [child for child in node.body if isinstance(child, ast.FunctionDef)]:
        return any(method.name == "forward" for method in methods) and all(map(is_stub, methods))
    return len(node.body) == 1 and _ends_unwritten(node.body)


def is_unfinished(tree: ast.AST) -> bool:
    """Whether any part of it still ends with the placeholder."""
    owners = ast.Module | ast.FunctionDef | ast.ClassDef
    return any(_ends_unwritten(node.body) for node in ast.walk(tree) if isinstance(node, owners))


def _ends_unwritten(body: list[ast.stmt]) -> bool:
    if not body or any(isinstance(line, ast.Return) for line in body):
        return False  # below a return, the placeholder does no harm
    return isinstance(body[-1], ast.Raise) and ast.unparse(body[-1]) == f"{NOT_WRITTEN}()"
