"""Pick out of a notebook only the statements that its model class needs.

Nothing is marked here. Leaving the rest out is what keeps a right class safe from the notebook's
training loops, downloads and crashes.
"""

import ast
import builtins
import re
import sys
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.core import in_order
from autograder.core.statements import (
    DEFINITIONS,
    IMPORTS,
    Statement,
    analyse,
    parse,
    simple_statements,
    without_cell_magics,
)
from w2vlab._support.saved import Cell

MAX_DEFINITIONS = 4
MAX_CELL_CHARACTERS = 200_000
MAX_STATEMENTS = 20_000
# Notebooks are marked in threads. Warning filters are shared by them all, and so is a depth counter
# in ast.parse on some Pythons (CPython issue 106905).
_PARSING = threading.Lock()
_LIBRARIES = {*sys.stdlib_module_names, "torch", "numpy", "matplotlib", "gensim", "w2vlab"}


@dataclass(frozen=True)
class Wanted:
    """What a task takes from a notebook."""

    name: str  # of a class or a function
    cell_id: str = ""
    provided: frozenset[str] = frozenset()  # by the probe, as by the handout's first cells
    # Whether the probe sets this global, given the statement that binds it in the notebook.
    is_setting: Callable[[str, Statement | None], bool] = lambda name, binder: False
    looks_alike: Callable[[ast.AST], bool] = lambda node: False  # if nothing has the name


@dataclass
class Program:
    """Statements that end with `name` defined."""

    name: str
    statements: list[str]
    settings: list[str]  # globals that the probe sets, in place of the notebook's values
    files: dict[str, str]
    cell: int
    blank: bool
    as_written: bool = False  # the whole notebook, to be run once and with its own sizes


