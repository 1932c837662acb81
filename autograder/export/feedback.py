"""What a student is told of each part. A fault is left out once a TA has given all of its points back."""

import uuid
from dataclasses import dataclass, field

from nbformat import v4

from autograder.core.marks import Illustration, Mark
from autograder.core.rows import Row
from autograder.core.rubric import Given, Item
from autograder.core.rules import Rules
from autograder.export.answers import Shown, pictures_of, pieces_of
from autograder.export.pages import TEMPLATES
from autograder.export.pictures import shrunk
from autograder.notebook.handout import Handout
from labcheck.cells import Cell
from labcheck.checks import NOT_MEASURED, Finding


@dataclass
class PartFeedback:
    column: str
    passed: bool = False  # the automatic check, which no TA has overruled
    is_overruled: bool = False  # a TA gave another mark than the automatic one
    faults: list[tuple[str, str]] = field(default_factory=list)  # each with its lesson's section
    illustrations: list[Illustration] = field(default_factory=list)
    question: str = ""
    pictures: list[Shown] = field(default_factory=list)  # of the question
    answer: list[Shown] = field(default_factory=list)
    items: list[tuple[Item, bool]] = field(default_factory=list)  # and whether the answer has it
    adjustment: float = 0
    wanted: list[Item] = field(default_factory=list)  # where a TA took marks and ticked nothing


def parts_feedback(
    row: Row, rules: Rules, illustrations: list[Illustration], handout: Handout, cells: list[Cell]
) -> list[PartFeedback]:
    parts = []
    for column in rules.marked:
        parts.append(told := _verdict(row, rules, column))
        if not told.is_overruled or told.faults:
            told.illustrations = [one for one in illustrations if one.column == column]
        if (part := handout.part(column, row.result.versions.get(column, ""))).guide:
            answer = handout.answer(part, cells)
            told.question = answer.other_question or part.question
            told.pictures = list(map(_small, pictures_of(part)))
            told.answer = [_small(one) for one in pieces_of([*answer.cells, *answer.elsewhere])]
    return parts


def feedback_page(row: Row, parts: list[PartFeedback], rules: Rules) -> str:
    return TEMPLATES.get_template("feedback.html").render(row=row, parts=parts, course=rules)


def feedback_notebook(row: Row, parts: list[PartFeedback], rules: Rules) -> str:
    """The same feedback, for an LMS that shows it under the name of the student's own notebook."""
    # A person's text ends its cell, so that nothing left open in it can swallow what follows.
    new_cell = uuid.uuid4().hex
    template = TEMPLATES.get_template("feedback.md")
    text = template.render(row=row, parts=parts, course=rules, new_cell=new_cell)
    pieces = filter(None, map(str.strip, text.split(new_cell)))
    cells = [v4.new_markdown_cell(piece, id=f"feedback-{n}") for n, piece in enumerate(pieces)]
    return v4.writes(v4.new_notebook(cells=cells))


def section_for(fault: Finding, column: str, mark: Mark, rules: Rules) -> str:
    """The lesson's section for this slip, or else for the check that it failed."""
    for key in (fault.key, fault.key.partition("_")[0]):
        if key in rules.sections:
            return rules.sections[key]
    failed = [check.key for check in mark.checks if fault in check.faults]
    sections = {item.id: item.section for item in rules.checks.get(column, [])}
    return "" if mark.blank or not failed else sections.get(failed[0], "")


def _verdict(row: Row, rules: Rules, column: str) -> PartFeedback:
    mark, told = row.result.marks.get(column, Mark()), PartFeedback(column)
    told.is_overruled = _is_overruled(row, rules, column)
    told.passed = mark.credit >= 1 and not told.is_overruled
    faults = mark.faults
    if given := row.entry.given.get(column):
        faults = _still_true(mark, given) if row.entry.manual[column] < rules.points[column] else []
        items = row.entry.items[column]
        if given.ticked is not None:
            told.items = [
                (i, i.id in given.ticked) for i in items if i.expected or i.id in given.ticked
            ]
            told.adjustment = given.points if told.items else 0
        if not (faults or told.items) and row.entry.manual[column] < rules.points[column]:
            told.wanted = [item for item in items if item.expected]
    told.faults = [(fault.text, section_for(fault, column, mark, rules)) for fault in faults]
    return told


def _still_true(mark: Mark, given: Given) -> list[Finding]:
    """Not those that only asked for a TA, nor those whose points the TA has given back."""
    unsure = [fault for check in mark.checks if check.is_unsure for fault in check.faults]
    faults = [fault for fault in mark.faults if fault not in unsure and fault.key != NOT_MEASURED]
    if given.ticked is None or not mark.checks:
        return faults
    missed = [check for check in mark.checks if check.key not in given.ticked]
    return [fault for fault in faults if any(fault in check.faults for check in missed)]


def _is_overruled(row: Row, rules: Rules, column: str) -> bool:
    if not (given := row.entry.given.get(column)):
        return False
    mark = row.result.marks.get(column, Mark())
    ticks_differ = given.ticked is not None and any(
        check.passed != (check.key in given.ticked) for check in mark.checks
    )
    return ticks_differ or row.entry.manual[column] != mark.points(rules.points[column])


def _small(piece: Shown) -> Shown:
    if piece.kind != "picture":
        return piece
    address = shrunk(piece.content)
    return (
        Shown("picture", address) if address else Shown("notice", "Your picture is not shown here.")
    )
