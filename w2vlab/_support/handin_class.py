"""The class that the grader will mark, and whether that is the one that was checked and trained."""

import re
from pathlib import Path

from labcheck.cells import Cell, saved_results
from labcheck.notebook.answers import Notebook
from labcheck.notebook.picking import Wanted
from w2vlab._support.handin_alone import fault_alone
from w2vlab.selfcheck.digests import written_code
from w2vlab.selfcheck.model_class import CLASS_NAME, MODEL
from w2vlab.selfcheck.report import Record
from w2vlab.selfcheck.report_origin import code_of, is_of_class, origin_of, wraps_class

_SAME_NAME = "another version of it"
_CHECKED_NAME = re.compile(r"(?m)^[\w.]*\bcheck\w*\((\w+)")


class MarkedClass:
    """Only the notebook is uploaded, so no file beside it counts."""

    def __init__(self, cells: list[Cell], folder: Path) -> None:
        self.cells, self.folder, self.notebook = cells, folder, Notebook(cells, MODEL)
        self.program = next((one for one in self.notebook.programs() if not one.blank), None)
        self.saved = [
            (n, record) for n, cell in enumerate(cells) for record in saved_results([cell])
        ]

    def why_not_alone(self) -> str:
        """Why an answer would not work without the rest of the student's computer."""
        checked = {
            n for c in self.cells if c.kind == "code" for n in _CHECKED_NAME.findall(c.source)
        }
        for name in sorted({CLASS_NAME, *checked}):
            if file := self._own_module_for(name):
                return (
                    f"{name} needs your file {file}, but only the notebook is uploaded. "
                    "Copy the code from that file into the notebook, and remove the import."
                )
        if not self.program or self.why_not_checked():
            return ""
        second = self.notebook.second_opinions(self.program)[:1]
        if fault := fault_alone([self.program, *second], self.folder):
            return f"With no other file, as the grader gets it, your class fails. {fault}"
        return ""

    def _own_module_for(self, name: str) -> str:
        notebook = self.notebook if name == CLASS_NAME else Notebook(self.cells, Wanted(name))
        programs = [one for one in notebook.programs() if not one.blank][:1]
        code = "\n".join(source for program in programs for source in program.statements)
        for module in re.findall(
            r"(?:(?m:^)\s*(?:from|import)|%run|['\"]run['\"],)\s+['\"]?(\w+)", code
        ):
            is_written_here = any(Path(file).stem == module for file in notebook.files)
            if (self.folder / f"{module}.py").is_file() and not is_written_here:
                return f"{module}.py"
        return ""

    def which_is_marked(self, counted: list[Record]) -> str:
        if not self.program:
            return ""
        others = {self._other(record) for record in counted if origin_of(record)} - {_SAME_NAME}
        beside = f" It does not mark {' or '.join(sorted(others))}, which you trained." * bool(
            others
        )
        return self._which() + beside

    def why_not_checked(self) -> str:
        if not self.program:
            return f"We found no written class {CLASS_NAME}. That is the one that is marked."
        checks = [(n, record) for n, record in self.saved if record.get("kind") == "self_check"]
        passed = [(n, record) for n, record in checks if record.get("passed") is True]
        if any(is_of_class(record, n, self.notebook, self.program) for n, record in passed):
            return ""
        if passed:
            other = self._other(passed[-1][1])
            return f"{self._which()} The self-check passed on {other}. {self._remedy('check')}"
        return (
            ""
            if not checks and self._passed_without_a_record()
            else f"check_model({self.program.name}) has not passed."
        )

    def why_not_trained(self, counted: list[Record]) -> str:
        runs = [(n, record) for n, record in self.saved if record in counted and origin_of(record)]
        if not (program := self.program) or not runs:
            return ""
        marked = written_code(
            s.node for s in self.notebook.statements if s.source in program.statements
        )
        for n, record in runs:
            if is_of_class(record, n, self.notebook, program) or wraps_class(
                record, program.name, marked
            ):
                return ""
        return f"{self._which()} Your curve is from {self._other(runs[-1][1])}. {self._remedy('train')}"

    def _which(self) -> str:
        assert self.program
        number = self.cells[self.program.cell].run_number
        return f"The grader marks the class {self.program.name} in cell [{number or ' '}]."

    def _other(self, record: Record) -> str:
        assert self.program
        classes = {name.partition(".")[0] for name in code_of(record) if name.endswith(".forward")}
        return " and ".join(sorted(classes - {self.program.name})) or _SAME_NAME

    def _remedy(self, verb: str) -> str:
        return f"Keep one class, name it {CLASS_NAME}, and {verb} that one, below its last change."

    def _passed_without_a_record(self) -> bool:
        """Version 1.0 saved none, but its check ended in an error unless it passed."""
        shown = [c.outputs for c in self.cells if re.search(r"(?m)^[\w.]*check_model\(", c.source)]
        return bool(shown and shown[-1]) and not any("error" in output for output in shown[-1])
