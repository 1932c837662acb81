"""The files that follow from the rows. Each is either up to date or absent."""

import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from tqdm import tqdm

from autograder.core.decisions import Kind
from autograder.export.class_page import class_facts
from autograder.export.pages import TEMPLATES
from autograder.export.returns import Returns
from autograder.export.tables import as_csv, as_xlsx, grade_table
from autograder.grading import gate
from autograder.grading.student_pages import StudentPages, digest, illustrations_of
from autograder.store.ledger import Ledger
from autograder.store.workspace import Workspace

MARKS = "return/marks.csv"
_ZIP_OVERHEAD = 200  # bytes for each file, besides its name and its content


class Outputs:
    def __init__(self, workspace: Workspace, ledger: Ledger) -> None:
        self.workspace, self.files, self.ledger = workspace, workspace.files, ledger
        self.pages = StudentPages(workspace, ledger)

    def withdraw(self, students: list[str] | None = None) -> None:
        """Take away all that would be out of date, before a change to these students is stored."""
        names = ["class.html", "grades.csv", "grades.xlsx", *self.files.names("return/")]
        if students is None:
            self.pages.remove_outdated()
            sources = {
                name: self._page_source if name == "class.html" else self._source for name in names
            }
            names = [name for name in names if not self.files.is_made_from(name, sources[name])]
        self.files.remove(*names, *(self.pages.names(one)[0] for one in students or ()))

    def write_marks(self, students: Iterable[str]) -> None:
        """What is quick to write: grades.csv, and these students' pages."""
        if not self.files.is_ours("grades.csv"):
            self.files.write("grades.csv", as_csv(self._table))
        for row in filter(None, map(self.ledger.rows.get, students)):
            self.pages.write(row)

    def publish(self) -> dict[str, Any]:
        """Write all that is missing. Returns what the class page shows."""
        files, returns = self.files, Returns(self.ledger)
        files.write("grades.csv", as_csv(self._table), self._source)
        files.write("ignored.csv", as_csv([["file", "reason"], *self.ledger.state.ignored]))
        for row in tqdm(self.ledger.rows.values(), "feedback", unit="student", delay=2):
            self.pages.write(row)
        if not files.is_made_from("grades.xlsx", self._source):
            files.write("grades.xlsx", as_xlsx(self._table), self._source)
        written = [MARKS] if returns.file.content else []
        for name in written:
            files.write(name, returns.file.content, self._source)
        written += self._pack(returns)
        files.remove(*{*files.names("return/")} - {*written})
        waiting = [*self.ledger.state.waiting, *gate.waiting(self.ledger)]
        shown = class_facts(returns) | {
            "files": written,
            "warnings": self._warnings(),
            "waiting": waiting,
        }
        files.write(
            "class.html", TEMPLATES.get_template("class.html").render(shown), self._page_source
        )
        return shown

    @cached_property
    def _table(self) -> list[list[Any]]:
        return grade_table(list(self.ledger.rows.values()), self.ledger.rules)

    @cached_property
    def _source(self) -> str:
        ledger, roster = self.ledger, self.ledger.state.roster
        pages = [(self.pages.source(one), row.review) for one, row in ledger.rows.items()]
        return digest(pages, roster.table, roster.chosen, ledger.rules.zip_mb)

    @property
    def _page_source(self) -> str:
        return digest(self._source, len(self.ledger.decisions.entries), self.ledger.state.waiting)

    def _pack(self, returns: Returns) -> list[str]:
        """The feedback, in zips of the size that the LMS takes. It is measured before it is packed."""
        there = [
            n
            for n in self.files.names("return/feedback")
            if self.files.is_made_from(n, self._source)
        ]
        if there and {*there} == {*_zip_names(len(there))} and self._holds_all(there, returns):
            return _zip_names(len(there))
        with ExitStack() as stack:
            archives, room = list[zipfile.ZipFile](), 0.0
            scratches = []
            for path, row in returns.feedback.items():
                content = self.pages.feedback(row, returns.lms.feedback_ending)
                size = len(content) + 2 * len(path.encode()) + _ZIP_OVERHEAD
                if size > room:
                    scratches.append(stack.enter_context(self.files.scratch()))
                    archive = zipfile.ZipFile(
                        scratches[-1], "w", zipfile.ZIP_DEFLATED, compresslevel=1
                    )
                    archives.append(stack.enter_context(archive))
                    room = self.ledger.rules.zip_mb * 1e6
                archives[-1].writestr(path, content)
                room -= size
            for archive, scratch, name in zip(
                archives, scratches, _zip_names(len(archives)), strict=True
            ):
                archive.close()
                self.files.put(scratch, name, self._source)
        return _zip_names(len(archives))

    def _holds_all(self, names: list[str], returns: Returns) -> bool:
        paths = set()
        for name in names:
            with zipfile.ZipFile(self.files.folder / name) as archive:
                paths.update(archive.namelist())
        return paths == returns.feedback.keys()

    def _warnings(self) -> list[str]:
        ledger, calendar = self.ledger, self.ledger.rules.calendar
        known = ledger.people.by_key.keys() | ledger.everyone.keys()
        decided = [
            one
            for one in ledger.decisions.entries.values()
            if one.kind not in (Kind.SENT, Kind.TOTAL)
        ]
        named = {
            "These extensions in course.toml match no student": calendar.extensions.keys()
            - ledger.everyone.keys(),
            "These extensions end before the deadline, so they are ignored": calendar.early_extensions(),
            "Another copy of the folder has students whom this one lacks. Their decisions are kept, and "
            "count once you grade their download here": {
                one.student_id
                for one in decided
                if one.student_id and known.isdisjoint((one.student, one.student_id))
            },
            "These ids have decisions, but no upload and no place on the roster": [
                one
                for one, case in ledger.cases.items()
                if not (case.uploads or ledger.roster.find(one))
            ],
            "The pictures for these students' feedback are missing. Run `grade` to draw them": [
                one
                for one, case in ledger.cases.items()
                if illustrations_of(self.workspace, case) is None
            ],
        }
        found = [f"{text}: {', '.join(sorted(ids))}." for text, ids in named.items() if ids]
        if ledger.state.isolated is False:
            found.append(
                "Students' code was NOT isolated: it could read and change the solutions, the marks "
                "and other students' work. On a machine that confines it, grade again with --force."
            )
        return [*ledger.roster.warnings, *found]


def _zip_names(count: int) -> list[str]:
    return (
        ["return/feedback.zip"]
        if count == 1
        else [f"return/feedback-{n + 1}.zip" for n in range(count)]
    )
