"""Whether a notebook's results are its own: this student's, and of this class.

Nothing here changes a mark. What does not fit becomes a doubt, and a TA decides.
"""

from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.marking.task import Work
from labcheck.notebook.answers import Notebook
from labcheck.notebook.program import Program
from w2vlab.selfcheck.digests import written_code
from w2vlab.selfcheck.model_class import MODEL
from w2vlab.selfcheck.report import Record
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


def check_ownership(work: Work, results: list[Record], so_far: Result) -> list[Reason]:
    curves = [record for record in reversed(results) if origin_of(record)]
    notebook = Notebook(work.cells if curves else [], MODEL, work.modules)
    code = {statement.source: written_code([statement.node]) for statement in notebook.statements}
    found = differences(work.cells, results, work.student_id, set[str]().union(*code.values()))
    doubts = [_CAUSES[d.kind](d.detail) for d in found]
    program = _marked_class(notebook, so_far) if curves else None
    if not program or any(d.kind is Mismatch.OTHER_CLASS for d in found):
        return doubts

    marked = set[str]().union(*(code.get(source, ()) for source in program.statements))
    is_trained = any(
        set(code_of(record).values()) <= marked or wraps_class(record, program.name, marked)
        for record in curves
    )
    return doubts if is_trained else [*doubts, _OTHER_VERSION()]


def _marked_class(notebook: Notebook, so_far: Result) -> Program | None:
    """None if it earned nothing: it may not even run, and its own marks say why."""
    if not any(mark.credit for mark in so_far.marks.values()):
        return None
    if marked := so_far.evidence.get("program"):
        return Program(**marked)
    return next(iter(notebook.programs()), None)
