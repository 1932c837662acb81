"""A student's answer, or a TA's comment, as it was typed. Markdown would eat `*` and line breaks."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from markupsafe import Markup

from autograder.export.markup import MAX_CHARACTERS, formula, safe
from autograder.notebook.outputs import checked_picture, picture, printed_text
from autograder.notebook.parts import Part
from labcheck.cells import Cell

MAX_PIECES = 200
_PICTURE = re.compile(
    r"!\[[^\[\]\n]{0,300}\]\( *(?P<link>data:[\w/+;,=-]+|[^()\n]{0,500}(?:\([^()\n]{0,50}\)[^()\n]{0,50})?)\)"
    r"|<img\b[^<>]{0,300}?src *= *[\"']?(?P<source>[^\"'<>]++)[^<>]{0,300}>"
)
_MARKED_UP = re.compile(
    r"```.{0,5000}?```|`[^`\n]{1,500}`"
    r"|(?P<formula>\$\$.{1,5000}?\$\$|\\\[.{1,5000}?\\\]|\\begin\{(?P<name>\w{1,20}\*?)\}.{1,5000}?\\end\{(?P=name)\})"
    r"|(?<!\\)\$(?P<inline>[^$\n]{1,2000})\$|\\\((?P<bracketed>[^\n]{1,2000}?)\\\)"
    r"|(?<![\w*)\]])\*\*(?P<bold>[^\s*$][^*$\n]{0,200}?)(?<!\s)\*\*(?![\w*(])",
    re.DOTALL,
)
_CUT = "The rest is too long to show here. Open the notebook itself."


@dataclass(frozen=True)
class Shown:
    kind: Literal["text", "code", "picture", "notice"]
    content: str  # a picture's is a data: address


def pieces_of(cells: list[Cell]) -> list[Shown]:
    """In the order of the notebook. Whatever cannot be shown leaves a notice."""
    pieces, room = list[Shown](), MAX_CHARACTERS
    for piece in (piece for cell in cells for piece in _in_cell(cell) if piece.content.strip()):
        size = 0 if piece.kind == "picture" else len(piece.content)
        if size > room or len(pieces) == MAX_PIECES:
            start = [Shown(piece.kind, piece.content[:room])] if size else []
            return [*pieces, *start, Shown("notice", _CUT)]
        pieces.append(piece)
        room -= size
    return pieces


def pictures_of(question: Part) -> list[Shown]:
    return [_picture(checked_picture(encoded), "of the question") for encoded in question.pictures]


def typeset(text: str) -> Markup:
    """Only LaTeX and **bold words** are set. Show it with its white space."""
    made, start = [], 0
    for found in _MARKED_UP.finditer(text):
        made.append(html.escape(text[start : found.start()]))
        start = found.end()
        if latex := found["formula"]:
            made.append(formula(latex if found["name"] else latex[2:-2], display=True))
            start += text.startswith("\n", start)  # the formula has ended the line
        elif latex := found["inline"] or found["bracketed"]:
            made.append(formula(latex))
        elif found["bold"]:
            made.append(f"<strong>{html.escape(found['bold'])}</strong>")
        else:
            made.append(f"<code>{html.escape(found[0])}</code>")
    return safe("".join([*made, html.escape(text[start:])]))


def typeset_for_a_cell(text: str) -> str:
    """The same for a notebook's Markdown cell."""
    made, start = [], 0
    for found in _MARKED_UP.finditer(text):
        made += [escaped(text[start : found.start()]), found[0]]
        start = found.end()
    return "".join([*made, escaped(text[start:])])


def escaped(text: str) -> str:
    """Markdown that shows this text, with its line breaks."""
    return re.sub(r"[\\`*_\[\]<>#|$&~!]|(?m:^[-+=])", r"\\\g<0>", text).replace("\n", "  \n")


def _in_cell(cell: Cell) -> Iterator[Shown]:
    if cell.kind == "code":
        yield Shown("code", cell.source)
        for output in cell.outputs:
            found = picture(output)
            yield _picture(found, "") if found else Shown("code", printed_text(output))
            if output.get("other") and not found:
                yield Shown("notice", "This output has more, which only the notebook itself shows.")
        return
    start, unused = 0, dict(cell.attachments)
    for link in _PICTURE.finditer(cell.source):
        yield Shown("text", cell.source[start : link.start()].strip("\n"))
        start, address = link.end(), (link["link"] or link["source"] or "").strip()
        name = address.removeprefix("attachment:")
        name = name if name in cell.attachments else unquote(name)
        unused.pop(name, None)
        if address.startswith("data:"):
            yield _picture(checked_picture(address.partition(",")[2]), "that is pasted here")
        elif name in cell.attachments:
            yield _picture(checked_picture(cell.attachments[name]), name)
        else:
            yield Shown("notice", f"The picture {name[:200]} is not inside the notebook.")
    yield Shown("text", cell.source[start:].strip("\n"))
    for name, encoded in unused.items():
        yield _picture(checked_picture(encoded), name)


def _picture(found: tuple[str, str] | None, name: str) -> Shown:
    if found:
        return Shown("picture", "data:{};base64,{}".format(*found))
    return Shown(
        "notice", f"The picture {name[:200]} is not PNG, JPEG, GIF or WebP, so it is not shown."
    )
