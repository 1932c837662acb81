"""What nbgrader's own tools have entered in a gradebook, as decisions.

Beside the marks, a gradebook of ours says what we last wrote into it. Only what differs from that
is an edit, so an old gradebook, or another TA's, undoes nothing.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

from autograder.core.decisions import RECORDS, YES, About, Decision, Kind
from autograder.core.record import student_key
from autograder.notebook.parts import column_of
from autograder.store.database import is_sound
from autograder.store.ledger import Ledger

OUR_TABLE = "w2vlab_written"
BY_NBGRADER = "nbgrader's tools"
_OF_A_NOTEBOOK = """
    JOIN submitted_assignment handed_in ON handed_in.id = notebook.assignment_id
    JOIN assignment ON assignment.id = handed_in.assignment_id WHERE assignment.name = ?
"""
_OF_A_CELL = f"""
    JOIN base_cell cell ON cell.id = cell_id
    JOIN submitted_notebook notebook ON notebook.id = box.notebook_id {_OF_A_NOTEBOOK}
"""
_ZERO_INTERVAL = datetime(1970, 1, 1)  # SQLAlchemy stores an interval as a date


class GradebookRow(BaseModel):
    """What one student's row in the gradebook was made from."""

    key: str = ""  # empty in format 3, whose decisions name students by id
    upload: str
    extension_seconds: float = 0
    decisions: list[Decision] = []  # all that were current, the oldest first
    marks: dict[str, float] = {}  # what those came to, as the gradebook has no items

    @classmethod
    def of(cls, ledger: Ledger, student_id: str) -> "GradebookRow":
        case, calendar, decisions = (
            ledger.cases[student_id],
            ledger.rules.calendar,
            ledger.decisions,
        )
        topics = (case.topic(one.kind, one.part) for one in decisions.topics(*case.all_keys))
        return cls(
            key=case.key,
            upload=case.upload_id,
            marks=ledger.rows[student_id].entry.manual,
            extension_seconds=(calendar.deadline(student_id) - calendar.deadline()).total_seconds(),
            decisions=[
                one for t in topics if t.kind not in RECORDS for one in decisions.current(t)
            ],
        )


@dataclass
class Contents:
    """All of a gradebook that matters to us."""

    due: datetime | None = None
    points: dict[str, float] = field(default_factory=dict)
    typed: list[Decision] = field(default_factory=list)  # with no key and no upload yet
    totals: dict[str, float] = field(default_factory=dict)
    extension_seconds: dict[str, float] = field(default_factory=dict)
    written: dict[str, GradebookRow] = field(default_factory=dict)


def read_gradebook(path: Path, lab: str) -> Contents | None:
    """None if it is missing or damaged."""
    if not is_sound(path):
        return None
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        return _contents(database, lab)


def edits_in(contents: Contents, ledger: Ledger) -> Iterator[Decision]:
    """With the decisions that the gradebook was made from, which may be another copy's."""
    calendar, typed = ledger.rules.calendar, list(contents.typed)
    if contents.due and calendar.is_far_from(contents.due):
        return  # another term's
    for student_id, row in contents.written.items():
        yield from row.decisions if row.key else ()
        if (seconds := contents.extension_seconds.get(student_id, 0)) > row.extension_seconds:
            end = calendar.local(calendar.deadline() + timedelta(seconds=seconds)).isoformat()
            typed.append(
                Decision(Kind.EXTENSION, end, student_id=student_id, reason="granted in nbgrader")
            )
    for entry in typed:
        case = ledger.cases.get(entry.student_id)
        if then := contents.written.get(entry.student_id):
            if entry.kind is Kind.MARK and then.marks.get(entry.part) == float(entry.new):
                continue
            entry = replace(
                entry, student=then.key or student_key(entry.student_id), upload=then.upload
            )
            seen = [
                one for one in then.decisions if (one.kind, one.part) == (entry.kind, entry.part)
            ]
            seen = [
                one for one in seen if one.kind.about is About.STUDENT or one.upload == then.upload
            ]
        elif case and all(
            one.new != entry.new for one in ledger.decisions.on(case.topic(entry.kind, entry.part))
        ):
            entry, seen = replace(entry, student=case.key, upload=case.upload_id), []
        else:
            continue
        if not seen or seen[-1].new != entry.new:
            yield replace(
                entry, follows=tuple(one.id for one in seen), who=BY_NBGRADER
            ).with_shared_id()


def number_text(number: float) -> str:
    return f"{number:.10g}"


def _contents(database: sqlite3.Connection, lab: str) -> Contents:
    found, scores = Contents(), defaultdict[str, float](float)
    for (due,) in database.execute("SELECT duedate FROM assignment WHERE name = ?", [lab]):
        found.due = datetime.fromisoformat(due).replace(tzinfo=UTC) if due else None
    grades = "SELECT student_id, cell.name, max_score, auto_score, manual_score, extra_credit FROM grade box"
    grades += f" JOIN grade_cells ON grade_cells.id = cell_id {_OF_A_CELL}"
    for student, cell, most, automatic, manual, extra in database.execute(grades, [lab]):
        column = column_of(cell)
        found.points[column] = most
        scores[student] += ((automatic or 0) if manual is None else manual) + (extra or 0)
        if manual is not None:
            found.typed.append(
                Decision(
                    Kind.MARK, number_text(manual), student_id=student, part=column, out_of=most
                )
            )
        if extra:
            found.typed.append(
                Decision(Kind.EXTRA, number_text(extra), student_id=student, part=column)
            )
    comments = f"SELECT student_id, cell.name, manual_comment FROM comment box {_OF_A_CELL}"
    for student, cell, comment in database.execute(comments, [lab]):
        if comment and comment.strip():
            found.typed.append(Decision(Kind.COMMENT, comment, student_id=student, part=cell))
    notebooks = "SELECT student_id, flagged, late_submission_penalty, extension"
    notebooks += f" FROM submitted_notebook notebook {_OF_A_NOTEBOOK}"
    for student, flagged, penalty, extension in database.execute(notebooks, [lab]):
        found.totals[student] = round(scores[student] - (penalty or 0), 2)
        if flagged:
            found.typed.append(Decision(Kind.FLAG, YES, student_id=student))
        if extension:
            found.extension_seconds[student] = (
                datetime.fromisoformat(extension) - _ZERO_INTERVAL
            ).total_seconds()
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [OUR_TABLE]).fetchone():
        rows = database.execute(f"SELECT id, written FROM {OUR_TABLE}")
        found.written = {
            student: GradebookRow.model_validate_json(stored) for student, stored in rows
        }
    return found


def notebook_id(path: Path, lab: str, student_id: str) -> str:
    """What nbgrader calls the student's notebook, or "" if it has none."""
    query = (
        f"SELECT notebook.id FROM submitted_notebook notebook {_OF_A_NOTEBOOK} AND student_id = ?"
    )
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database,
    ):
        return "".join(database.execute(query, [lab, student_id]).fetchone() or ())
    return ""
