"""Formats 1 and 2 kept reasons for review as sentences, TAs' work in the gradebook, and no rules."""

import csv
import hashlib
import json
import operator
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from autograder.core.decisions import YES, Decision, Decisions, Kind
from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.core.record import KeptUpload, Marking, StudentRecord, student_key, upload_id
from autograder.core.roster import Roster
from autograder.core.rules import Rulebook, Rules
from autograder.core.submission import Submission
from autograder.intake.labels import filed
from autograder.intake.roster import read_roster
from autograder.notebook.parts import column_of
from autograder.store.gradebook_edits import Contents, number_text, read_gradebook
from autograder.store.ledger import Ledger
from autograder.store.state import State
from autograder.store.workspace import Workspace, result_name
from autograder.upgrades.format_3 import decisions_from
from labcheck import LabError
from labcheck.checks import Finding

Stored = dict[str, Any]
_SUBMISSION, _RESULT = TypeAdapter(Submission), TypeAdapter(Result)
_UNKNOWN_TA = "a TA"
_KINDS = {"marks": Kind.MARK, "extra": Kind.EXTRA, "comments": Kind.COMMENT}
_EARLIER_MARK = Cause(
    "earlier_mark", Concern.REPLACED, "the TA's {:g} for {} was for an EARLIER upload"
)
# The sentences as they were stored, so this table never changes with today's wording.
_KEYS = {
    Concern.IDENTITY: {
        "no_id_in_path": "no student id in the file's path",
        "misfiled": "the LMS filed it under {}, but its name says {}",
        "word_as_id": "the id is just a word in its name",
        "folder_as_id": "the id is just a folder's name",
        "several_ids": "by its name, the id may be {}",
        "course_code": "{} may be a course's code, not a student's id",
        "short_id": "{} is too short for an id",
        "lms_own_id": "the id may be the LMS's {}, not the student's",
        "anothers_number": "the roster has this upload's number under another name",
        "anothers_id": "the roster has {} under another name than the LMS",
        "contested_id": "its name says {}, as another student's upload does",
        "different_answer": "a different answer with this id is in {}",
        "id_given_away": "the roster now gives this id to another row",
        "two_senders": "another LMS user handed in the same file with this id: {}",
        "replaces_anothers": "it replaces {}, which another LMS user handed in",
        "also_anothers": "the same file is now also {}'s",
    },
    Concern.NOT_ON_ROSTER: {"not_on_roster": "the id is not on the roster"},
    Concern.SHARED_RUN: {"shared_run": "saved results in common with {}"},
    Concern.REPLACED: {
        "passed_over": "a later download has {} ({}); the marks are still for {}",
        "earns_less": "it earns less than the upload that it replaced, and no hand-in time says "
        "which is the later",
    },
    Concern.LATENESS: {
        "late_without_time": "the LMS marked it late, but the hand-in time is unknown",
        "time_borrowed": "this upload has no hand-in time but that of the one before",
        "dated_again": "the same file was dated {} before, and is now dated {}; the first counts",
        "unreadable_time": "{}: {}",
    },
}


