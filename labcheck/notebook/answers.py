"""Find a task's answers in a notebook, each as a program that defines it. Nothing is marked here."""

import ast
import re
import sys
from dataclasses import replace
from pathlib import Path

from labcheck.cells import Cell
from labcheck.notebook import in_order
from labcheck.notebook.picking import Picker, Wanted
from labcheck.notebook.program import Program
from labcheck.notebook.statements import (
    DEFINITIONS,
    Statement,
    analyse,
    parsing,
    simple_statements,
)
from labcheck.syntax import UNPARSABLE, is_stub, parse_cell, parse_or_skip

MAX_DEFINITIONS = 4
MAX_CELL_CHARACTERS = 200_000
MAX_STATEMENTS = 20_000
_LIBRARIES = {*sys.stdlib_module_names, "torch", "numpy", "matplotlib", "gensim", "w2vlab"}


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
        self._picker = Picker(self.statements, wanted, len(cells))
        self.binders = self._picker.binders

    def programs(self) -> list[Program]:
        """One for each different answer, the last first. Only a blank notebook gives its stub."""
        found = list(filter(self._may_be_answer, self._sources_of_name()))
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
            unsure = [s for s in self._sources_of_name() if s not in found]  # only running shows
            programs += [self.program(self.wanted.name, s) for s in unsure[-1:]]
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
        settings = self._picker.settings_in(start)
        opinions = [replace(program, statements=[s.source for s in start], settings=settings)]
        if cannot_run:
            whole = [statement.source for statement in self.statements]
            opinions.append(replace(program, statements=whole, settings=[], as_written=True))
        return opinions

    def syntax_error(self) -> str:
        """The error in a cell that tries to define the answer, if there is one."""
        return next((e for n, e in self.broken.items() if self._defines(self.cells[n].source)), "")

    def program_for_test(self, test: str) -> Program:
        """What an instructor's own test cell needs from this notebook."""
        with parsing():
            statement = analyse(parse_or_skip(test), len(self.cells), len(self.statements))
        needed = self.program("", statement)
        return replace(needed, statements=[s for s in needed.statements if s != statement.source])

    def unimported_file(self) -> str:
        """The name of a module of the student's that defines the answer, if there is one."""
        files = (self.modules | self.files).items()
        return next((name for name, text in files if self._defines(text)), "")

    def program(self, name: str, target: Statement, as_first_run: bool = False) -> Program:
        """`as_first_run` takes the layers defined above the class, not later ones of their name."""
        statements, settings = self._picker.pick(name, target, as_first_run)
        blank = is_stub(target.node) and not self._picker.added_methods(name, target)
        sources = [statement.source for statement in statements]
        return Program(name, sources, settings, self.files, target.cell, blank)

    def _may_be_answer(self, statement: Statement) -> bool:
        name, node = self.wanted.name, statement.node
        if name not in statement.binds:  # `%run mine.py`, or `from mine import *`
            texts = (self.files | self.modules).items()
            files = [Path(file).stem for file, text in texts if self._defines(text)]
            return any(re.search(rf"\b{re.escape(file)}\b", statement.source) for file in files)
        if isinstance(node, ast.Assign):  # Model = MyModel, but not Model = Model(...)
            return name not in statement.needs_now
        return isinstance(node, (*DEFINITIONS, ast.ImportFrom))

    def _defines(self, text: str) -> bool:
        return bool(re.search(rf"(class|def)\s+{self.wanted.name}\b", text))

    def _sources_of_name(self) -> list[Statement]:
        """Whatever might bind it, apart from imports of libraries."""
        return [
            statement
            for statement in self.statements
            if statement.binds & {self.wanted.name, "*"}
            and str(getattr(statement.node, "module", "")).partition(".")[0] not in _LIBRARIES
        ]

    def _latest_and_tagged(self, found: list[Statement]) -> list[Statement]:
        distinct = list({s.source: s for s in found}.values())
        distinct.sort(key=lambda s: (not is_stub(s.node), s.place), reverse=True)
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
            with parsing():
                for node in simple_statements(parse_cell(source).body):
                    self.statements.append(analyse(node, number, len(self.statements)))
        except SyntaxError as error:
            line = (error.text or "").strip()[:200]
            self.broken[number] = f"{error.msg}, in line {error.lineno}: `{line}`"
        except UNPARSABLE:
            self.broken[number] = "Python cannot parse the cell"
