"""A grading folder whose marks are read off the uploads, so that no sandbox has to start."""

import json

from support import read_grades, zip_of

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Concern, Reason
from autograder.core.submission import Progress
from autograder.course.markers import marker_of
from autograder.grading.folder import opened
from autograder.grading.pipeline import grade
from autograder.isolation.landlock import Landlock
from autograder.isolation.sandbox import Sandbox
from autograder.marking import marker as marking
from autograder.review.actions import act
from autograder.tasks import load_course
from w2vlab.selfcheck.checks import Finding


def work(credit=1, text="", blank=False, open_part=None, cells=()):
    """A notebook that earns `credit` in every column."""
    facts = {"credit": credit, "text": text, "blank": blank, "open": open_part}
    return json.dumps({"cells": list(cells), "metadata": facts}).encode()


class Classroom:
    def __init__(self, folder, pack, monkeypatch):
        self.folder, self.out, self.pack, self.marked = folder, folder / "out", pack, []
        monkeypatch.setattr(marking.Marker, "mark", lambda _, *given: self.mark(*given))
        monkeypatch.setattr(marking.Marker, "explain", lambda *_: [])
        monkeypatch.setattr(Sandbox, "choose", lambda sandbox: Landlock(sandbox.view()))
        monkeypatch.setattr(Sandbox, "rehearse", lambda *_: None)
        monkeypatch.setattr(marking, "progress", lambda _, content: self.progress(content))

    def progress(self, content):
        if not content.endswith(b"}"):
            return Progress.UNREADABLE
        return Progress.BLANK if json.loads(content)["metadata"]["blank"] else Progress.ANSWERED

    def mark(self, content, student_id, modules):
        self.marked.append(student_id)
        if self.progress(content) == Progress.UNREADABLE:
            return Result(unreadable="it is cut short")
        facts = json.loads(content)["metadata"]
        marks = {column: Mark(facts["credit"]) for column in load_course(self.pack).points}
        if facts["open"]:
            marks[facts["open"]] = Mark(
                0,
                [Finding("no_plot", "No plot.")],
                [Reason("no_plot", Concern.BY_EYE, "judge it by eye")],
            )
        return Result(marks)

    def grade(self, files, roster=None, **options):
        (self.folder / "lms.zip").write_bytes(zip_of(files))
        if roster:
            content = roster.encode() if isinstance(roster, str) else roster
            (self.folder / "roster.csv").write_bytes(content)
        given = roster and self.folder / "roster.csv"
        grade(self.folder / "lms.zip", self.out, load_course(self.pack), given, **options)
        return self.rows

    def opened(self):
        course = load_course(self.pack)
        return opened(self.out, course, marker_of(course))

    def act(self, student_id, action, name="", typed=""):
        with self.opened() as folder:
            assert not act(folder, student_id, (action, name, typed))
        return self.rows

    def doubts(self, student_id):
        with self.opened() as folder:
            return next(r for r in folder.rows() if r.submission.student_id == student_id).doubts

    @property
    def table(self):
        return read_grades(self.out)

    @property
    def rows(self):
        return {key: (row["status"], row["total"]) for key, row in self.table.items()}