class OldFolder:
    """Its `students` in today's form, and its decisions as `lines` of format 3.

    Nothing is written until `upgrade`.
    """

    def __init__(self, workspace: Workspace, stored: Stored) -> None:
        self.workspace, self.stored = workspace, stored
        self.is_first = stored["format_version"] == 1
        self.gradebook = read_gradebook(workspace.gradebook, stored["lab"])
        if self.is_first and not self.gradebook:
            raise LabError(
                f"{workspace.gradebook} is missing or damaged, and this folder is too old "
                "to have a copy of its manual marks. Nothing was changed. Put it back from your "
                "own backup, or grade into a new folder with --out; grades.csv here "
                "still has the marks to type in."
            )
        self.results: dict[str, Result] = {}
        self.lines: list[Stored] = []
        self._typed = defaultdict[str, list[Decision]](list)
        for entry in self.gradebook.typed if self.gradebook else ():
            self._typed[entry.student_id].append(entry)
        self.students = [self._student(submission) for submission in stored["submissions"]]

    def upgrade(
        self,
        rulebook: Rulebook,
        compare: Callable[[Ledger, dict[str, Result]], dict[str, list[Reason]]],
    ) -> tuple[State, list[Decision]]:
        """`rulebook` is the course at hand. It is refused unless it gives the folder's totals."""
        state = State(
            rulebook=replace(rulebook, references=None, marker_hash=self.stored["tests"]),
            students=self.students,
            roster=self._roster(),
            ignored=self.stored["ignored"],
            isolated=self.stored.get("isolated"),
        )
        decisions = self._decisions(state)
        markings = {one.id: one.marking for one in state.uploads if one.marking}
        results = {key: self.results[marking.name] for key, marking in markings.items()}
        for key, doubts in compare(Ledger(state, Decisions()), results).items():
            markings[key].class_doubts = doubts
        if differences := self._differences(Ledger(state, Decisions(decisions))):
            raise LabError(
                f"{self.workspace.folder} was graded by an older w2vlab, which kept no copy of the rules. "
                "The course at hand is not the one that it was graded with:\n  "
                + "\n  ".join(differences[:10])
                + "\nNothing was changed. Give that term's course.toml with --course (COURSE= with make), "
                "as it was when the folder was last used. After that once, the folder has its own copy."
            )
        for name, result in self.results.items():
            self._keep_in_cache(name, result)
        return state, decisions

    def decisions_for(self, ours: Ledger) -> list[Decision]:
        """For a merge into that folder."""
        if other := self._other_term(ours.rules):
            raise LabError(
                f"{self.workspace.folder} is of another lab or term: {other}. Nothing was changed."
            )
        return self._decisions(State(rulebook=ours.state.rulebook, students=self.students))

    def _decisions(self, state: State) -> list[Decision]:
        points = state.rulebook.rules.points | (self.gradebook.points if self.gradebook else {})
        maxima = (
            {"out_of": points.get(one["part"])} if one["kind"] is Kind.MARK else {}
            for one in self.lines
        )
        return decisions_from(map(operator.or_, self.lines, maxima), state)

    def _other_term(self, rules: Rules) -> str:
        if self.stored["lab"] != rules.name:
            return f"the lab was {self.stored['lab']}, not {rules.name}"
        due = self.gradebook.due if self.gradebook else None
        if due and rules.calendar.is_far_from(due):
            return f"the deadline was {due:%Y-%m-%d}, not {rules.calendar.deadline():%Y-%m-%d}"
        return ""

    def _student(self, stored: Stored) -> StudentRecord:
        student_id = stored["student_id"]
        record = StudentRecord([student_key(student_id)], student_id, stored["name"])
        if not stored["file"]:
            return record
        docket = self.stored.get("dockets", {}).get(student_id, {})
        record.uploads = [self._upload(one) for one in (*docket.get("others", ()), stored)]
        upload = record.uploads[-1]
        upload.doubts += map(_doubt, docket.get("doubts", ()))
        upload.doubts += [
            _EARLIER_MARK(mark, column) for column, mark in self._earlier_marks(stored, docket)
        ]
        upload.notes, upload.time_borrowed = (
            docket.get("notes", []),
            docket.get("time_borrowed", False),
        )
        if docket.get("credit_before") is not None and len(record.uploads) > 1:
            upload.replaced = record.uploads[-2].id
        made = self._by_hand(student_id, docket)
        settled = [_doubt(sentence).key for sentence in docket.get("settled", ())]
        if self.is_first and any(entry.kind is Kind.COMMENT for entry in made):
            # A comment settled every doubt.
            settled = [*(_doubt(one).key for one in stored["doubts"]), "late_without_time"]
        made += [Decision(Kind.SETTLED, YES, part=key) for key in settled]
        if moment := docket.get("handed_in"):
            made.append(Decision(Kind.HANDED_IN, moment))
        self.lines += [_line_of_format_3(one, student_id, upload.id) for one in made]
        return record

    def _by_hand(self, student_id: str, docket: Stored) -> list[Decision]:
        """From the gradebook, and from the state's copy whatever that has lost."""
        copy, made = docket.get("by_hand", {}), list[Decision]()
        for name, kind in _KINDS.items():
            for cell, value in copy.get(name, {}).items():
                part, new = (
                    (cell, value) if kind is Kind.COMMENT else (column_of(cell), number_text(value))
                )
                made.append(Decision(kind, new, part=part))
        if copy.get("flagged"):
            made.append(Decision(Kind.FLAG, YES))
        return [
            one
            for one in {
                (one.kind, one.part): one for one in made + self._typed[student_id]
            }.values()
            if one.new.strip()
        ]

    def _earlier_marks(self, stored: Stored, docket: Stored) -> list[tuple[str, float]]:
        given = defaultdict[str, float](float)
        for entry in self._by_hand(stored["student_id"], docket):
            if entry.kind in (Kind.MARK, Kind.EXTRA):
                given[entry.part] += float(entry.new)
        return [
            (column, mark)
            for column, mark in stored["earlier_marks"].items()
            if given.get(column) == mark
        ]

    def _upload(self, stored: Stored) -> KeptUpload:
        doubts = [doubt for doubt in map(_doubt, stored["doubts"]) if doubt.key != "not_on_roster"]
        submission = _SUBMISSION.validate_python(stored | {"doubts": doubts})
        if self.is_first and (found := filed(tuple(submission.file.split("/")))):
            submission.lms = found.label.key
        upload = KeptUpload([upload_id(submission)], student_key(submission.student_id), submission)
        tests = self.stored["tests"]
        for name in (result_name(submission, tests), f"{tests[:16]}/{submission.digest}"):
            if submission.digest and not upload.marking and (result := self._result(name)):
                self.results[name] = result
                upload.marking = Marking(replace(result, evidence={}), tests, name)
        return upload

    def _result(self, name: str) -> Result | None:
        if upgraded := self.workspace.saved_result(name):  # by a try that was stopped
            return upgraded
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads((self.workspace.folder / f"results/{name}.json").read_bytes())
            stored.setdefault(
                "evidence", {key: stored[key] for key in ("losses", "neighbors") if key in stored}
            )
            for mark in stored["marks"].values():
                mark["review"] = [_reason(mark["review"])] if mark["review"] else []
                mark["faults"] = list(map(_finding, mark["faults"]))
            return _RESULT.validate_python(stored)
        return None

    def _keep_in_cache(self, name: str, result: Result) -> None:
        self.workspace.save_result(name, result)
        if (pictures := self.workspace.folder / f"results/{name}.exhibits").exists():
            self.workspace.files.keep(f"results/{name}.illustrations", pictures.read_bytes())

    def _roster(self) -> Roster:
        path, digest = self.workspace.folder / "roster.csv", self.stored.get("roster_digest")
        if digest and not (
            path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == digest
        ):
            raise LabError(
                f"{path} is missing or damaged. Put the roster that you last graded with in its place."
            )
        return read_roster(path) if path.exists() else Roster()

    def _differences(self, ledger: Ledger) -> list[str]:
        rules, book = ledger.rules, self.gradebook or Contents()
        if other := self._other_term(rules):
            return [other]
        found = [
            f"{column} had {book.points.get(column, 0):g} points, not {rules.points.get(column, 0):g}"
            for column in (book.points | rules.points if book.points else ())
            if book.points.get(column) != rules.points.get(column)
        ]
        tabled = self._tabled_totals()
        for key, row in ledger.rows.items():
            # The table lacks what a TA saved last, and the gradebook's penalty may lack it too.
            known = [totals[key] for totals in (tabled, book.totals) if key in totals]
            if (
                row.total is not None
                and row.result.marks
                and not any(abs(row.total - old) < 0.015 for old in known)
            ):
                found.append(
                    f"{key} had {f'{known[0]:g}' if known else 'no total'}, not {row.total:g}"
                )
        return found

    def _tabled_totals(self) -> dict[str, float]:
        path = self.workspace.folder / "grades.csv"
        with (
            suppress(OSError, ValueError, KeyError, TypeError, csv.Error),
            path.open(encoding="utf-8-sig", newline="") as file,
        ):
            return {
                row["student_id"]: float(row["total"])
                for row in csv.DictReader(file)
                if row["total"]
            }
        return {}


