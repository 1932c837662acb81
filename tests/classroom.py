"""A grading folder whose marks are read off the uploads, so that no sandbox has to start."""

import copy
import json
import shutil
from contextlib import contextmanager
from dataclasses import replace

from support import read_grades, replace_in, zip_of

from autograder.core.decisions import Kind
from autograder.core.marks import Mark, Result
from autograder.core.reasons import Concern, Reason
from autograder.core.rubric import Given
from autograder.core.submission import Progress
from autograder.course.loading import load_course
from autograder.export.returns import Returns
from autograder.files import copy_name
from autograder.grading import download
from autograder.grading.folder import opened
from autograder.grading.gate import Waiting
from autograder.grading.merging import merge
from autograder.grading.pipeline import grade, refresh
from autograder.grading.sending import record_sent
from autograder.isolation.landlock import Landlock
from autograder.isolation.sandbox import Sandbox
from autograder.marking import marker as marking
from autograder.review.saving import NeedsAgreement, case_of, save, topic_of, version
from autograder.review.values import Change, signed_number
from labcheck.checks import Finding


def work(credit=1, text="", blank=False, open_part=None, cells=(), **credits):
    """A notebook that earns `credit` in every column, apart from those that are named."""
    facts = {"credit": credit, "text": text, "blank": blank, "open": open_part, "credits": credits}
    return json.dumps({"cells": list(cells), "metadata": facts}).encode()


class Classroom:
    def __init__(self, folder, pack, monkeypatch):
        self.folder, self.out, self.pack, self.marked = folder, folder / "out", pack, []
        self.who, self.leniency, self.waiting = "Ann", 0, ""

        def mark(marker, *given):
            self.columns = [column for task in marker.tasks for column in task.columns]
            return self.mark(*given)

        monkeypatch.setattr(marking.Marker, "mark", mark)
        monkeypatch.setattr(marking.Marker, "explain", lambda *_: [])
        monkeypatch.setattr(Sandbox, "choose", lambda sandbox: Landlock(sandbox.view()))
        monkeypatch.setattr(Sandbox, "rehearse", lambda *_: None)
        monkeypatch.setattr(download, "progress_in", lambda _: self.progress)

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
        with self._noting_what_waits():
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

    def merge(self, other, **options):
        with self._noting_what_waits():
            merge(other.out, self.out, **options)
        return self.rows

    def sync(self, other):
        """As a program that syncs would: the journals and the lists of files arrive."""
        for path in [*other.out.glob("decisions*"), *other.out.glob(".w2vlab/files-*")]:
            if copy_name(self.out) not in path.name:
                shutil.copy(path, self.out / path.relative_to(other.out))
        return self.refresh()

    def refresh(self):
        with self._noting_what_waits():
            refresh(self.out)
        return self.rows

    def sent(self, **options):
        with self._noting_what_waits():
            record_sent(self.out, **options)

    @contextmanager
    def _noting_what_waits(self):
        self.waiting = ""
        try:
            yield
        except Waiting as waiting:
            self.waiting = str(waiting)

    def on_page(self, student_id, kind, part="", typed="", reason="a reason", **more):
        """A change as a page that is loaded now would send it."""
        ledger, change = (
            self.ledger,
            Change(Kind(kind), student_id, part, typed, reason=reason, **more),
        )
        case = case_of(ledger, change)
        if change.ticked is not None and not change.points:
            given = Given(float(signed_number(typed, 100) or 0), change.ticked)
            total = given.total(ledger.entries.items(case, part), ledger.rules.points[part])
            change = replace(change, points=str(total))
        seen = version(ledger, topic_of(ledger, change), case)
        return replace(change, seen=seen, student=case.key if case else "")

    def save(self, *changes, agreed=()):
        with self.opened() as folder:
            assert not save(folder, self.who, changes, agreed)
            folder.outputs.publish()
        return self.rows

    def agree_to(self, *changes):
        """Returns the moves that were listed first."""
        try:
            self.save(*changes)
        except NeedsAgreement as asked:
            self.save(*changes, agreed=asked.moves)
            return asked.moves
        return []

    def act(self, *change, **more):
        return self.save(self.on_page(*change, **more))

    def changes(self):
        """What the LMS holds and what it should, where the two differ."""
        return {one.student_id: (one.was, one.now) for one in Returns(self.ledger).changes()}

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
