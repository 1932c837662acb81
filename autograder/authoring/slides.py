"""Slides from the cells of a lesson that are tagged `slide`. docs/class.md describes their metadata."""

import html
import random
import re
from dataclasses import dataclass
from importlib import resources

from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from nbformat import NotebookNode
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from autograder.authoring.pages import code_html, markdown_html, title
from autograder.course.sources import cell_name
from autograder.notebook.outputs import as_last_shown
from labcheck import LabError

TAG, METADATA = "slide", "slides"
_FORMULA = re.compile(r"(?s)\$\$.+?\$\$")
_FULL_STOP = re.compile(r"\s[.,](?=\s*(\\end\{aligned\}\s*)?\$\$)")
_PROMPT = re.compile(r"(?s)\*Predict\s+first:\s+(.+?)\*(?!\w)")
_SECTION = re.compile(r"(?m)^## (?:(\d+)\. (.+?)(?: \(\d+ min.*\))?|(Summary))$")


class _Poll(BaseModel):
    model_config = ConfigDict(extra="forbid")
    given: str = ""  # what the class must know to answer
    right: str
    wrong: dict[str, str]  # each with the misunderstanding behind it


class _Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")
    title: str = ""
    notes: str = ""
    formulas: list[int] = []  # counted from 1
    code: bool = False
    poll: _Poll | None = None


@dataclass(frozen=True)
class Slide:
    section: int  # 0 outside the numbered ones
    kind: str
    title: str
    body: str  # HTML
    notes: str = ""  # Markdown


def sections_of(lesson: NotebookNode) -> dict[int, str]:
    texts = (cell.source for cell in lesson.cells if cell.cell_type == "markdown")
    return {int(m[1]): m[2] for text in texts for m in _SECTION.finditer(text) if m[1]}


def slides_of(lesson: NotebookNode) -> list[Slide]:
    """`lesson` has been run."""
    goals = "\n".join(re.findall(r"(?m)^- .+", lesson.cells[0].source))
    slides = [
        Slide(
            0,
            "opening",
            title(lesson),
            markdown_html(goals),
            "Say what the class will be able to do.",
        )
    ]
    section, heading = 0, title(lesson)
    for index, cell in enumerate(lesson.cells):
        for found in _SECTION.finditer(cell.source) if cell.cell_type == "markdown" else ():
            section, heading = int(found[1] or 0), found[2] or found[3]
        if TAG in cell.metadata.get("tags", ()):
            try:
                listed = TypeAdapter(list[_Wanted]).validate_python(
                    cell.metadata.get(METADATA, [{}])
                )
                for wanted in listed:
                    slides += _slides(cell, wanted, section, wanted.title or heading)
            except (ValidationError, LabError) as error:
                raise LabError(f"{title(lesson)}, {cell_name(lesson, index)}: {error}") from None
    return slides


def without_slides(cell: NotebookNode) -> None:
    """The notes and the polls' answers are for staff."""
    cell.metadata.pop(METADATA, None)
    if TAG in (tags := cell.metadata.get("tags", [])):
        tags.remove(TAG)
        if not tags:
            del cell.metadata["tags"]


def deck(slides: list[Slide]) -> str:
    """One file, which fetches nothing."""
    templates = Environment(loader=PackageLoader("autograder.authoring"), autoescape=True)
    templates.filters["markdown"] = lambda text: Markup(markdown_html(text))
    folder = resources.files("autograder.authoring") / "templates/reveal"
    reveal = {
        name: Markup((folder / name).read_text("utf-8").replace("</script", r"<\/script"))
        for name in ("reveal.css", "reveal.js", "notes.js")
    }
    return templates.get_template("slides.html").render(slides=slides, reveal=reveal)


def _slides(cell: NotebookNode, wanted: _Wanted, section: int, heading: str) -> list[Slide]:
    if wanted.poll:
        return _poll(cell, wanted.poll, section, wanted.notes)
    if cell.cell_type == "markdown":
        kind, body = _from_text(cell.source, wanted.formulas)
    else:
        kind, body = ("code", code_html(cell.source)) if wanted.code else _from_output(cell)
    return [Slide(section, kind, heading, body, wanted.notes)]


def _from_text(source: str, numbers: list[int]) -> tuple[str, str]:
    """Its formulas, or else its table, or else its list."""
    formulas = _FORMULA.findall(source)
    if any(not 1 <= number <= len(formulas) for number in numbers):
        raise LabError(f"its slide asks for the formulas {numbers}, but it has {len(formulas)}.")
    if formulas:
        chosen = [formulas[number - 1] for number in numbers] or formulas
        return "formula", markdown_html(_FULL_STOP.sub("", "\n\n".join(chosen)))
    for block in (r"(?m)(?:^\|.*\n?)+", r"(?m)(?:^(?:- |\d\. |  ).*\n?)+"):
        if found := re.findall(block, source):
            return "text", markdown_html(found[-1])
    raise LabError("it is tagged as a slide, but has no formula, table or list.")


def _from_output(cell: NotebookNode) -> tuple[str, str]:
    """Its last figure, or else what it printed."""
    shown = [output.get("data", {}) for output in cell.get("outputs", ())]
    if pictures := [one for one in shown if "image/png" in one]:
        alt, png = (
            html.escape(pictures[-1].get("text/plain", "")),
            pictures[-1]["image/png"].strip(),
        )
        return "figure", f'<img alt="{alt}" src="data:image/png;base64,{png}">'
    texts = (
        one.get("text") or one.get("data", {}).get("text/plain", "") + "\n" for one in cell.outputs
    )
    if not (printed := as_last_shown("".join(texts)).strip("\n")):
        raise LabError("it is tagged as a slide, but shows nothing.")
    return "printed", f"<pre>{html.escape(printed)}</pre>"


def _poll(cell: NotebookNode, poll: _Poll, section: int, notes: str) -> list[Slide]:
    """The question is the lesson's own. Of several in one prompt, it is the first."""
    if not (prompt := _PROMPT.search(cell.source)):
        raise LabError('it has a poll, but no "*Predict first: …*".')
    question = "".join(" ".join(prompt[1].split()).partition("?")[:2])
    choices = [poll.right, *poll.wrong]
    random.Random(question).shuffle(choices)
    lettered = dict(zip(choices, "ABCDEF", strict=False))
    asked = markdown_html(f"{poll.given}\n\n**{question[0].upper()}{question[1:]}**")

    def listed(explained: bool) -> str:
        rows = []
        for choice, letter in lettered.items():
            why = poll.wrong.get(choice, "") if explained else ""
            mark = ("wrong" if why else "right") if explained else ""
            text = markdown_html(choice) + (f"<small>{markdown_html(why)}</small>" if why else "")
            rows.append(f'<li class="{mark}"><b>{letter}</b><div>{text}</div></li>')
        return f"<ol>{''.join(rows)}</ol>"

    answer = f"The answer is {lettered[poll.right]}"
    vote = "Let them vote alone. If they disagree, give them a minute with a neighbour, and vote again."
    return [
        Slide(section, "poll", "Predict first", asked + listed(False), f"{vote}\n\n{answer}."),
        Slide(section, "answer", answer, listed(True), notes),
    ]
