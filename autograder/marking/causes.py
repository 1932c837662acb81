"""Why a TA must look at an answer in code, whatever the task."""

from autograder.core.reasons import Cause, Concern

NOT_FOUND = Cause("not_found", Concern.CANNOT_RUN, "no {} {}")
NOT_IMPORTED = Cause("not_imported", Concern.CANNOT_RUN, "{} is in {}, which is never imported")
SYNTAX_ERROR = Cause("syntax_error", Concern.CANNOT_RUN, "syntax error in {}")
UNREAD_CODE = Cause("unread_code", Concern.CANNOT_RUN, "some code cannot be read: {}")
RAISED = Cause("raised", Concern.CANNOT_RUN, "{} raised an error")
WRONG_RETURN = Cause("wrong_return", Concern.CANNOT_RUN, "{} returns another number of results")
MISSING_MODULE = Cause(
    "missing_module",
    Concern.CANNOT_RUN,
    "{} needs the module {}, which is not installed or handed in",
)
STOPPED = Cause("stopped", Concern.CANNOT_RUN, "{} was stopped: {}")
OUT_OF_TIME = Cause("out_of_time", Concern.CANNOT_RUN, "some code ran out of time")
EARLIER_VERSION = Cause(
    "earlier_version", Concern.CONTRADICTION, "an earlier version of {} beat the last one"
)
DEPENDS_ON_CELLS = Cause(
    "depends_on_cells", Concern.CONTRADICTION, "the mark depends on which cells run"
)
OTHER_HANDOUT = Cause(
    "other_handout",
    Concern.CONTRADICTION,
    "the student had another version of this task than the one that it was tested against",
)
PROBE_FAILED = Cause("probe_failed", Concern.OUR_ERROR, "our own measuring code failed")
MALFORMED_OBSERVATIONS = Cause(
    "malformed_observations", Concern.OUR_ERROR, "we could not read our measurements"
)
GRADER_FAILED = Cause("grader_failed", Concern.OUR_ERROR, "the grader itself failed; {}")
