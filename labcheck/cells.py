"""Read a saved notebook, however an editor or an LMS has left it."""

import base64
import json
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from labcheck import LabError

# The numbers behind a result are saved in the notebook under this type, for the report mark.
RESULT_TYPE = "application/vnd.w2vlab.result+json"
_SPARE_COPY = '<span hidden data-w2vlab="'
shown_results: list[dict[str, Any]] = []  # those that this kernel has shown


@dataclass
class Cell:
    kind: str
    source: str
    grade_id: str = ""
    run_number: int | None = None
    outputs: list[dict[str, Any]] = field(default_factory=list)  # each maps a type to its content
    _: KW_ONLY
    is_answer: bool = False  # nbgrader has it as a cell for the student to fill in
    points: float | None = None
    attachments: dict[str, str] = field(default_factory=dict)  # pasted pictures, in base64


def read_cells(content: bytes) -> list[Cell]:
    """The cells of an nbformat 3 or 4 file. Only what marking needs must be in order."""
    try:
        notebook = json.loads(content)
        sheets = notebook.get("worksheets") or [notebook]
        return [_cell(cell) for sheet in sheets for cell in sheet["cells"]]
    except (ValueError, RecursionError):
        cause = "it is not complete JSON, so it may be cut short or not a notebook"
        raise LabError(cause if content.strip() else "the file is empty") from None
    except (LookupError, TypeError, AttributeError):
        raise LabError("it is JSON, but not a notebook") from None


def saved_results(cells: list[Cell]) -> list[dict[str, Any]]:
    """What the helper recorded beside each curve, map and neighbour list."""
    records = [output.get(RESULT_TYPE) for cell in cells for output in cell.outputs]
    return [record for record in records if isinstance(record, dict)]


def spare_copy(record: dict[str, Any]) -> str:
    """The record as unseen HTML, for an editor that drops output types which it does not know."""
    return f'{_SPARE_COPY}{base64.b64encode(json.dumps(record).encode()).decode()}"></span>'


def _from_spare_copy(page: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(base64.b64decode(page.partition(_SPARE_COPY)[2].partition('"')[0]))
    return None


def _cell(cell: dict[str, Any]) -> Cell:
    nbgrader = _mapping(_mapping(cell.get("metadata")).get("nbgrader"))
    number = cell.get("execution_count", cell.get("prompt_number"))
    points = nbgrader.get("points")
    return Cell(
        kind=_text(cell.get("cell_type", "code")),
        source=_text(cell.get("source", cell.get("input"))),
        grade_id=_text(nbgrader.get("grade_id")),
        run_number=number if isinstance(number, int) else None,
        outputs=[_output(_mapping(output)) for output in cell.get("outputs") or []],
        is_answer=nbgrader.get("solution") is True,
        points=points if isinstance(points, int | float) and 0 <= points < 1e6 else None,
        attachments={
            _text(name): _text(next(iter(_mapping(kinds).values()), ""))
            for name, kinds in _mapping(cell.get("attachments")).items()
        },
    )


def _output(output: dict[str, Any]) -> dict[str, Any]:
    data = _mapping(output.get("data"))
    found = {
        "text/plain": _text(data.get("text/plain", output.get("text"))),
        "image/png": _text(data.get("image/png", output.get("png"))),
        "image/jpeg": _text(data.get("image/jpeg", output.get("jpeg"))),
        "other": any(kind not in ("text/plain", "image/png", "image/jpeg") for kind in data),
        "error": "ename" in output and f"{_text(output['ename'])}: {_text(output.get('evalue'))}",
        RESULT_TYPE: data.get(RESULT_TYPE) or _from_spare_copy(_text(data.get("text/html"))),
    }
    return {kind: content for kind, content in found.items() if content}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    # JSON can hold half of a surrogate pair, which no file can.
    return text.replace("\r\n", "\n").encode(errors="replace").decode()
