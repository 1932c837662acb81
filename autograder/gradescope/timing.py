"""Share the minutes that Gradescope allows, so that one endless answer costs only its own part."""

import signal
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.core.marks import Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.marking.causes import GRADER_FAILED
from autograder.marking.marker import Marker
from autograder.marking.task import Task, Work

_TIME_RAN_OUT = Cause("time_ran_out", Concern.CANNOT_RUN, "its share of Gradescope's time ran out")


class OutOfTime(BaseException):
    """Not an Exception, so that no judge takes it for a malformed answer."""


@contextmanager
def half_of_the_time(end: float) -> Iterator[float]:
    """Gives the seconds that the block has. `end` is on the monotonic clock."""

    def stop(*_: object) -> None:
        raise OutOfTime

    seconds, before = max((end - time.monotonic()) / 2, 0.01), signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield seconds
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


class Timed(Task):
    """Stands in for a task in a marker. If the task gives no marks, `failure` says why."""

    def __init__(self, task: Task, marker: Marker, end: float) -> None:
        self.task, self.marker, self.limits, self.end = task, marker, marker.limits, end
        self.failure: Reason | None = None

    def mark(self, work: Work, so_far: Result) -> Result:
        try:
            with half_of_the_time(self.end) as seconds:
                # A job that the sandbox stops first keeps what it has measured by then.
                for_one_job = min(self.limits.seconds, max(int(0.8 * seconds), 1))
                self.marker.limits = self.limits.model_copy(update={"seconds": for_one_job})
                return self.task.mark(work, so_far)
        except OutOfTime:
            self.failure = _TIME_RAN_OUT()
        except Exception:
            self.failure = GRADER_FAILED("staff can see why", evidence=[traceback.format_exc()])
        return Result(attempted=True)