def _line_of_format_3(entry: Decision, student_id: str, upload: str) -> Stored:
    """With the id that a copy got when version 1.1 upgraded it, so that the two still merge."""
    owner = (
        {"student": student_id, "upload": ""}
        if entry.kind is Kind.FLAG
        else {"student": "", "upload": upload}
    )
    facts = json.dumps([{"kind": entry.kind, **owner, "part": entry.part}, entry.new, []])
    named = {
        "id": hashlib.sha256(facts.encode()).hexdigest()[:32],
        "student": student_id,
        "upload": upload,
    }
    return {"kind": entry.kind, "part": entry.part, "new": entry.new, "who": _UNKNOWN_TA, **named}


def _finding(stored: list[str] | str) -> Finding:
    text, title = stored if isinstance(stored, list) else (stored, "")
    return Finding("stored", text, title)


def _reason(stored: list[str] | str) -> Reason:
    text, concern, *evidence = stored if isinstance(stored, list) else [stored, ""]
    return Reason(f"stored:{text}", _concern(concern, Concern.BY_EYE), text, tuple(evidence))


def _doubt(stored: list[str] | str) -> Reason:
    text, named, *evidence = stored if isinstance(stored, list) else [stored, ""]
    for concern, sentences in _KEYS.items():
        for name, sentence in sentences.items():
            if found := re.fullmatch(
                re.escape(sentence).replace(r"\{\}", "(.*?)"), text, re.DOTALL
            ):
                return Reason(
                    ":".join([name, *found.groups()]),
                    _concern(named, concern),
                    text,
                    tuple(evidence),
                )
    return Reason(f"stored:{text}", _concern(named, Concern.IDENTITY), text, tuple(evidence))


def _concern(stored: str, otherwise: Concern) -> Concern:
    return Concern(stored) if stored in list(Concern) else otherwise
