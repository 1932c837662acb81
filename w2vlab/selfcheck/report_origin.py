"""Whether the saved results belong to this student and this class, as far as reading can tell."""

import ast
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from labcheck.cells import Cell
from labcheck.ids import StudentId
from labcheck.notebook.answers import Notebook
from labcheck.notebook.program import Program
from labcheck.syntax import parse_or_skip
from w2vlab.selfcheck.digests import digest, written_code
from w2vlab.selfcheck.report import Record

# A notebook that calls none of these is from a handout that asked for no id.
_ASKS_FOR_ID = re.compile(r"\bset_student\(|\bw2vlab\.(check_model|hand_in|load_corpus)\(")


class Mismatch(Enum):
    NO_ID = auto()
    OTHER_STUDENT = auto()
    OTHER_SEED = auto()
    OTHER_CLASS = auto()


@dataclass(frozen=True)
class Difference:
    kind: Mismatch
    detail: str = ""  # the other id, or the functions that differ


def origin_of(record: Record) -> dict[str, Any]:
    origin = record.get("origin")
    return origin if isinstance(origin, dict) else {}


def signer(record: Record) -> str | None:
    """The id in a result: "" if the line was left empty, None if there was no such line."""
    student = (origin_of(record) or record).get("student")
    return None if student is None else re.sub(r"[^A-Za-z0-9+-]", "?", str(student)[:500])


def code_of(record: Record) -> dict[str, str]:
    """The digests of the functions that were trained, or that passed the self-check."""
    code = (origin_of(record) or record).get("code")
    return {name: str(digest) for name, digest in code.items()} if isinstance(code, dict) else {}


def differences(
    cells: list[Cell], results: list[Record], student_id: str, written: set[str]
) -> list[Difference]:
    """`written` has the digests of the notebook's functions. An empty `student_id` fits any."""
    signers = {signer(record) for record in results}
    asked = any(_ASKS_FOR_ID.search(cell.source) for cell in cells if cell.kind == "code")
    if signers <= {None} and not asked:
        return []
    found = []
    if student_id and signers & {None, ""}:
        found.append(Difference(Mismatch.NO_ID))
    others = sorted(one for one in signers if one and not StudentId(one).is_within(student_id))
    if student_id and others:
        found.append(Difference(Mismatch.OTHER_STUDENT, ", ".join(others[:3])))
    if not all(_seed_fits(record) for record in results if origin_of(record)):
        found.append(Difference(Mismatch.OTHER_SEED))
    # One curve of this notebook's class is enough: the others may be trials of earlier versions.
    gone = [
        [name for name, digest in code_of(record).items() if digest not in written]
        for record in results
        if origin_of(record)
    ]
    if gone and all(gone):
        found.append(Difference(Mismatch.OTHER_CLASS, ", ".join(gone[-1][:5])[:200]))
    return found


def _seed_fits(record: Record) -> bool:
    asked, used = (origin_of(record).get(key) for key in ("seed_argument", "seed"))
    return isinstance(asked, int) and used == StudentId(signer(record) or "").seed(asked)


def is_of_class(record: Record, cell: int, notebook: Notebook, program: Program) -> bool:
    """Whether that cell's check or run was of this very class, and of no base or subclass of it."""
    statements = [s for s in notebook.statements if s.source in program.statements]
    files = map(parse_or_skip, (notebook.modules | notebook.files).values())
    recorded = set(code_of(record).values())
    classes = [s.node for s in statements if isinstance(s.node, ast.ClassDef)]
    named = [one for one in classes if one.name == program.name] or classes[-1:]
    methods = [m for one in named[-1:] for m in one.body if isinstance(m, ast.FunctionDef)]
    first_cells = {s.source: s.cell for s in reversed(statements)}
    if max(first_cells.values(), default=0) > cell:
        return False  # a part of it was written later
    # A cell under %%time, or a file, leaves no text to compare.
    return not recorded or (
        recorded <= written_code([*(s.node for s in statements), *files])
        and {digest(method) for method in methods if not method.decorator_list} <= recorded
    )


def wraps_class(record: Record, class_name: str, marked: set[str]) -> bool:
    """Whether the trained model had that class inside it, whole, and with other parts around it."""
    code = code_of(record)
    methods = {one for name, one in code.items() if name.startswith(f"{class_name}.")}
    return bool(methods) and methods <= marked and not set(code.values()) <= marked