class Notebook:
    def __init__(
        self, cells: list[Cell], wanted: Wanted, modules: dict[str, str] | None = None
    ) -> None:
        self.cells, self.wanted, self.modules = cells, wanted, modules or {}
        self.too_long = ""  # names the limit, if one was passed
        self.statements: list[Statement] = []
        self.files: dict[str, str] = {}  # from %%writefile
        self.broken: dict[int, str] = {}
        for number, cell in enumerate(cells):
            if cell.kind == "code":
                self._add_cell(number, cell.source)
        self.binders: dict[str, list[Statement]] = {}
        for statement in self.statements:
            for name in statement.binds:
                self.binders.setdefault(name, []).append(statement)

    def model_programs(self) -> list[Program]:
        """One for each different answer, the last first. Only a blank notebook gives its stub."""
        found = [s for s in self.binders.get(self.wanted.name, []) if self._may_be_answer(s)]
        programs = [
            self.program(self.wanted.name, statement, as_first_run)
            for statement in self._latest_and_tagged(found)
            for as_first_run in (False, True)
        ]
        if all(program.blank for program in programs):
            renamed = [
                s for s in self.statements if self.wanted.looks_alike(s.node) and s not in found
            ]
            programs += [self.program(s.node.name, s) for s in renamed[-1:]]  # type: ignore[attr-defined]
        if all(program.blank for program in programs):
            programs += [self.program(self.wanted.name, s) for s in self._from_elsewhere()[-1:]]
        answers = [program for program in programs if not program.blank] or programs[:1]
        return list({tuple(p.statements): p for p in answers}.values())

    def second_opinions(self, program: Program, cannot_run: bool = True) -> list[Program]:
        """The notebook in order, for when the picked statements earn less than full marks.

        First up to where the answer is used, with the probe's settings. Then, only for an answer
        that `cannot_run`, all of it as written. There is none if it could only agree.
        """
        if not cannot_run and in_order.stands_alone(
            self.statements, program.name, program.statements
        ):
            return []
        start = in_order.until_used(self.statements, program.name, program.statements, program.cell)
        names = {name for s in start for name in s.needs_now | s.needs_later | s.binds}
        settings = sorted(
            name for name in names if self._is_setting(name, self._binder(name, start[-1], True))
        )
        whole = [statement.source for statement in self.statements]
        return [
            replace(program, statements=[s.source for s in start], settings=settings),
            *[replace(program, statements=whole, settings=[], as_written=True)] * cannot_run,
        ]

    def _is_setting(self, name: str, binder: Statement | None) -> bool:
        if not binder:
            return name not in self.wanted.provided and self.wanted.is_setting(name, None)
        is_code = isinstance(binder.node, DEFINITIONS) or binder.imports
        return not is_code and self.wanted.is_setting(name, binder)

    def syntax_error(self) -> str:
        """The error in a cell that tries to define the class, if there is one."""
        wanted = re.compile(rf"(class|def)\s+{self.wanted.name}\b")
        return next((e for n, e in self.broken.items() if wanted.search(self.cells[n].source)), "")

    def program_for_test(self, test: str) -> Program:
        """What an instructor's own test cell needs from this notebook, followed by the test."""
        with _PARSING:
            statement = analyse(ast.parse(test), len(self.cells), len(self.statements))
        return self.program("", statement)

    def program(self, name: str, target: Statement, as_first_run: bool = False) -> Program:
        """`as_first_run` takes the layers defined above the class, not later ones of their name."""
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
        methods = self._added_methods(name, target)
        for statement in methods:
            add(statement)
        while later:
            need(later.pop(), target, late=True)
        blank = _is_stub(target.node) and not methods
        sources = [statement.source for statement in ordered]
        return Program(name, sources, sorted(settings), self.files, target.cell, blank)

    def _binder(self, name: str, user: Statement, late: bool) -> Statement | None:
        binders = [s for s in self.binders.get(name, []) if s is not user]
        # What uses the class, such as a training loop, cannot be something that the class needs.
        binders = [
            s
            for s in binders
            if self.wanted.name not in s.needs_now or user.cell == len(self.cells)
        ]
        code = [s for s in binders if isinstance(s.node, (*DEFINITIONS, *IMPORTS))]
        code = code or [s for s in binders if s.imports and name not in self.wanted.provided]
        if late and code:
            # As after Run All, the last definition counts; but a stray import never hides one.
            own = [s for s in code if isinstance(s.node, DEFINITIONS) and not _is_stub(s.node)]
            if own:
                return own[-1]
        if (
            name in self.wanted.provided
        ):  # `F = nn.functional` counts, but not `for nn in neighbors`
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

    def _added_methods(self, name: str, target: Statement) -> list[Statement]:
        """`Model.forward = forward`: in the class's cell, or later if the class lacks it."""
        body = getattr(target.node, "body", [])
        own = {node.name for node in body if isinstance(node, DEFINITIONS) and not _is_stub(node)}
        return [
            statement
            for statement in self.statements[target.place + 1 :]
            if name in statement.patches
            and isinstance(statement.node, ast.Assign | ast.Expr | ast.FunctionDef)
            and (statement.cell == target.cell or own.isdisjoint(_words_in(statement)))
        ]

    def _may_be_answer(self, statement: Statement) -> bool:
        node = statement.node
        if isinstance(node, ast.ImportFrom):
            own = {part for name in self.files | self.modules for part in name.split("/")}
            return not own.isdisjoint(f"{part}.py" for part in str(node.module).split("."))
        if isinstance(node, ast.Assign):  # Model = MyModel
            return isinstance(node.value, ast.Name | ast.Attribute)
        return isinstance(node, DEFINITIONS)

    def _from_elsewhere(self) -> list[Statement]:
        """What might give the name in a way that only running can show, or from a missing file."""
        stars = self.binders.get("*", [])
        return [
            statement
            for statement in (*stars, *self.binders.get(self.wanted.name, []))
            if not isinstance(statement.node, DEFINITIONS)
            and str(getattr(statement.node, "module", "")).partition(".")[0] not in _LIBRARIES
        ]

    def _latest_and_tagged(self, found: list[Statement]) -> list[Statement]:
        distinct = list({s.source: s for s in found}.values())
        distinct.sort(key=lambda s: (not _is_stub(s.node), s.place), reverse=True)
        tagged = [s for s in distinct if self.cells[s.cell].grade_id == self.wanted.cell_id]
        return list(dict.fromkeys([*distinct[: MAX_DEFINITIONS - 1], *tagged[:1]]))

    def _add_cell(self, number: int, source: str) -> None:
        if len(source) > MAX_CELL_CHARACTERS or len(self.statements) > MAX_STATEMENTS:
            self.too_long = self.broken[number] = (
                f"cell {number + 1} is past the limit of {MAX_CELL_CHARACTERS:,} characters in a "
                f"cell and {MAX_STATEMENTS:,} statements in a notebook"
            )
            return
        first, _, rest = source.lstrip().partition("\n")
        if written := re.fullmatch(r"%%(?:writefile|file)\s+(-a\s+)?([\w./]+\.py)\s*", first):
            before = self.files.get(written[2], "") if written[1] else ""
            self.files[written[2]] = f"{before}{rest}\n"
            return
        try:
            with _PARSING, warnings.catch_warnings():
                warnings.simplefilter("ignore")
                for node in simple_statements(parse(without_cell_magics(source)).body):
                    self.statements.append(analyse(node, number, len(self.statements)))
        except SyntaxError as error:
            line = (error.text or "").strip()[:200]
            self.broken[number] = f"{error.msg}, in line {error.lineno}: `{line}`"
        except (ValueError, RecursionError, MemoryError):
            self.broken[number] = "Python cannot parse the cell"


def _words_in(statement: Statement) -> list[str]:
    """Up to the value that it assigns, or the body that it defines."""
    return re.findall(r"\w+", re.split("[=:]", statement.source)[0])


def _is_stub(node: ast.AST) -> bool:
    """Whether the handout's placeholders, or the lecture's, are all that it has."""
    if isinstance(node, ast.ClassDef):
        methods = [child for child in node.body if isinstance(child, ast.FunctionDef)]
        return any(method.name == "forward" for method in methods) and all(map(_is_stub, methods))
    placeholder = r"raise NotImplementedError.*|super\(.*\)\.__init__\(\)|pass|\.\.\.|['\"].*"
    return isinstance(node, ast.FunctionDef) and all(
        re.fullmatch(placeholder, ast.unparse(line), re.DOTALL) for line in node.body
    )
