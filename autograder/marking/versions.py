"""Of a notebook's versions of one answer, mark the best. Every task in code goes this way."""

from collections.abc import Callable

from autograder.core.marks import Result
from autograder.core.reasons import Reason
from autograder.core.submission import Progress
from autograder.marking import causes
from autograder.marking.answer import Answer, Attempt
from autograder.marking.task import Work
from labcheck.cells import Cell
from labcheck.checks import Finding
from labcheck.notebook.answers import Notebook
from labcheck.notebook.picking import Wanted
from labcheck.notebook.program import Program

MarkProgram = Callable[[Program], Attempt]


def best_version(
    work: Work, answer: Answer, mark: MarkProgram, notebook: Notebook | None = None
) -> Result:
    """`notebook` is the work's, if the caller has read it already."""
    notebook = notebook or Notebook(work.cells, answer.wanted, work.modules)
    programs = notebook.programs()
    written = [program for program in programs if not program.blank]
    if not written:
        return _unanswered(notebook, answer, has_stub=bool(programs))

    last = mark(written[0])
    if work.may_run_all_cells:
        last = _with_second_opinions(last, notebook, written[0], answer, mark)
    tried = [(last.result, written[0])]
    for program in written[1:]:
        if not tried[-1][0].is_full:
            tried.append((mark(program).result, program))
    best, program = max(tried, key=lambda one: one[0].credit)

    name, noun = answer.wanted.name, answer.wanted.noun
    best.attempted, best.answer_cells = True, {answer.wanted.cell_id: program.cell}
    if len(written) > 1:
        best.notes.append(
            f"{len(written)} versions of {name}; marked the one in cell {program.cell + 1}"
        )
    if program.name != name:
        best.notes.append(f"marked the {noun} {program.name}, as there is no written {name}")
    if best is not last.result:
        _ask(best, answer, causes.EARLIER_VERSION(name))
    elif not best.is_full and (error := notebook.too_long or notebook.syntax_error()):
        _ask(best, answer, causes.UNREAD_CODE(error))  # it may be the version that was meant
    return best


def progress_with(cells: list[Cell], wanted: Wanted) -> Progress:
    notebook = Notebook(cells, wanted)
    programs = notebook.programs()
    names = {program.name for program in programs if not program.blank}
    if notebook.syntax_error() or wanted.name in names:
        return Progress.ANSWERED
    if names:
        return Progress.OTHER_ANSWER
    return Progress.BLANK if programs else Progress.NO_ANSWER


def _with_second_opinions(
    best: Attempt, notebook: Notebook, program: Program, answer: Answer, mark: MarkProgram
) -> Attempt:
    """Picking statements is a shortcut, so it alone never decides that marks are lost."""
    if best.result.is_full or best.settled:
        return best
    for in_order in notebook.second_opinions(program, best.cannot_run):
        other = mark(in_order)
        if other.result.credit > best.result.credit:
            best = other
            best.result.notes.append(
                f"{program.name} needed the notebook's other cells, so they were run"
            )
            if not best.result.is_full:
                _ask(best.result, answer, causes.DEPENDS_ON_CELLS())
        elif other.stopped:
            _ask(
                best.result, answer, causes.STOPPED("running the notebook in order", other.stopped)
            )
        if not other.cannot_run:
            break
    return best


def _ask(result: Result, answer: Answer, reason: Reason) -> None:
    review = result.marks[answer.columns[0]].review
    if reason not in review:
        review.append(reason)


def _unanswered(notebook: Notebook, answer: Answer, has_stub: bool) -> Result:
    name, noun = answer.wanted.name, answer.wanted.noun
    if limit := notebook.too_long:
        fault = Finding(
            "too_long", f"We could not read all of your code: {limit}.", "A cell is too long"
        )
        return answer.earns_nothing(fault, causes.UNREAD_CODE(limit))
    if error := notebook.syntax_error():
        fault = Finding("syntax_error", f"{name} has a syntax error: {error}", "A syntax error")
        return answer.earns_nothing(fault, causes.SYNTAX_ERROR(name))
    if file := notebook.unimported_file():
        text = f"{file} has a {noun} {name}, but your notebook never imports it."
        fault = Finding("not_imported", text, "The answer's file is never imported")
        return answer.earns_nothing(fault, causes.NOT_IMPORTED(name, file))
    if has_stub:
        text = f"The {name} {noun} is not written: it is still the handout's stub."
        return answer.earns_nothing(Finding("not_written", text), blank=True)
    fault = Finding("not_found", f"We found no {noun} {name} in your notebook.")
    return answer.earns_nothing(fault, causes.NOT_FOUND(noun, name), blank=True)
