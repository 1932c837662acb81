"""Moodle's assignment: "Download all submissions" and the offline grading worksheet."""

import re
from dataclasses import replace
from typing import ClassVar

from autograder.core.roster import Roster, RosterTable, Student, names_agree
from autograder.core.submission import LmsKey
from autograder.dates import looks_like_a_date
from autograder.intake.lms.base import Form, Label, Lms, Unfit

# <full name>_<participant number>_assignsubmission_file, then a folder's end or _<file name>
_PREFIX = re.compile(r"_(\d*)_assignsubmission_[a-z]+_?", re.IGNORECASE)
_BLIND = re.compile(r"(participant|teilnehmer\W?in|參與者|参与者)\W*\d*", re.IGNORECASE)
_GRADE_DATE = "lastmodifiedgrade zuletztgeändertbewertung 最後修改的得分 最後修改老師 最后修改教师"
_STATUS = "status statut estado stato 狀態 状态 ステータス 상태"
_SUBMITTED = ("submitted", "zur bewertung", "remis", "enviado", "已繳交", "已提交")
_GROUP_KEY = "group-"  # a group's number may equal a participant's


class Moodle(Lms):
    system, title = "moodle", "Moodle"
    numbers_groups = True
    headers: ClassVar = {
        "lms": "identifier 識別碼 识别码 标识符 id",
        "time": "lastmodifiedsubmission zuletztgeändertabgabe 最後修改的作業 最後修改學生 最后修改学生",
        "status": _STATUS,
        "group": "group gruppe groupe grupo gruppo groep 群組 小组 分組 グループ 모둠",
        "due": "duedate fälligkeitsdatum datelimite fechadeentrega 規定繳交時間 截止日期",
        "mark": "grade bewertung",
        "maximum": "maximumgrade bestwertung",
        "graded_at": _GRADE_DATE,
        "comment": "feedbackcomments feedbackalskommentar",
    }
    export = (
        "the assignment's grading worksheet (Submissions > Actions > Download grading worksheet; "
        'the feedback type "Offline grading worksheet" must be on)'
    )
    excused, how_to_excuse = "", "tick Excluded for this grade in the gradebook"
    late_policy = "the assignment's settings, under Grade penalties"
    marks_steps = (
        "Open the assignment's submissions, in the language in which you downloaded the worksheet.",
        "Choose Upload grading worksheet, and give it marks.csv. Tick the box that allows updating "
        "records modified more recently, or Moodle skips rows that have a mark, and says nothing.",
        "That box also lets the file overwrite what was typed into Moodle after you downloaded the "
        "worksheet. If anything was, download it again first, and grade with it as the roster.",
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

    def group_of(self, label: Label, roster: Roster) -> tuple[LmsKey, list[Student]]:
        """A group's folder has its own name and number. Older versions give each member one."""
        if members := roster.group_in_folder(label.name):
            user = f"{_GROUP_KEY}{label.key.user}"
            return replace(label.key, user=user, group=members[0].group), members
        listed = roster.with_key(label.key)
        is_theirs = listed and names_agree(label.name, listed.name)
        return label.key, roster.in_group(listed.group) if listed and is_theirs else []

    def exported(self, headers: list[str]) -> bool:
        dates = f"{self.headers['time']} {_GRADE_DATE}".split()
        return not set(headers).isdisjoint(self.headers["lms"].split()) and (
            not set(headers).isdisjoint(dates) or {"identifier", "fullname"} <= set(headers)
        )

    def layout(self, table: RosterTable) -> dict[str, int]:
        """Identifier, name, ..., status, ..., grade, maximum, ..., two dates, comments."""
        identifiers = [re.fullmatch(r"(\D{2,})\d+", cell) for cell in table.column(0)]
        if len(table.header) < 7 or len({found and found[1] for found in identifiers}) != 1:
            return {}
        places = range(len(table.header))
        dates = [place for place in places if _has_dates(table.column(place))]
        numbers = [p for p in places if p > 2 and _is_one_number(table.column(p))]
        maximum = max((p for p in numbers if sum(date > p for date in dates) >= 2), default=0)
        if not (maximum and all(identifiers)):
            return {}
        handed_in, *_, graded_at = (place for place in dates if place > maximum)
        found = {"lms": 0, "mark": maximum - 1, "maximum": maximum}
        found |= {"time": handed_in, "graded_at": graded_at, "comment": graded_at + 1}
        if len(overrides := [place for place in dates if place < maximum - 1]) == 3:
            found["due"] = overrides[1]  # between the first day and the cut-off
        words = [p for p in range(1, maximum - 1) if _has_sentences(table.column(p))]
        status = table.find(_STATUS) or next((place for place in words if place > 1), 1)
        found |= {"status": status} | ({"name": 1} if status > 1 else {})
        return {kind: place for kind, place in found.items() if place in places}

    def unclear(self, table: RosterTable, columns: dict[str, int]) -> list[str]:
        status, warnings = columns.get("status", 0), []
        for place in set(range(1, columns.get("mark", 0))) - set(columns.values()):
            cells, header = table.column(place), table.header[place]
            if place < status and all(re.fullmatch(r"[\w-]*\d\w*", cell) for cell in cells):
                kind, what = "id", "the student ids"
            elif place > status and _has_dates(cells):
                kind, what = "due", "each student's deadline"
            elif place == status + 1 and any(cells) and table.find("marker") != place:
                kind, what = "group", "the groups"
            else:
                continue
            if kind not in columns:
                warnings.append(
                    f'The column "{header}" of {table.name} was not used. If it has {what}, grade '
                    f'again with --column {kind}="{header}".'
                )
        return warnings

    def extension(self, cells: dict[str, str]) -> str:
        """In every language, it is the one part of the status with a colon before a date."""
        parts = (
            re.split(r":\s*(?!\d\d(?!\d))|: ", part, maxsplit=1)
            for part in cells["status"].split(" - ")
        )
        return next((part[1] for part in parts if part[1:] and re.search(r"\d{4}", part[1])), "")

    def is_draft(self, cells: dict[str, str]) -> bool:
        """Only a draft's status has brackets: "Draft (not submitted)"."""
        return "(" in re.split(" - |:", cells["status"])[0]

    def is_unread(self, status: str, usual: str) -> bool:
        """After its first part come lateness, grading and an extension. Only that has a year or a clock."""
        first, *rest = status.split(" - ")
        is_dated = any(re.search(r"\d{4}|\d:\d\d", part) for part in [first, *rest])
        is_known = first == usual.split(" - ")[0] or first.casefold().startswith(_SUBMITTED)
        cells = {"status": status}
        return (is_dated and not self.extension(cells)) or not (is_known or self.is_draft(cells))

    def form(self, roster: Roster, lab: str) -> Form:
        table, columns = roster.table, roster.columns
        if table.find("scale skala barème escala 量尺") is not None:
            raise Unfit("The assignment is graded on a scale. Set its grade type to Point.")
        if not columns.keys() >= {"mark", "graded_at"}:
            raise self.no_export()
        return Form(
            keep=tuple(range(len(table.header))),
            mark=columns["mark"],
            maximum=table.rows[0][columns["maximum"]] if "maximum" in columns else "",
            comment=columns.get("comment"),
            groups_thousands=False,
            capped=True,
        )

    def feedback_path(self, key: LmsKey | None, student: Student) -> str:
        if not (key and key.user):
            return ""
        # The import takes what follows the first _ for the number, and old versions need the last _.
        name = re.sub(r"[_/\\]", " ", _PREFIX.split(key.prefix)[0] or student.name).lstrip(".~ ")
        number = key.user.removeprefix(_GROUP_KEY)
        return f"{name or 'Participant'}_{number}_assignsubmission_file_/feedback.html"


def _has_dates(cells: list[str]) -> bool:
    """Moodle writes - where there is none. One cell may have been spoiled by hand."""
    dates = sum(
        cell == "-" or (looks_like_a_date(cell) and not re.match(r"\D*:", cell)) for cell in cells
    )
    return 2 * dates >= len(cells) and not any(" - " in cell for cell in cells)


def _is_one_number(cells: list[str]) -> bool:
    return len(set(cells)) == 1 and bool(re.fullmatch(r"\d{1,4}([.,]\d+)?", cells[0]))


def _has_sentences(cells: list[str]) -> bool:
    """As a status has, and no id or address."""
    return all(re.match(r"[^\W\d]{2}[^@\d]*($|\s)", cell) for cell in cells)
