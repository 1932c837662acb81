"""Name the real cause when a class loses marks, and say when a TA should look."""

import ast
import re

from autograder.core.marks import Concern, Doubt, Result
from autograder.core.program import Program
from autograder.core.statements import IMPORTS, Statement, parsing
from autograder.tasks.word2vec.answer import CLASS_NAME, Notebook
from autograder.tasks.word2vec.judge import no_class_marks
from w2vlab._support.figures import RESULT_TYPE
from w2vlab._support.saved import Cell
from w2vlab.selfcheck import PASSED
from w2vlab.selfcheck.fingerprint import source_fingerprint

_TENSORFLOW = {"tensorflow", "keras", "tf_keras"}


def without_answer(notebook: Notebook, blank: bool) -> Result:
    if notebook.too_long:
        told = f"We could not read all of your code: {notebook.too_long}."
        return no_class_marks(told, notebook.too_long)
    if error := notebook.syntax_error():
        told = f"Your class has a syntax error: {error}"
        return no_class_marks(told, "syntax error in the class")
    if is_tensorflow(notebook, notebook.statements):
        return tensorflow()
    for name, text in (notebook.modules | notebook.files).items():
        if re.search(rf"class\s+{CLASS_NAME}\b", text):
            told = f"{name} has a class {CLASS_NAME}, but your notebook never imports it."
            return no_class_marks(told, f"the class is in {name}, which is never imported")
    if blank:
        names = _tensorflow_names(notebook)
        uses = any(names & (s.needs_now | s.needs_later) for s in notebook.statements)
        told = "The Word2Vec class is not written: it is still the handout's stub."
        return no_class_marks(
            told, "the class is not written, but other cells use TensorFlow" * uses
        )
    return no_class_marks("We found no class Word2Vec in your notebook.", "no Word2Vec class")


def is_tensorflow(notebook: Notebook, statements: list[Statement]) -> bool:
    """Whether a class in these statements derives from TensorFlow, or has no base and uses it."""
    names = _tensorflow_names(notebook)
    return any(
        names & (statement.needs_now if statement.node.bases else statement.needs_later)
        for statement in statements
        if isinstance(statement.node, ast.ClassDef)
    )


def _tensorflow_names(notebook: Notebook) -> set[str]:
    names = {"tf", *_TENSORFLOW}
    for statement in notebook.statements:
        if isinstance(node := statement.node, IMPORTS):
            module = getattr(node, "module", None) or node.names[0].name
            is_theirs = module.partition(".")[0] in _TENSORFLOW
            names = names | statement.binds if is_theirs else names - statement.binds
    return names


def tensorflow() -> Result:
    fault = "Your answer uses TensorFlow. This lab needs PyTorch: subclass torch.nn.Module."
    return no_class_marks(fault, "a TensorFlow answer; PyTorch is needed")


def saved_pass(notebook: Notebook, answers: list[Program]) -> int | None:
    """The cell, from 1, whose saved self-check passed on one of these. With none, on any class."""
    for number, cell in reversed(list(enumerate(notebook.cells, 1))):
        for output in cell.outputs:
            record = output.get(RESULT_TYPE)
            if isinstance(record, dict) and record.get("kind") == "self_check":
                passed, which = record.get("passed"), record.get("class")
            else:
                passed, which = PASSED in output.get("text/plain", ""), ""
            if passed and (
                not answers or any(_is_about(notebook, a, cell, which) for a in answers)
            ):
                return number
    return None


def _is_about(notebook: Notebook, program: Program, check: Cell, fingerprint: object) -> bool:
    if fingerprint:
        files = list((notebook.modules | notebook.files).values())
        ways = [program.statements, *([text, *program.statements] for text in files)]
        with parsing():
            return any(source_fingerprint(way, program.name) == fingerprint for way in ways)
    # The first release saved only the sentence, so the order in which cells ran must show it.
    if not re.search(rf"check_model\(\s*{re.escape(program.name)}\b", check.source):
        return False
    versions = {
        s.cell: notebook.cells[s.cell].run_number for s in notebook.binders.get(program.name, [])
    }
    ran, checked = notebook.cells[program.cell].run_number, check.run_number
    if ran is None or checked is None:
        return ran is checked and len(versions) <= 1
    return ran < checked and not any(ran < other < checked for other in versions.values() if other)


def contradict(result: Result, cell: int) -> None:
    mark = result.marks["model"]
    text = f"the saved self-check passed, but the grader gives {mark.credit:.0%}"
    mark.review = Doubt(
        f"{mark.review}; {text}" if mark.review else text,
        Concern.CONTRADICTION,
        f"Saved in cell {cell}: {PASSED}",
        *(f"The grader: {fault}" for fault in mark.faults),
        *getattr(mark.review, "evidence", ()),
    )
