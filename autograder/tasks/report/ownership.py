"""Whether a notebook's results are its own: this student, this class, and a start that it repeats.

Nothing here changes a mark. What does not fit becomes a doubt, and a TA decides.
"""

from dataclasses import asdict
from typing import Any

from autograder.core.marks import Concern, Doubt
from autograder.core.program import Program
from autograder.core.task import Work
from autograder.tasks.report.replay import Replay, Verdict, replay
from autograder.tasks.word2vec.answer import Notebook
from w2vlab import LabError
from w2vlab.selfcheck.report import MALFORMED, Record
from w2vlab.selfcheck.report_code import written_code
from w2vlab.selfcheck.report_origin import Mismatch, code_of, differences, origin_of

_DOUBTS = {
    Mismatch.NO_ID: ("saved results carry no student id", Concern.SHARED_RUN),
    Mismatch.OTHER_STUDENT: ("saved results carry the student id {}", Concern.SHARED_RUN),
    Mismatch.OTHER_SEED: ("the saved run's seed is not that of its id", Concern.SHARED_RUN),
    Mismatch.OTHER_CLASS: (
        "the saved run trained other code than the notebook has ({})",
        Concern.CONTRADICTION,
    ),
}


def check_ownership(
    work: Work, results: list[Record], seed: int, class_runs: bool
) -> tuple[list[Doubt], dict[str, Any]]:
    """The doubts, and the replay as plain data."""
    curves = [record for record in results if origin_of(record)]
    notebook = Notebook(work.cells if curves else [])
    code = {statement.source: written_code([statement.node]) for statement in notebook.statements}
    found = differences(work.cells, results, work.student_id, set[str]().union(*code.values()))
    doubts = [Doubt(_DOUBTS[d.kind][0].format(d.detail), _DOUBTS[d.kind][1]) for d in found]
    if not curves or not class_runs or any(d.kind is Mismatch.OTHER_CLASS for d in found):
        return doubts, {}

    def in_program(program: Program) -> set[str]:
        return set[str]().union(*(code.get(source, ()) for source in program.statements))

    programs = [(program, in_program(program)) for program in notebook.model_programs()]
    trained = [(record, set(code_of(record).values())) for record in reversed(curves)]
    pairs = [(p, record) for record, used in trained for p, has in programs if used <= has]
    if not pairs:
        if not any(used & has for _, used in trained for _, has in programs):
            text = "the saved run trained another model than the class that was marked"
            return [*doubts, Doubt(text, Concern.CONTRADICTION)], {}
        return doubts, asdict(Replay(Verdict.NOT_TRIED, "the model has parts outside the class"))
    try:
        again = replay(work, *pairs[0], seed)
    except (*MALFORMED, LabError):
        return [*doubts, Doubt("the saved run's record is malformed", Concern.CONTRADICTION)], {}
    if again.verdict is Verdict.DIFFERENT:
        text = "the class does not reproduce the start of the saved curve"
        doubts.append(Doubt(text, Concern.CONTRADICTION, *_evidence(again)))
    return doubts, asdict(again)


def _evidence(again: Replay) -> list[str]:
    lines = [
        f"Saved losses of the first steps: {', '.join(f'{loss:.2f}' for loss in again.saved)}",
        f"The class with this id's seed: {', '.join(f'{loss:.2f}' for loss in again.ours)}",
        f"They differ by {again.gap:.1%}; we allow {again.tolerance:.1%}",
    ]
    if again.first_points:
        lines.append(
            "The curve's first point: {:.2f} saved, {:.2f} here".format(*again.first_points)
        )
    return lines
