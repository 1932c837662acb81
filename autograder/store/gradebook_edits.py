"""What nbgrader's own tools have entered in a gradebook, as decisions.

Beside the marks, a gradebook of ours says what we last wrote into it. Only what differs from that
is an edit, so an old gradebook, or another TA's, undoes nothing.
"""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

from autograder.core.decisions import YES, Decision, Kind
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


class Written(BaseModel):
    """What one student's row in the gradebook was made from."""

    upload: str
    extension_seconds: float = 0
    decisions: list[Decision] = []  # all that stood, the oldest first
    marks: dict[str, float] = {}  # what those came to, as the gradebook has no items

    @classmethod
    def of(cls, ledger: Ledger, student_id: str) -> "Written":
        case, calendar = ledger.cases[student_id], ledger.rules.calendar
        return cls(
            upload=case.upload_id,
            marks=ledger.rows[student_id].entry.manual,
            extension_seconds=(calendar.deadline(student_id) - calendar.deadline()).total_seconds(),
            decisions=[
                one for matter in ledger.matters(case) for one in ledger.decisions.standing(matter)
            ],
        )


@dataclass
class Contents:
    """All of a gradebook that matters to us."""

    due: datetime | None = None
    points: dict[str, float] = field(default_factory=dict)
    typed: list[Decision] = field(default_factory=list)  # with no upload yet
    totals: dict[str, float] = field(default_factory=dict)
    extension_seconds: dict[str, float] = field(default_factory=dict)
    written: dict[str, Written] = field(default_factory=dict)


def read_gradebook(path: Path, lab: str) -> Contents | None:
    """None if it is missing or damaged."""
    if not is_sound(path):
        return None
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        return _contents(database, lab)


def edits_in(contents: Contents, ledger: Ledger) -> Iterator[Decision]:
    """With the decisions that the gradebook was made from, which may be another copy's."""
    if contents.due and ledger.rules.calendar.is_far_from(contents.due):
        return  # another term's
    for written in contents.written.values():
        yield from written.decisions
    typed = list(contents.typed)
    for student_id, seconds in contents.extension_seconds.items():
        if (
            student_id in contents.written
            and seconds > contents.written[student_id].extension_seconds
        ):
            end = ledger.rules.calendar.local(
                ledger.rules.calendar.deadline() + timedelta(seconds=seconds)
            )
            typed.append(
                Decision(
                    Kind.EXTENSION, student_id, new=end.isoformat(), reason="granted in nbgrader"
                )
            )
    for entry in typed:
        if written_for := contents.written.get(entry.student):
            if entry.kind is Kind.MARK and written_for.marks.get(entry.part) == float(entry.new):
                continue
            entry = replace(entry, upload=written_for.upload)
            seen = [one for one in written_for.decisions if one.matter == entry.matter]
        elif case := ledger.cases.get(entry.student):
            entry, seen = replace(entry, upload=case.upload_id), []
            if any(one.new == entry.new for one in ledger.decisions.on(entry.matter)):
                continue
        else:
            continue
        if not seen or seen[-1].new != entry.new:
            old, follows = seen[-1].new if seen else "", tuple(one.id for one in seen)
            yield found_again(replace(entry, old=old, follows=follows, who=BY_NBGRADER))


def found_again(entry: Decision) -> Decision:
    """With an id that is the same in every copy of the folder that finds it."""
    facts = [asdict(entry.matter), entry.new, entry.follows]
    return replace(entry, id=hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32])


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
                Decision(Kind.MARK, student, part=column, new=number_text(manual), out_of=most)
            )
        if extra:
            found.typed.append(Decision(Kind.EXTRA, student, part=column, new=number_text(extra)))
    comments = f"SELECT student_id, cell.name, manual_comment FROM comment box {_OF_A_CELL}"
    for student, cell, comment in database.execute(comments, [lab]):
        if comment and comment.strip():
            found.typed.append(Decision(Kind.COMMENT, student, part=cell, new=comment))
    notebooks = "SELECT student_id, flagged, late_submission_penalty, extension"
    notebooks += f" FROM submitted_notebook notebook {_OF_A_NOTEBOOK}"
    for student, flagged, penalty, extension in database.execute(notebooks, [lab]):
        found.totals[student] = round(scores[student] - (penalty or 0), 2)
        if flagged:
            found.typed.append(Decision(Kind.FLAG, student, new=YES))
        if extension:
            found.extension_seconds[student] = (
                datetime.fromisoformat(extension) - _ZERO_INTERVAL
            ).total_seconds()
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [OUR_TABLE]).fetchone():
        rows = database.execute(f"SELECT id, written FROM {OUR_TABLE}")
        found.written = {student: Written.model_validate_json(stored) for student, stored in rows}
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
