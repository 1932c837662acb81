"""Totals through changed settings, kills and damage, against a model that shares no code with ours."""

import itertools
import os
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from classroom import Classroom, work
from fixed_term import copy_of_term
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from autograder.store.gradebook_edits import read_gradebook

STUDENTS = ["900000001", "900000002", "900000003"]
students, tas = st.sampled_from(STUDENTS), st.sampled_from([0, 1])
TAGS = itertools.count()


class Killed(BaseException):
    pass


@dataclass
class Model:
    """One folder. An upload is (number, credit, days late); each decision has a tag of its own."""

    report: int = 20
    percent: int = 10
    extended: frozenset = frozenset()
    roster: frozenset = frozenset(STUDENTS)
    uploads: dict = field(default_factory=dict)
    standing: dict = field(default_factory=dict)  # (whose, kind) -> {tag: (value, maximum)}
    seen: set = field(default_factory=set)

    def decide(self, whose, kind, value):
        tag = next(TAGS)
        self.standing[whose, kind] = {tag: (value, self.report if kind == "mark" else None)}
        self.seen.add(tag)

    def merge(self, other):
        for key in self.standing.keys() | other.standing.keys():
            ours, theirs = self.standing.get(key, {}), other.standing.get(key, {})
            self.standing[key] = {
                tag: v for tag, v in ours.items() if tag in theirs or tag not in other.seen
            }
            self.standing[key] |= {tag: v for tag, v in theirs.items() if tag not in self.seen}
        self.seen |= other.seen

    def values(self, whose, kind):
        return [value for _, (value, _) in sorted(self.standing.get((whose, kind), {}).items())]

    def value(self, whose, kind):
        return "".join(self.values(whose, kind)[-1:])

    def is_mark_settled(self, upload):
        marks = self.standing.get((upload, "mark"), {}).values()
        return (self.value(upload, "mark"), self.report) in marks

    def row(self, student):
        """The status and the total, or None for no row."""
        uploads = self.uploads.get(student, [])
        *earlier, upload = uploads or [None]
        matters = [
            (student, "excused"),
            (student, "extension"),
            (upload, "mark"),
            (upload, "comment"),
        ]
        is_open = any(len(set(self.values(*matter))) > 1 for matter in matters)
        for kind in ("mark", "comment"):
            elsewhere = [
                item for one in earlier for item in self.standing.get((one, kind), {}).items()
            ]
            is_open |= bool(elsewhere and max(elsewhere)[1][0] and not self.values(upload, kind))
        if self.value(student, "excused"):
            return "review" if is_open else "excused", ""
        if not upload:
            has_row = student in self.roster or self.value(student, "extension")
            return ("review" if is_open else "missing", "") if has_row else None
        _, credit, days = upload
        mark = self.value(upload, "mark")
        is_open |= student not in self.roster or bool(mark and not self.is_mark_settled(upload))
        earned = 80 * credit + (float(mark) if mark else self.report * credit)
        days = 0 if student in self.extended or self.value(student, "extension") else days
        return (
            "review" if is_open else "graded",
            f"{earned - round(earned * days * self.percent / 100, 2):g}",
        )

    def would_move(self, student, other):
        upload = self.uploads[student][-1]
        if self.value(student, "excused") and not (
            self.value(upload, "mark") and self.report != other.report
        ):
            return False
        if (
            self.value(upload, "mark")
            and self.is_mark_settled(upload)
            and self.report != other.report
        ):
            return True
        before = self.row(student)
        return before[0] == "graded" and (before, self.report) != (other.row(student), other.report)


