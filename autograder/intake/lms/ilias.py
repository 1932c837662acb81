"""An ILIAS exercise: "Download All Submissions" and multi-feedback. It imports no marks."""

import re

from autograder.core.roster import Student
from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Label, Lms

_LATE = re.compile(r"(?:late\b|versp|[^-]{0,4}[遲迟逾])[^-]{0,20} - (?=.)", re.IGNORECASE)


class Ilias(Lms):
    system, title = "ilias", "ILIAS"
    lookalike = True
    marks_steps = ("In Submissions and Grades, enter the marks from marks.csv.",)
    feedback_steps = (
        "In Submissions and Grades, choose Multi-Feedback, give it feedback.zip, and save the "
        "files that it lists. If it lists none, rename the zip's top folder as in the empty "
        "structure that this page offers.",
    )

    def label(self, parts: tuple[str, ...]) -> Label | None:
        """The folder is <last name>_<first name>_<login>_<user>, and each of them can hold _."""
        *front, user = parts[0].split("_")
        if len(parts) < 2 or len(front) < 3 or not re.fullmatch(r"[1-9]\d{0,7}", user):
            return None
        late = _LATE.match(parts[1])
        return Label(
            LmsKey(self.system, user, parts[0]),
            (parts[1][late.end() if late else 0 :], *parts[2:]),
            name=" ".join(front[:-1]),
            logins=tuple("_".join(front[start:]) for start in range(2, len(front))),
            late=bool(late),
        )

    def feedback_path(self, key: LmsKey | None, student: Student) -> str:
        return f"multi_feedback/{key.prefix}/feedback.html" if key and key.prefix else ""
