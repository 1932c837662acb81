"""What students were given, so that we can tell its version, and find what they added to it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode

from autograder.core.rules import Wording, Wordings
from autograder.core.submission import Progress
from autograder.notebook.parts import (
    STUB_LINES,
    Part,
    grade_id,
    handed_out,
    parts_of,
    without_points,
)
from labcheck.cells import Cell
from labcheck.syntax import parse_or_skip

STAMP = "handout"  # in the released notebook's metadata: the version of each part
SAME_AS = "same_as"  # in the source's metadata: earlier versions, each with one that asks the same
_DOCSTRING = re.compile(r"""\s*("{3}|'{3})""")
_SHOWS_TEXT = re.compile(r"\b(Image|Markdown|Latex|Math|imread)\b|%%(latex|markdown|html)")


@dataclass
class WrittenAnswer:
    cells: list[Cell] = field(default_factory=list)  # between its question and what comes next
    elsewhere: list[Cell] = field(default_factory=list)  # other writing, which may belong to it
    under_others: list[Cell] = field(
        default_factory=list
    )  # if it is empty: the other written answers
    is_placed: bool = True  # the notebook still has the question or the answer's cell
    other_question: str = ""  # as the notebook has it, if that is not as we have it


class Handout:
    def __init__(self, solved: NotebookNode, released: Wordings) -> None:
        self.parts, self.released = parts_of(solved), released
        given = [handed_out(cell) for cell in solved.cells]
        wordings = [one for versions in released.values() for one in versions.values()]
        given += [text for wording in wordings for text in wording.asked]
        self._pasted = {name for cell in solved.cells for name in cell.get("attachments", ())}
        self._lines = STUB_LINES.union(*map(_lines, given))
        self._openings = {_opening(text) for text in given} - {""}
        self._same_as = solved.metadata.get(SAME_AS, {})
        self._ids = {grade_id(cell) for cell in solved.cells} - {""}

    @property
    def versions(self) -> dict[str, str]:
        return {column: part.version for column, part in self.parts.items()}

    def part(self, column: str, version: str = "") -> Part:
        """In that version, if a release has kept it, and else as it is today."""
        part = self.parts[column]
        if version == part.version or not (then := self.released.get(column, {}).get(version)):
            return part
        return replace(part, version=version, asked=then.asked, guide=then.guide)

    def stamped(self, content: bytes) -> dict[str, str]:
        """The version of each part by the notebook's stamp, or a later one that asks the same."""
        stamp = stamp_of(content)
        return {c: self._same_as.get(stamp[c], stamp[c]) for c in self.parts if c in stamp}

    def versions_in(self, content: bytes, cells: list[Cell]) -> dict[str, str]:
        """By the stamp, unless the question's own text says otherwise: editors drop metadata."""
        found = self.stamped(content)
        texts = {without_points(c.source) for c in cells if c.kind != "code"}
        for column, part in self.parts.items():
            known = self.released.get(column, {}) | {part.version: Wording(part.asked, "")}
            seen = [key for key, one in known.items() if _has_all(one.asked, texts)]
            if seen and (column not in found or found[column] in known.keys() - set(seen)):
                found[column] = part.version if part.version in seen else seen[-1]
        return found

    def own_text(self, cells: list[Cell]) -> str:
        """The lines that are not the handout's."""
        return "\n".join(one.source for cell in cells for one in self._without(self._lines, cell))

    def progress(self, cells: list[Cell]) -> Progress:
        """For a lab that is only a notebook. A student may hand in other labs' notebooks beside it."""
        ids, openings = (
            {cell.grade_id for cell in cells} - {""},
            {_opening(c.source) for c in cells},
        )
        is_written = any(self._without(self._lines, cell) for cell in cells)
        if any(
            2 * len(ours & theirs) > len(ours)
            for ours, theirs in ((self._ids, ids), (self._openings, openings))
        ):
            return Progress.ANSWERED if is_written else Progress.BLANK
        return Progress.OTHER_ANSWER if is_written and not ids - self._ids else Progress.NO_ANSWER

    def is_blank(self, column: str, cells: list[Cell]) -> bool:
        """Where the answer has no place of its own, only the untouched handout is sure to be."""
        part = self.parts[column]
        answer = self.answer(part, cells)
        if part.cell in part.answer_cells and answer.is_placed:
            return not (
                answer.cells or answer.elsewhere or answer.under_others or answer.other_question
            )
        return not any(self._without(self._lines, cell) for cell in cells)

    def answer(self, part: Part, cells: list[Cell]) -> WrittenAnswer:
        found, places = self._in_its_place(part, cells), self._places(part, cells)
        taken = set(places)
        for other in (
            one for one in self.parts.values() if one.guide and one.column != part.column
        ):
            # A cell that was added under another question may hold the answer to an empty one.
            taken |= {n for n in self._places(other, cells) if found.cells or cells[n].grade_id}
            if part.written and other.written and not found.cells:
                found.under_others += self._in_its_place(other, cells).cells
        for place, cell in enumerate(cells):
            if place not in taken and self._may_answer(cell, place > min(places, default=-1)):
                found.elsewhere += self._without(self._lines, cell)
        return found

    def _in_its_place(self, part: Part, cells: list[Cell]) -> WrittenAnswer:
        places, question = self._places(part, cells), self._question(part, cells)
        found, asked = WrittenAnswer(is_placed=bool(places)), "".join(part.asked[-1:])
        for place in sorted(places):
            cell = cells[place]
            if place != question:
                is_other = cell.grade_id and cell.grade_id != part.cell
                stub = self._lines if is_other else STUB_LINES | _lines(part.stub)
                if self._without(stub, cell):
                    found.cells += self._without({"YOUR ANSWER HERE"}, cell)
            elif _lines(asked) <= _lines(cell.source):  # they may have written into the question
                found.cells += self._without(_lines(asked), cell)
            elif without_points(cell.source) != without_points(asked):
                found.other_question = cell.source
        return found

    def _places(self, part: Part, cells: list[Cell]) -> set[int]:
        """The question, the answer's cells with their copies, and the added cells that follow each."""
        question, ids = self._question(part, cells), {part.cell, *part.answer_cells}
        places = set[int]() if question is None else {question}
        for place, cell in enumerate(cells):
            if cell.grade_id in ids or (place - 1 in places and not self._is_given(cell)):
                places.add(place)
        return places

    def _question(self, part: Part, cells: list[Cell]) -> int | None:
        """Where its last cell is: by its first line, or else as the text above the answer's cell."""
        asked = "".join(part.asked[-1:])
        if not _opening(asked) or asked.startswith("````") or part.cell not in part.answer_cells:
            return None
        end = next((n for n, cell in enumerate(cells) if cell.grade_id == part.cell), None)
        texts = {n: c for n, c in enumerate(cells[:end]) if c.kind != "code" and not c.grade_id}
        found = [place for place, cell in texts.items() if _opening(cell.source) == _opening(asked)]
        if found or end is None:
            shared = {n: len(_lines(asked) & _lines(cells[n].source)) for n in found}
            return max(reversed(found), key=shared.__getitem__, default=None)
        return end - 1 if end - 1 in texts and not self._is_given(cells[end - 1]) else None

    def _is_given(self, cell: Cell) -> bool:
        return cell.grade_id in self._ids or _opening(cell.source) in self._openings

    def _may_answer(self, cell: Cell, is_later: bool) -> bool:
        """Code above the question is the rest of the lab, unless it only carries words or a photo."""
        if cell.kind != "code" or (is_later and not self._is_given(cell)):
            return True
        lines = _lines(cell.source) - self._lines
        is_prose = all(line[0] == "#" for line in lines) or bool(_DOCSTRING.match(cell.source))
        is_prose |= not (self._is_given(cell) or _is_python(cell.source))
        return bool(lines) and (is_prose or bool(_SHOWS_TEXT.search("\n".join(lines))))

    def _without(self, lines: set[str], cell: Cell) -> list[Cell]:
        """The cell with only its other lines and the student's pictures, unless nothing is left."""
        kept = (
            one for one in cell.source.split("\n") if not one.strip() or one.strip() not in lines
        )
        source, pasted = "\n".join(kept).strip("\n"), cell.attachments
        if self._is_given(cell) and not cell.is_answer:
            pasted = {name: data for name, data in pasted.items() if name not in self._pasted}
        return (
            [replace(cell, source=source, attachments=pasted)] if source.strip() or pasted else []
        )


def stamp_of(content: bytes) -> dict[str, str]:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        stamp = json.loads(content)["metadata"][STAMP]
        return {key: one for key, one in stamp.items() if re.fullmatch("[0-9a-f]{8}", one)}
    return {}


def _has_all(asked: tuple[str, ...], texts: set[str]) -> bool:
    in_words = [without_points(text) for text in asked if not text.startswith("````")]
    return bool(in_words) and texts.issuperset(in_words)


def _is_python(source: str) -> bool:
    return bool(parse_or_skip(source).body) or source.lstrip().startswith(("%", "!"))


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()}


def _opening(text: str) -> str:
    return without_points(text.strip().partition("\n")[0][:200])
