"""An ILIAS exercise: "Download All Submissions" and multi-feedback. It imports no marks."""

import re

from autograder.core.roster import RosterTable, Student, name_words, names_agree
from autograder.core.submission import LmsKey
from autograder.dates import looks_like_a_date
from autograder.intake.lms.base import Label, Lms

# A late file's name starts with a few words in the downloader's language, reduced to ASCII.
_LATE = re.compile(r"([^\d-]{1,30}) - (?=.)")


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
        if late and name_words(late[1]) and names_agree(late[1], " ".join(front)):
            late = None  # the student has put their own name there
        return Label(
            LmsKey(self.system, user, parts[0]),
            (parts[1][late.end() if late else 0 :], *parts[2:]),
            name=" ".join(front[:-1]),
            logins=tuple("_".join(front[start:]) for start in range(2, len(front))),
            late=bool(late),
        )

    def times_in(self, sheet: RosterTable) -> dict[str, str]:
        """Its columns are the two names, the login and the last submission."""
        return {row[2]: row[3] for row in sheet.rows if row[3:] and looks_like_a_date(row[3])}

    def feedback_path(self, key: LmsKey | None, student: Student) -> str:
        return f"multi_feedback/{key.prefix}/feedback.html" if key and key.prefix else ""
