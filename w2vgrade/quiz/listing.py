"""A class with its lines numbered, and which of them take the correction term's logarithm."""

import ast
import re
from dataclasses import dataclass

from labcheck.cells import Cell
from labcheck.notebook.answers import Notebook
from labcheck.syntax import parse_or_skip
from w2vlab.selfcheck.model_class import MODEL

_MOST_ROWS, _COLUMNS = 36, 98  # that fit on the page
_LOGARITHMS = {"log", "log_", "log1p"}
_LIBRARY_LOSS = re.compile(r"(?i)\b(F|functional|nn)\.\w*(logsigmoid|softplus|with_?logits)")
_MAY_DRAW_BY_LOGS = re.compile(r"(?i)gumbel|exponential|rand(_like)?\(|Categorical\(logits|uniform")


@dataclass(frozen=True)
class Listing:
    lines: list[str]
    corrections: list[int]  # counted from 1


def own_listing(cells: list[Cell], marked_cell: int | None) -> Listing | None:
    """Of a class that has passed every check. None unless we are sure of its lines."""
    programs = Notebook(cells, MODEL).programs()
    program = next((one for one in programs if one.cell == marked_cell), None)
    return listing_of(program.statements) if program else None


def listing_of(statements: list[str]) -> Listing | None:
    """Without comments, which could give the answer away, and with one statement on each line."""
    tree = parse_or_skip("\n".join(statements))
    tree.body = [one for one in tree.body if not isinstance(one, ast.Import | ast.ImportFrom)]
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    lines = list(filter(str.strip, ast.unparse(tree).splitlines()))
    text = "\n".join(lines)
    tree = parse_or_skip(text)
    logs = _logarithms(tree)
    if not logs or sum(1 + len(line) // _COLUMNS for line in lines) > _MOST_ROWS:
        return None
    # The correction needs a logarithm, so a single one is that. Others may start the bias, draw
    # the noise, or be a part of the sigmoid's own logarithm.
    methods = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    at_the_start = any(one.name == "__init__" and _logarithms(one) for one in methods)
    forward = text.partition("def forward")[2]
    if len(logs) > 1 and (
        at_the_start
        or "log1p" in text
        or _MAY_DRAW_BY_LOGS.search(forward)
        or not _LIBRARY_LOSS.search(text)
    ):
        return None
    return Listing(lines, sorted({call.lineno for call in logs}))


def _logarithms(tree: ast.AST) -> list[ast.Call]:
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    return [one for one in calls if ast.unparse(one.func).rpartition(".")[2] in _LOGARITHMS]
