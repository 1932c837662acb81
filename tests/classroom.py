"""A grading folder whose marks are read off the uploads, so that no sandbox has to start."""

import copy
import json
import shutil

from support import read_grades, replace_in, zip_of

from autograder.core.decisions import Kind
from autograder.core.marks import Mark, Result
from autograder.core.reasons import Concern, Reason
from autograder.core.submission import Progress
from autograder.grading.folder import opened
from autograder.grading.pipeline import grade
from autograder.isolation.landlock import Landlock
from autograder.isolation.sandbox import Sandbox
from autograder.marking import marker as marking
from autograder.review.actions import Change, act
from autograder.tasks import load_course
from w2vlab.selfcheck.checks import Finding


def work(credit=1, text="", blank=False, open_part=None, cells=(), **credits):
    """A notebook that earns `credit` in every column, apart from those that are named."""
    facts = {"credit": credit, "text": text, "blank": blank, "open": open_part, "credits": credits}
    return json.dumps({"cells": list(cells), "metadata": facts}).encode()


class Classroom:
    def __init__(self, folder, pack, monkeypatch):
        self.folder, self.out, self.pack, self.marked = folder, folder / "out", pack, []
        self.who, self.leniency = "Ann", 0

        def mark(marker, *given):
            self.columns = [column for task in marker.tasks for column in task.columns]
            return self.mark(*given)

        monkeypatch.setattr(marking.Marker, "mark", mark)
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
        marks = {
            c: Mark(facts["credits"].get(c, facts["credit"]) + self.leniency) for c in self.columns
        }
        if facts["open"]:
            reason = Reason("no_plot", Concern.BY_EYE, "judge it by eye")
            marks[facts["open"]] = Mark(0, [Finding("no_plot", "No plot.")], [reason])
        return Result(marks)

    def grade(self, files, roster=None, **options):
        (self.folder / "lms.zip").write_bytes(zip_of(files))
        if roster:
            content = roster.encode() if isinstance(roster, str) else roster
            (self.folder / "roster.csv").write_bytes(content)
        given = roster and self.folder / "roster.csv"
        grade(self.folder / "lms.zip", self.out, load_course(self.pack), given, **options)
        return self.rows

    def change(self, old, new):
        replace_in(self.pack / "course.toml", old, new)

    def copy_for(self, who):
        """Another TA's copy of the folder."""
        other = copy.copy(self)
        other.who, other.out = who, shutil.copytree(self.out, self.folder / who)
        return other

    def opened(self):
        return opened(self.out)

    def act(self, student_id, kind, part="", typed="", shown=None, reason="a reason", ticked=None):
        """From a page that is up to date, unless `shown` says what it had."""
        with self.opened() as folder:
            matter = folder.ledger.find(student_id).matter(
                Kind(kind), "" if kind == "handed_in" else part
            )
            shown = folder.decisions.shown(matter) if shown is None else shown
            assert not act(
                folder,
                self.who,
                student_id,
                Change(Kind(kind), part, typed, shown, reason, ticked=ticked),
            )
            folder.publish()
        return self.rows

    @property
    def ledger(self):
        with self.opened() as folder:
            return folder.ledger

    def doubts(self, student_id):
        return self.ledger.rows[student_id].doubts

    def page(self, name="class.html"):
        return (self.out / name).read_text(encoding="utf-8")

    @property
    def table(self):
        return read_grades(self.out)

    @property
    def rows(self):
        return {key: (row["status"], row["total"]) for key, row in self.table.items()}
