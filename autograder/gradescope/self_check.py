"""What a student may see at once. It is a run of its own, which is given no hidden input."""

from autograder.core.marks import Result
from autograder.marking.task import SelfChecked, Task, Work


class SelfCheck(Task):
    """Runs last, and gives no marks. It leaves the first task's self-check in `checked`."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.checked: SelfChecked | None = SelfChecked(
            False, "We could not run the self-check here. Run it in your notebook."
        )

    def mark(self, work: Work, so_far: Result) -> Result:
        if self.task.columns.keys() <= so_far.marks.keys():
            self.checked = self.task.self_check(work, so_far)
        return Result()
