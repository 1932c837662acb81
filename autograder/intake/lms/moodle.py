"""Moodle's assignment: "Download all submissions" and the offline grading worksheet."""

import re
from typing import ClassVar

from autograder.core.roster import RosterTable, Student
from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Form, Label, Lms, Unfit, column

# <full name>_<participant number>_assignsubmission_file, then a folder's end or _<file name>
_PREFIX = re.compile(r"_(\d*)_assignsubmission_[a-z]+_?", re.IGNORECASE)
_BLIND = re.compile(r"(participant|teilnehmer\W?in|參與者|参与者)\W*\d*", re.IGNORECASE)
_GRADE_DATE = "lastmodifiedgrade zuletztgeändertbewertung 最後修改的得分 最後修改老師 最后修改教师"


class Moodle(Lms):
    system, title = "moodle", "Moodle"
    numbers_groups = True
    headers: ClassVar = {
        "lms": "identifier 識別碼 识别码 标识符 id",
        "time": "lastmodifiedsubmission zuletztgeändertabgabe 最後修改的作業 最後修改學生 最后修改学生",
    }
    export = (
        "the assignment's grading worksheet (Submissions > Actions > Download grading worksheet; "
        'the feedback type "Offline grading worksheet" must be on)'
    )
    excused, how_to_excuse = "", "tick Excluded for this grade in the gradebook"
    late_policy = "the assignment's settings, under Grade penalties"
    marks_steps = (
        "Open the assignment's submissions, in the language in which you downloaded the worksheet.",
        "Choose Upload grading worksheet, and give it marks.csv. If you have uploaded marks or "
        "feedback since you downloaded the worksheet, tick the box that allows updating records "
        "modified more recently in Moodle.",
    )
    feedback_steps = (
        "Choose Upload multiple feedback files in a zip, and give it feedback.zip. The feedback "
        'type "Feedback files" must be on.',
    )

    def label(self, parts: tuple[str, ...]) -> Label | None:
        if not (found := _PREFIX.search(parts[0])):
            return None
        name, rest = parts[0][: found.start()], parts[0][found.end() :]
        if not found[1]:
            return None  # the default group
        shown = re.search(r"(?<![A-Za-z\d])[A-Za-z]{0,3}\d{5,}[A-Za-z]?(?![A-Za-z\d])", name)
        blind = _BLIND.fullmatch(name)
        return Label(
            LmsKey(self.system, found[1], parts[0][: found.end()]),
            (rest, *parts[1:]) if rest or len(parts) == 1 else parts[1:],
            name="" if blind else name.replace(shown[0], " ") if shown else name,
            student_id=shown[0] if shown and not blind else "",
        )

    def exported(self, headers: list[str]) -> bool:
        dates = f"{self.headers['time']} {_GRADE_DATE}".split()
        return not set(headers).isdisjoint(self.headers["lms"].split()) and (
            not set(headers).isdisjoint(dates) or {"identifier", "fullname"} <= set(headers)
        )

    def form(self, table: RosterTable, lab: str) -> Form:
        if (modified := column(table, _GRADE_DATE)) is None:
            raise self.no_export()
        if column(table, "scale skala 量尺") is not None:
            raise Unfit("The assignment is graded on a scale. Set its grade type to Point.")
        maximum = column(table, "maximumgrade bestwertung")
        if maximum is None:  # in any language, it is the last number that all rows share
            shared = [{row[place] for row in table.rows} for place in range(modified)]
            places = [
                place
                for place, cells in enumerate(shared)
                if len(cells) == 1 and re.fullmatch(r"\d[\d.,]*", min(cells))
            ]
            maximum = max(places, default=None)
        mark = column(table, "grade bewertung") or (maximum - 1 if maximum else None)
        if mark is None:
            raise self.no_export()
        comment = column(table, "feedbackcomments feedbackalskommentar") or modified + 1
        return Form(
            keep=tuple(range(len(table.header))),
            mark=mark,
            maximum=table.rows[0][maximum] if maximum else "",
            comment=comment if comment < len(table.header) else None,
            capped=True,
        )

    def feedback_path(self, key: LmsKey | None, student: Student) -> str:
        if not (key and key.user):
            return ""
        # The import takes what follows the first _ for the number, and old versions need the last _.
        name = re.sub(r"[_/\\]", " ", _PREFIX.split(key.prefix)[0] or student.name).lstrip(".~ ")
        return f"{name or 'Participant'}_{key.user}_assignsubmission_file_/feedback.html"
