"""What students were given, so that we can tell its version, and find what they added to it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode

from autograder.core.rules import Wording, Wordings
from autograder.notebook.parts import (
    STUB_LINES,
    Part,
    grade_id,
    handed_out,
    parts_of,
    without_points,
)
from w2vlab.selfcheck.cells import Cell

STAMP = "handout"  # in the released notebook's metadata: the version of each part
_SHOWS_TEXT = re.compile(r"\b(Image|Markdown|Latex|Math|imread)\b|%%(latex|markdown|html)")


@dataclass
class WrittenAnswer:
    cells: list[Cell] = field(default_factory=list)  # between its question and what comes next
    elsewhere: list[Cell] = field(default_factory=list)  # other writing, which may belong to it
    is_placed: bool = True  # the notebook still has the question or the answer's cell
    other_question: str = ""  # as the notebook has it, if that is not as we have it


class Handout:
    def __init__(self, solved: NotebookNode, released: Wordings) -> None:
        self.parts, self.released = parts_of(solved), released
        given = [handed_out(cell) for cell in solved.cells]
        given += [one.question for versions in released.values() for one in versions.values()]
        self._lines = STUB_LINES.union(*map(_lines, given))
        self._openings = {_opening(text) for text in given} - {""}
        self._ids = {grade_id(cell) for cell in solved.cells} - {""}

    @property
    def versions(self) -> dict[str, str]:
        return {column: part.version for column, part in self.parts.items()}

    def part(self, column: str, version: str = "") -> Part:
        """In that version, if a release has kept it, and else as it is today."""
        part = self.parts[column]
        if version == part.version or not (then := self.released.get(column, {}).get(version)):
            return part
        return replace(part, version=version, question=then.question, guide=then.guide)

    def versions_in(self, content: bytes, cells: list[Cell]) -> dict[str, str]:
        """By the stamp, unless the question's own text says otherwise: editors drop metadata."""
        stamp, texts = (
            stamp_of(content),
            {without_points(c.source) for c in cells if c.kind != "code"},
        )
        found = {column: stamp[column] for column in self.parts if column in stamp}
        for column, part in self.parts.items():
            known = self.released.get(column, {}) | {part.version: Wording(part.question, "")}
            seen = [
                key for key, one in known.items() if without_points(one.question) in texts - {""}
            ]
            if seen and (column not in found or found[column] in known.keys() - set(seen)):
                found[column] = part.version if part.version in seen else seen[-1]
        return found

    def is_blank(self, column: str, cells: list[Cell]) -> bool:
        """Where the answer has no place of its own, only the untouched handout is sure to be."""
        part = self.parts[column]
        answer = self.answer(part, cells)
        if part.guide and answer.is_placed:
            return not (answer.cells or answer.elsewhere or answer.other_question)
        return not any(_without(self._lines, cell) for cell in cells)

    def answer(self, part: Part, cells: list[Cell]) -> WrittenAnswer:
        places, questions = self._places(part, cells), self._questions(part, cells)
        others = [one for one in self.parts.values() if one.guide and one.column != part.column]
        taken = {place for other in others for place in self._places(other, cells)}
        found, stub = WrittenAnswer(is_placed=bool(places)), STUB_LINES | _lines(part.stub)
        for place, cell in enumerate(cells):
            if place in questions and _lines(part.question) <= _lines(cell.source):
                found.cells += _without(_lines(part.question), cell)  # they wrote into the question
            elif place in questions:
                found.other_question += f"{cell.source}\n"
            elif place in places:
                is_written = cell.attachments or _lines(cell.source) - stub
                found.cells += _without({"YOUR ANSWER HERE"}, cell) if is_written else []
            elif place not in taken and self._may_answer(cell, place > min(places, default=-1)):
                found.elsewhere += _without(self._lines, cell)
        if without_points(found.other_question) == without_points(part.question):
            found.other_question = ""
        return found

    def _places(self, part: Part, cells: list[Cell]) -> set[int]:
        """The question, the answer's cell with its copies, and the added cells that follow each."""
        places = self._questions(part, cells)
        for place, cell in enumerate(cells):
            if cell.grade_id == part.cell or (place - 1 in places and not self._is_given(cell)):
                places.add(place)
        return places

    def _questions(self, part: Part, cells: list[Cell]) -> set[int]:
        """By its first line. If that has changed, it is the text above the answer's cell."""
        texts = {n: c for n, c in enumerate(cells) if c.kind != "code" and not c.grade_id}
        if not (opening := _opening(part.question)):
            return set()
        found = {place for place, cell in texts.items() if _opening(cell.source) == opening}
        above = [place - 1 for place, cell in enumerate(cells) if cell.grade_id == part.cell]
        return found or {n for n in above[:1] if n in texts and not self._is_given(cells[n])}

    def _is_given(self, cell: Cell) -> bool:
        return cell.grade_id in self._ids or _opening(cell.source) in self._openings

    def _may_answer(self, cell: Cell, is_later: bool) -> bool:
        """Code above the question is the rest of the lab, unless it only carries words or a photo."""
        if cell.kind != "code" or (is_later and not self._is_given(cell)):
            return True
        lines = _lines(cell.source) - self._lines
        is_prose = all(line[0] == "#" for line in lines) or cell.source.lstrip()[:3] in (
            '"""',
            "'" * 3,
        )
        return bool(lines) and (is_prose or bool(_SHOWS_TEXT.search("\n".join(lines))))


def stamp_of(content: bytes) -> dict[str, str]:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        stamp = json.loads(content)["metadata"][STAMP]
        return {key: one for key, one in stamp.items() if re.fullmatch("[0-9a-f]{8}", one)}
    return {}


def _without(lines: set[str], cell: Cell) -> list[Cell]:
    """The cell with only its other lines, or no cell if nothing is left of it."""
    kept = (
        line for line in cell.source.split("\n") if not line.strip() or line.strip() not in lines
    )
    source = "\n".join(kept).strip("\n")
    return [replace(cell, source=source)] if source.strip() or cell.attachments else []


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()}


def _opening(text: str) -> str:
    return without_points(text.strip().partition("\n")[0][:200])
