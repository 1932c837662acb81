"""Canvas: "Download Submissions" and the gradebook's CSV."""

import re
from dataclasses import replace
from typing import ClassVar

from autograder.core.roster import Roster, Student, names_agree
from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Form, Label, Lms, Unfit, lab_column

# <name>_[LATE_]<user>_<attachment>_<file name>. Typed text and links have no attachment.
_REST = r"_(?:(?P<attachment>\d+)_(?=.)|(?=(?:text|link)\.html$))"
_NAME = r"(?P<name>[\w\x80-\U0010ffff-]*?)"  # Canvas keeps combining marks, which \w lacks
_NAMED = re.compile(rf"{_NAME}_(?P<late>late_)?(?P<user>\d+){_REST}", re.IGNORECASE)
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<user>anon_[A-Za-z\d]{{5}}){_REST}")
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)


class Canvas(Lms):
    system, title = "canvas", "Canvas"
    lookalike = True
    headers: ClassVar = {"lms": "id"}
    export = "the gradebook (Grades > Export > Export Entire Gradebook)"
    feedback_ending = ".ipynb"  # Canvas shows the file under the name of the student's own
    excused = "EX"
    group_setting = "Assign grades to each student individually"
    late_policy = "Grades > Settings > Late Policies"
    marks_steps = ("In Grades, choose Import, give it marks.csv, and save the changes it shows.",)
    feedback_steps = (
        "On the assignment's page, choose Re-Upload Submissions, and give it feedback.zip. "
        "Each upload adds a new comment.",
    )

    def label(self, parts: tuple[str, ...]) -> Label | None:
        if not (found := _ANONYMOUS.match(parts[0]) or _NAMED.match(parts[0])):
            return None
        name = found.groupdict().get("name", "")
        if name != name.lower() and re.search(r"[\d_]", name) and not found["late"]:
            return None  # Canvas writes names in lower case
        return Label(
            LmsKey(self.system, found["user"], found[0]),
            (parts[0][found.end() :], *parts[1:]),
            name=name,
            serial=found["attachment"] or "",
            late=bool(found["late"]),
        )

    def group_of(self, label: Label, roster: Roster) -> tuple[LmsKey, list[Student]]:
        """A group's upload has one member's number, and the group's name in place of theirs."""
        member = roster.with_key(label.key)
        is_group = bool(member and label.name and not names_agree(label.name, member.name))
        return replace(label.key, group=label.name if is_group else ""), []

    def exported(self, headers: list[str]) -> bool:
        return "id" in headers and not {"sisuserid", "sisloginid"}.isdisjoint(headers)

    def is_student(self, cells: dict[str, str]) -> bool:
        """Not the rows of points and of posting, and not the test student."""
        test_student = cells["name"] in ("Student, Test", "Test Student") or re.fullmatch(
            r"[\da-f]{40}", cells["login"]
        )
        return bool(cells["id"] or (cells["lms"] and not test_student))

    def form(self, roster: Roster, lab: str) -> Form:
        table = roster.table
        if (section := table.find("section")) is None:
            raise self.no_export()
        titles = {
            place: found[1]
            for place, header in enumerate(table.header)
            if place > section and (found := _ASSIGNMENT.fullmatch(header.strip()))
        }
        mark = lab_column(roster, titles, lab)
        if total := re.search("(Current|Final) (Score|Points|Grade)", titles[mark]):
            raise Unfit(
                f'Its import skips any column with "{total[0]}" in its title. Rename the assignment '
                "in Canvas, export the gradebook again, and grade with that."
            )
        # That row itself stays out: its value would set the assignment's maximum.
        points = [row[mark] for row in table.rows if "Points Possible" in row[0]]
        return Form(
            keep=(*range(section + 1), mark),
            mark=mark,
            maximum="".join(points[:1]),
            untouchable={
                "EX": "the student is excused there",
                "N/A": "it is not assigned to them, or is anonymous: post the grades, and export again",
            },
        )

    def feedback_path(self, key: LmsKey | None, student: Student) -> str:
        label = f"{key.prefix}x" if key else ""
        if not (found := _ANONYMOUS.match(label) or _NAMED.match(label)):
            return ""
        if found["user"].startswith("anon_"):
            return f"{found['user']}_{found['attachment']}_feedback.ipynb"
        # The import takes the first two numbers, so the name must hold none, nor begin with anon.
        name = found["name"].replace("_", "")
        name = f"student{name}" if name.isdigit() or name in ("", "anon") else name
        return f"{name}_{found['user']}_{found['attachment']}_feedback.ipynb"
