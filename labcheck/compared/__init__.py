"""A question whose answer is compared with the solution: `compare` for staff, `self_check` for students."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from labcheck import LabError
from labcheck.checks import report
from labcheck.compared.judge import judge_calls
from labcheck.compared.key import Key, call
from labcheck.compared.question import Mistake, Question

__all__ = ["Mistake", "compare", "self_check"]

KEYS = "labcheck/keys"  # where the release puts each self-check's inputs and expected results
SELF_CHECK_SEED = 2013  # not the grader's, whose inputs a student does not see
asked: list[Question] = []  # the grader takes the question from here


def compare(solution: Callable[..., Any], inputs: Callable[..., Any], **options: Any) -> None:
    """Define a question, and print what each of its mistakes earns. `Question` has the options."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        # Here `solution` is the student's own function, and would always agree with itself.
        raise LabError("Only `w2vlab grade` marks this, and `compare(...)` must be in a test cell.")
    asked.append(Question(solution, inputs, **options))
    key = asked[-1].key(SELF_CHECK_SEED)
    print(f"The solution runs on: {', '.join(key.inputs)}.")
    for mistake in asked[-1].mistakes:
        seen = {name: call(mistake.function, one, key.results) for name, one in key.inputs.items()}
        credit = sum(key.shares[check.key] * check.credit for check in judge_calls(seen, key))
        print(f"{credit:4.0%} for the mistake with the hint: {mistake.hint}")


def self_check(function: Callable[..., Any], name: str) -> None:
    """Print what is right and wrong with the function, and raise if anything is wrong."""
    path = Path(__file__).parents[2] / KEYS / f"{name}.json"
    if not path.is_file():
        raise LabError(
            "The self-check needs the folder labcheck from the course zip, beside this notebook."
        )
    key = Key.read(json.loads(path.read_bytes()))
    seen = {case: call(function, arguments, key.results) for case, arguments in key.inputs.items()}
    report(judge_calls(seen, key))
