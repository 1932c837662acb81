"""Whether a notebook's results are its own: this student, this class, and a start that it repeats.

Nothing here changes a mark. What does not fit becomes a doubt, and a TA decides.
"""

from pathlib import Path

from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.marking.task import Work
from autograder.tasks.report.replay import Agreement, Replay, replay
from w2vlab import LabError
from w2vlab.selfcheck.digests import written_code
from w2vlab.selfcheck.model_class import MODEL
from w2vlab.selfcheck.notebook.answers import Notebook
from w2vlab.selfcheck.notebook.program import Program
from w2vlab.selfcheck.report import MALFORMED, Record
from w2vlab.selfcheck.report_origin import Mismatch, code_of, differences, origin_of, wraps_class

_CAUSES = {
    Mismatch.NO_ID: Cause("unsigned_run", Concern.SHARED_RUN, "saved results carry no student id"),
    Mismatch.OTHER_STUDENT: Cause(
        "others_run", Concern.SHARED_RUN, "saved results carry the student id {}"
    ),
    Mismatch.OTHER_SEED: Cause(
        "other_seed", Concern.SHARED_RUN, "the saved run's seed is not that of its id"
    ),
    Mismatch.OTHER_CLASS: Cause(
        "other_code",
        Concern.CONTRADICTION,
        "the saved run trained other code than the notebook has ({})",
    ),
}
_OTHER_VERSION = Cause(
    "other_version",
    Concern.CONTRADICTION,
    "the saved run trained another class than the one that was marked",
)
_MALFORMED_RUN = Cause(
    "malformed_run", Concern.CONTRADICTION, "the saved run's record is malformed"
)
_NOT_REPRODUCED = Cause(
    "not_reproduced",
    Concern.CONTRADICTION,
    "the class does not reproduce the start of the saved curve",
)


def check_ownership(
    work: Work, results: list[Record], so_far: Result, texts: dict[str, str | Path], seed: int
) -> tuple[list[Reason], Replay | None]:
    """`texts` has the corpora that are on this computer, by name."""
    curves = [record for record in reversed(results) if origin_of(record)]
    notebook = Notebook(work.cells if curves else [], MODEL, work.modules)
    code = {statement.source: written_code([statement.node]) for statement in notebook.statements}
    found = differences(work.cells, results, work.student_id, set[str]().union(*code.values()))
    doubts = [_CAUSES[d.kind](d.detail) for d in found]
    program = _marked_class(notebook, so_far) if curves else None
    if not program or any(d.kind is Mismatch.OTHER_CLASS for d in found):
        return doubts, None

    marked = set[str]().union(*(code.get(source, ()) for source in program.statements))
    own_curves = [record for record in curves if set(code_of(record).values()) <= marked]
    if not own_curves:
        if any(wraps_class(record, program.name, marked) for record in curves):
            return doubts, Replay(Agreement.NOT_TRIED, "the model has parts outside the class")
        return [*doubts, _OTHER_VERSION()], None
    try:
        again = replay(work, program, own_curves[0], texts, seed)
    except (*MALFORMED, LabError):
        return [*doubts, _MALFORMED_RUN()], None
    if again.verdict is Agreement.DIFFERENT:
        doubts.append(_NOT_REPRODUCED(evidence=_evidence(again)))
    return doubts, again


def _marked_class(notebook: Notebook, so_far: Result) -> Program | None:
    """None if it earned nothing: it may not even run, and its own marks say why."""
    if not any(mark.credit for mark in so_far.marks.values()):
        return None
    if marked := so_far.evidence.get("program"):
        return Program(**marked)
    return next(iter(notebook.programs()), None)


def _evidence(again: Replay) -> list[str]:
    lines = [
        f"Saved losses of the first steps: {', '.join(f'{loss:.2f}' for loss in again.saved)}",
        f"The class with this id's seed: {', '.join(f'{loss:.2f}' for loss in again.ours)}",
        f"They differ by {again.gap:.1%}; we allow {again.tolerance:.1%}",
    ]
    if again.first_points:
        saved, ours = again.first_points
        lines.append(f"The curve's first point: {saved:.2f} saved, {ours:.2f} here")
    return lines
