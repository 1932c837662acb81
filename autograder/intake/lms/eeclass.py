"""eeclass: a folder for each student. It has no import that we know of."""

import re

from autograder.core.submission import LmsKey
from autograder.intake.lms.base import Label, Lms

# <student id> (<name>). Students from other schools have four digits and a hyphen in front.
_FOLDER = re.compile(r"((?:\d{4}-)?[A-Za-z]{0,3}\d{3}[A-Za-z\d]{0,20}) ?\((?!\d+\)$)(.+)\)")


class Eeclass(Lms):
    system, title = "eeclass", "eeclass"
    lookalike = True

    def label(self, parts: tuple[str, ...]) -> Label | None:
        if len(parts) < 2 or not (found := _FOLDER.fullmatch(parts[0])):
            return None
        key = LmsKey(self.system, found[1], parts[0])
        return Label(key, parts[1:], name=found[2], student_id=found[1])
