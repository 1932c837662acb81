"""Blackboard Learn, in the Original course view: "Assignment File Download" and Work Offline."""

import re
from dataclasses import replace

from autograder.core.roster import Roster
from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Form, Label, Lms, Unfit, lab_column

# <assignment>_<username>_attempt_<time>, then _<file name>, or .txt for the receipt.
# The word "attempt" may be translated.
_ATTEMPT = re.compile(r"_[^\W\d_]+_(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)(?:_(?=.)|\.txt$)")
_GRADE_COLUMN = re.compile(r"(.*?)\s*(?:\[([^\[\]]*)\])?\s*\|\d+", re.DOTALL)

_SCORE = ("score", "points", "punktzahl", "note", "puntuación", "分數", "分数")
_PERCENTAGE = ("percentage", "prozentsatz", "pourcentage", "porcentaje", "百分比")


class Blackboard(Lms):
    system, title = "blackboard", "Blackboard"
    export = (
        "this assignment's column with its comments (Full Grade Center > Work Offline > Download)"
    )
    excused, how_to_excuse = "", "choose Exempt Grade in the Grade Center"
    marks_steps = (
        "In the Full Grade Center, choose Work Offline > Upload, and give it marks.csv. Choose the "
        "delimiter with which you downloaded the roster.",
    )
    feedback_steps = (
        "Blackboard takes no feedback files in bulk. feedback.zip has a folder for each student, "
        "to attach to their attempt.",
    )

    def label(self, parts: tuple[str, ...]) -> Label | None:
        if not (found := _ATTEMPT.search(parts[0])):
            return None
        # Titles and usernames can both hold _, so each tail of the front may be the username.
        front = parts[0][: found.start()].split("_")
        if not (logins := tuple("_".join(front[start:]) for start in range(1, len(front)))):
            return None
        return Label(
            LmsKey(self.system, logins[0], parts[0][: found.end()]),
            (parts[0][found.end() :], *parts[1:]),
            logins=logins,
            time="{} {}:{}:{}".format(*found.groups()),
        )

    def with_receipt(self, label: Label, text: str) -> Label:
        """Its labels may be translated, so the lines are known by their shape."""
        head = text.splitlines()[:4]
        if named := next(
            filter(None, (re.match(r".*?[:：](.*)\((.+)\)\s*$", x) for x in head)), None
        ):
            logins = (named[2],) if named[2] in label.logins else label.logins
            label = replace(label, name=named[1].strip(), logins=logins)
        zone = re.search(r"\d:\d\d.* (?![AP]M\b)([A-Z]{2,5})\s*$", "\n".join(head), re.MULTILINE)
        return replace(label, zone=zone[1] if zone else "")

    def exported(self, headers: list[str]) -> bool:
        marked = any(re.search(r"totalpts|\d{5}$|^lastaccess$", name) for name in headers)
        return "username" in headers and marked and "endoflineindicator" not in headers

    def form(self, roster: Roster, lab: str) -> Form:
        table = roster.table
        found = {
            place: match
            for place, header in enumerate(table.header)
            if (match := _GRADE_COLUMN.fullmatch(header.strip()))
        }
        mark = lab_column(roster, {i: match[1] for i, match in found.items()}, lab)
        maximum = re.search(r"(\d[\d.,]*)\s*(.*)", found[mark][2] or "")
        display = maximum[2].strip().lower() if maximum else ""
        if display and display not in (*_SCORE, *_PERCENTAGE):
            raise Unfit(
                f"The lab's column is shown as {maximum and maximum[2]}, which may not take a number. "
                "Set its primary display to Score, and download it again."
            )
        # Comments are exported only with a single column, and belong to that one.
        comment = table.find("feedbacktolearner feedbacktouser") if len(found) == 1 else None
        kind = table.find("feedbackformat")
        return Form(
            keep=tuple(i for i in range(len(table.header)) if i == mark or i not in found),
            mark=mark,
            maximum=maximum[1] if maximum else "",
            in_percent=display in _PERCENTAGE,
            comment=comment,
            defaults={kind: "SMART_TEXT"} if comment and kind else {},
            placeholders=("needs grading", "needs marking"),
            quote_all=True,
        )
