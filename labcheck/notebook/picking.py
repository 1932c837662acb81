"""Pick out of a notebook only the statements that an answer needs.

Leaving the rest out is what keeps a right answer safe from the notebook's training loops,
downloads and crashes.
"""

import ast
import builtins
import re
from collections.abc import Callable
from dataclasses import dataclass

from labcheck.notebook.statements import DEFINITIONS, IMPORTS, Statement
from labcheck.syntax import is_stub


@dataclass(frozen=True)
class Wanted:
    """What a task takes from a notebook."""

    name: str
    cell_id: str = ""
    noun: str = "class"  # or "function"
    provided: frozenset[str] = frozenset()  # by the probe, as by the handout's first cells
    # Whether the probe sets this global, given the statement that binds it in the notebook.
    is_setting: Callable[[str, Statement | None], bool] = lambda name, binder: False
    looks_alike: Callable[[ast.AST], bool] = lambda node: False  # if nothing has the name


class Picker:
    def __init__(self, statements: list[Statement], wanted: Wanted, test_cell: int) -> None:
        """`test_cell` is the number that an instructor's own test gets, below the last cell."""
        self.statements, self.wanted, self.test_cell = statements, wanted, test_cell
        self.binders: dict[str, list[Statement]] = {}
        for statement in statements:
            for name in statement.binds:
                self.binders.setdefault(name, []).append(statement)

    def pick(
        self, name: str, target: Statement, as_first_run: bool
    ) -> tuple[list[Statement], list[str]]:
        """The statements in the order to run them, and the globals that the probe sets."""
        ordered: dict[Statement, None] = {}
        started: set[Statement] = set()
        later: list[str] = []
        settings: set[str] = set()

        def need(wanted: str, user: Statement, late: bool) -> None:
            binder = self._binder(wanted, user, late and not as_first_run)
            if not binder and wanted in self.wanted.provided:
                return
            if name and self._is_setting(wanted, binder):
                settings.add(wanted)
            elif binder:
                add(binder)
                for change in self._changes(wanted, binder, target):
                    add(change)
            elif not (hasattr(builtins, wanted) or wanted in ("display", "get_ipython")):
                for star in self.binders.get("*", []):
                    add(star)

        def add(statement: Statement) -> None:
            if statement not in started and len(started) < 300:
                started.add(statement)
                for wanted in sorted(statement.needs_now):
                    need(wanted, statement, late=False)
                    # It may call that function now, so the function's own needs come first.
                    while later and not isinstance(statement.node, DEFINITIONS):
                        need(later.pop(), target, late=True)
                ordered[statement] = None
                later.extend(sorted(statement.needs_later - {name}))

        for statement in self.binders.get("annotations", []):  # from __future__
            add(statement)
        add(target)
        for statement in self.added_methods(name, target):
            add(statement)
        while later:
            need(later.pop(), target, late=True)
        return list(ordered), sorted(settings)

    def settings_in(self, statements: list[Statement]) -> list[str]:
        names = {name for s in statements for name in s.needs_now | s.needs_later | s.binds}
        last = statements[-1]
        return sorted(n for n in names if self._is_setting(n, self._binder(n, last, late=True)))

    def _is_setting(self, name: str, binder: Statement | None) -> bool:
        if not binder:
            return name not in self.wanted.provided and self.wanted.is_setting(name, None)
        is_code = isinstance(binder.node, DEFINITIONS) or binder.imports
        return not is_code and self.wanted.is_setting(name, binder)

    def _binder(self, name: str, user: Statement, late: bool) -> Statement | None:
        binders = [s for s in self.binders.get(name, []) if s is not user]
        # What uses the class, such as a training loop, cannot be something that the class needs.
        binders = [
            s for s in binders if self.wanted.name not in s.needs_now or user.cell == self.test_cell
        ]
        code = [s for s in binders if isinstance(s.node, (*DEFINITIONS, *IMPORTS))]
        code = code or [s for s in binders if s.imports and name not in self.wanted.provided]
        if late and code:
            # As after Run All, the last definition counts; but a stray import never hides one.
            own = [s for s in code if isinstance(s.node, DEFINITIONS) and not is_stub(s.node)]
            if own:
                return own[-1]
        if name in self.wanted.provided:  # `F = nn.functional` counts, but not `for nn in ...`
            binders = [
                s for s in binders if isinstance(getattr(s.node, "value", None), ast.Attribute)
            ]
        binders = code or [s for s in binders if not isinstance(s.node, ast.For)] or binders
        earlier = [statement for statement in binders if statement.place < user.place]
        return earlier[-1] if earlier else binders[0] if binders else None

    def _changes(self, name: str, binder: Statement, target: Statement) -> list[Statement]:
        if binder.imports:
            return []  # patches to torch or to the helper are left out
        return [
            statement
            for statement in self.statements[binder.place + 1 :]
            if name in statement.changes
            and (statement.place < target.place or statement.cell == binder.cell)
            and self.wanted.name not in statement.needs_now
            and not (
                isinstance(binder.node, DEFINITIONS) and not isinstance(statement.node, ast.Assign)
            )
        ]

    def added_methods(self, name: str, target: Statement) -> list[Statement]:
        """`Model.forward = forward`: in the class's cell, or later if the class lacks it."""
        body = getattr(target.node, "body", [])
        own = {node.name for node in body if isinstance(node, DEFINITIONS) and not is_stub(node)}
        return [
            statement
            for statement in self.statements[target.place + 1 :]
            if name in statement.patches
            and isinstance(statement.node, ast.Assign | ast.Expr | ast.FunctionDef)
            and (statement.cell == target.cell or own.isdisjoint(_words_in(statement)))
        ]


def _words_in(statement: Statement) -> list[str]:
    """Up to the value that it assigns, or the body that it defines."""
    return re.findall(r"\w+", re.split("[=:]", statement.source)[0])