class Term(RuleBasedStateMachine):
    @initialize()
    def begin(self):
        self.patch, self.scratch = pytest.MonkeyPatch(), tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        ann = Classroom(folder, copy_of_term(folder / "pack"), self.patch)
        self.settings_text = (ann.pack / "course.toml").read_text()
        self.latest = {STUDENTS[0]: (0, 0.5, 1), STUDENTS[1]: (1, 1, 0)}
        ann.grade(self.download(), "student_id\n" + "\n".join(STUDENTS))
        self.rooms = [ann, ann.copy_for("Bo")]
        self.models = [
            Model(uploads={key: [one] for key, one in self.latest.items()}) for _ in self.rooms
        ]
        self.entered = [set(), set()]

    def teardown(self):
        if hasattr(self, "patch"):
            self.patch.undo()
            self.scratch.cleanup()

    def download(self):
        files = {}
        for student, (number, credit, days) in self.latest.items():
            files[f"{student}/Lab10.ipynb"] = work(credit, f"{student} {number}")
            files[f"{student}/timestamp.txt"] = f"2026-10-{21 + days} 10:{number:02}"
        return files

    def grade(self, ta, roster=None, accept=False, **changes):
        room, model = self.rooms[ta], self.models[ta]
        wanted = replace(model, **changes)
        text = self.settings_text.replace("report = 20", f"report = {wanted.report}")
        text = text.replace("percent_per_day = 10", f"percent_per_day = {wanted.percent}")
        lines = "".join(f'\n"{student}" = 2026-10-30' for student in wanted.extended)
        (room.pack / "course.toml").write_text(
            text.replace("\n[extensions]", f"\n[extensions]{lines}")
        )
        room.grade(self.download(), roster and "student_id\n" + "\n".join(roster), accept=accept)
        model.roster = wanted.roster = roster or model.roster
        unchanged = [key for key, one in self.latest.items() if one in model.uploads.get(key, [])]
        for student in self.latest.keys() - unchanged:
            model.uploads.setdefault(student, []).append(self.latest[student])
        model.extended |= wanted.extended
        if accept:
            self.models[ta] = wanted
        elif not any(model.would_move(student, wanted) for student in unchanged):
            self.models[ta] = replace(wanted, extended=model.extended)

    @rule(ta=tas, student=students, credit=st.sampled_from([0.25, 0.5, 1]), later=st.booleans())
    def hand_in(self, ta, student, credit, later):
        days = min(self.latest.get(student, (0, 0, 0))[2] + later, 2)
        self.latest[student] = (
            1 + max(number for number, _, _ in self.latest.values()),
            credit,
            days,
        )
        self.grade(ta)
        self.grade(1 - ta)

    @rule(ta=tas, roster=st.frozensets(students, min_size=2))
    def new_roster(self, ta, roster):
        self.grade(ta, roster)

    @rule(
        ta=tas,
        report=st.sampled_from([20, 40]),
        percent=st.sampled_from([10, 20]),
        extended=st.frozensets(students, max_size=1),
        accept=st.booleans(),
    )
    def change_the_settings(self, ta, accept, **changes):
        self.grade(ta)
        self.grade(ta, accept=accept, **changes)

    def save(self, ta, student, kind, value):
        """Gives what enters it in the model."""
        model, uploads = self.models[ta], self.models[ta].uploads.get(student)
        of_upload = kind in ("mark", "comment")
        if not model.row(student) or (of_upload and not uploads):
            return None, None
        whose, part = (
            (uploads[-1], "report" if kind == "mark" else "model") if of_upload else (student, "")
        )
        same = (value, model.report if kind == "mark" else None)
        is_new = set(model.standing.get((whose, kind), {}).values()) != {same}
        return (
            lambda: self.rooms[ta].act(student, kind, part, value),
            lambda: is_new and model.decide(whose, kind, value),
        )

    @rule(
        ta=tas,
        student=students,
        decision=st.sampled_from(
            [
                ("mark", "5"),
                ("mark", "15"),
                ("mark", ""),
                ("comment", "Good"),
                ("comment", ""),
                ("excused", "yes"),
                ("excused", ""),
                ("extension", "2026-10-30"),
            ]
        ),
    )
    def decide(self, ta, student, decision):
        in_folder, in_model = self.save(ta, student, *decision)
        if in_folder:
            in_folder()
            in_model()

    @rule(student=students, marks=st.tuples(*[st.sampled_from(["5", "15"])] * 2))
    def both_mark_one_student(self, student, marks):
        for ta, mark in enumerate(marks):
            self.decide(ta, student, ("mark", mark))

    @rule(ta=tas)
    def merge(self, ta):
        self.rooms[ta].merge(self.rooms[1 - ta], accept=True)
        self.models[ta].merge(self.models[1 - ta])

    @rule(ta=tas, student=students, mark=st.sampled_from(["1", "2"]), at=st.integers(0, 14))
    def kill_a_save(self, ta, student, mark, at):
        room, writes = self.rooms[ta], itertools.count()
        in_folder, in_model = self.save(ta, student, "mark", mark)
        if not in_folder:
            return

        def or_die(write):
            def guarded(*arguments):
                if next(writes) >= at:
                    raise Killed
                return write(*arguments)

            return guarded

        decided = self.decisions(room)
        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            patch.setattr(os, "replace", or_die(os.replace))
            patch.setattr(os, "fsync", or_die(os.fsync))
            in_folder()
        if self.decisions(room) != decided:
            in_model()
        self.check_outputs(room, self.models[ta], may_be_absent=True)
        room.refresh()

    @rule(
        ta=tas,
        name=st.sampled_from(
            [
                "gradebook.db",
                "state.json",
                "decisions*.jsonl",
                "backup/*",
                "results/*/*",
                "grades.csv",
            ]
        ),
        share=st.sampled_from([0, 0.5]),
    )
    def damage(self, ta, name, share):
        for path in self.rooms[ta].out.glob(name):
            path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
        self.rooms[ta].refresh()

    def decisions(self, room):
        return {key for key, one in room.ledger.decisions.entries.items() if one.who != "w2vlab"}

    def check_outputs(self, room, model, may_be_absent=False):
        rows = {student: row for student in STUDENTS if (row := model.row(student))}
        final = {
            key: total or "excused"
            for key, (status, total) in rows.items()
            if status in ("graded", "excused")
        }
        totals = {key: total for key, total in final.items() if total != "excused"}

        def is_due(name):
            return not may_be_absent or (room.out / name).exists()

        assert not is_due("grades.csv") or room.rows == rows
        if (room.out / "return/marks.csv").exists() or (final and not may_be_absent):
            assert (
                dict(line.split(",") for line in room.page("return/marks.csv").split()[1:]) == final
            )
        if (room.out / "return/feedback.zip").exists() or (totals and not may_be_absent):
            with zipfile.ZipFile(room.out / "return/feedback.zip") as archive:
                assert len(archive.namelist()) == len(totals)
                assert all(
                    f"Total: {t} of".encode() in archive.read(f"{key}/feedback.html")
                    for key, t in totals.items()
                )
        for student, (_, total) in rows.items():
            if total and is_due(page := f"feedback/{student}.html"):
                assert f"Total: {total} of" in room.page(page)

    @invariant()
    def everything_agrees_and_is_explained(self):
        for room, model, entered in zip(self.rooms, self.models, self.entered, strict=True):
            self.check_outputs(room, model)
            assert entered <= (now := self.decisions(room))
            entered |= now
            ledger, book = room.ledger, read_gradebook(room.out / "gradebook.db", "Lab10")
            for student, (status, total) in room.rows.items():
                assert not total or book.totals[student] == float(total)
                history = [
                    one.new for one in ledger.history(ledger.cases[student]) if one.kind == "total"
                ]
                assert ["missing", *history][-1] == (total if status == "graded" else status)


Term.TestCase.settings = settings(
    max_examples=5,
    stateful_step_count=25,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
TestTotals = Term.TestCase
