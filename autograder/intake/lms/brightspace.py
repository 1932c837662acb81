"""Brightspace (D2L): an assignment's download, and the export of Grades."""

import re
from typing import ClassVar

from autograder.core.roster import Roster, Student
from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Form, Label, Lms, lab_column

# <user>-<assignment> - <name> - <time> is a folder, or the front of " - <file name>".
_PREFIX = re.compile(r"(\d+)-\d+ - (.+?) - ((?:(?! - ).)*20\d\d(?:(?! - ).)*)( - |$)")
_CLOCK = re.compile(r"(?<=\s)(\d\d?)[:_]?(\d\d)(?=\s*(?:[AP]\.?M\.?)?$)", re.IGNORECASE)
_ITEM = re.compile(r"(.*) Points Grade\s*(?:<(.*)>)?", re.DOTALL)


class Brightspace(Lms):
    system, title = "brightspace", "Brightspace"
    headers: ClassVar = {"id": "orgdefinedid"}
    export = "the grades (Grades > Export, with both key fields, the names and Points grade)"
    excused, how_to_excuse = "", "choose Exempt for this item in Grades"
    marks_steps = (
        "In Grades, choose Import, and give it marks.csv. Students see imported marks at once.",
    )
    feedback_steps = (
        "In the assignment's submissions, choose Add Feedback Files, and give it feedback.zip. "
        "The files arrive as drafts, so publish them.",
    )

    def label(self, parts: tuple[str, ...]) -> Label | None:
        if not (found := _PREFIX.match(parts[0])):
            return None
        flat = bool(found[4])
        return Label(
            LmsKey(self.system, found[1], found[0] if flat else f"{found[0]}/"),
            (parts[0][found.end() :], *parts[1:]) if flat or len(parts) == 1 else parts[1:],
            name=found[2],
            time=_CLOCK.sub(r"\1:\2", found[3]),
        )

    def exported(self, headers: list[str]) -> bool:
        return "orgdefinedid" in headers or {"username", "endoflineindicator"} <= set(headers)

    def form(self, roster: Roster, lab: str) -> Form:
        table = roster.table
        found = {
            place: match
            for place, header in enumerate(table.header)
            if (match := _ITEM.fullmatch(header.strip()))
        }
        mark = lab_column(roster, {i: match[1] for i, match in found.items()}, lab)
        maximum = re.search(r"MaxPoints:\s*(\d[\d.,]*)", found[mark][2] or "")
        if (end := table.find("endoflineindicator")) is None:
            raise self.no_export()
        keys = [table.find("orgdefinedid"), table.find("username")]
        keep = (*(place for place in keys if place is not None), mark, end)
        return Form(keep, mark, maximum[1] if maximum else "", defaults={end: "#"})

    def feedback_path(self, key: LmsKey | None, student: Student) -> str:
        return f"{key.prefix}feedback.html" if key and key.prefix else ""
