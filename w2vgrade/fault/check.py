"""Hand a student their class, and check their test and their mend without saying what is wrong."""

import base64
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from labcheck import LabError
from labcheck.checks import Check, report
from labcheck.compared.judge import mismatch
from labcheck.compared.key import Call
from labcheck.compared.values import numbers_in
from labcheck.failures import raised
from labcheck.ids import StudentId

from ..shared.checks import shipped_key
from .judge import ROUNDS, judge_test, slot_of
from .record import class_from, record_class, record_test
from .rules import Specification

_NO_ID = "Your class is chosen by your student id. Type it at the top, and run from there again."
_NOT_MENDED = (
    "The checksum mixes the results of all four methods, so it does not say where the fault is. "
    "Your test should. Write that method again, as the table describes it."
)


def my_class(student_id: str) -> type:
    """Print this student's faulty class, and give it."""
    source, rules = _source(student_id), Specification.of(student_id)
    known = StudentId.typed(student_id).text
    print(
        f"# The class of student {known}\n{rules}\n{rules.written_into(source)}"
        if known
        else _NO_ID
    )
    return class_from(source, rules)


def check_fault(student_id: str, test: Callable[[type], Any], mended: type | None = None) -> None:
    """Print what is right and wrong, and raise if anything is wrong. `mended` can come later."""
    if not StudentId.typed(student_id).text:
        print(_NO_ID)
        return
    if "Mended" in getattr(getattr(test, "__code__", None), "co_names", ()):
        raise LabError(
            "Your test must not use Mended. Write the result that you worked out by hand."
        )
    faulty = class_from(_source(student_id), rules := Specification.of(student_id))
    on_faulty = [record_test(test, faulty, seed) for seed in range(ROUNDS)]
    if mended is None:
        if (first := judge_test(on_faulty, [])).faults:
            report([first])
        if on_faulty[0].crashed and (failure := on_faulty[0].failure):
            raise LabError(f"Your test must fail at an `assert`. {raised(failure).text}")
        print(f"✓ Your test fails the faulty class: {on_faulty[0].said}")
        print("Next it must pass a right class, so go on to step 2.")
        return
    mend = _judge_mend(mended, rules)
    on_right = [record_test(test, mended, seed) for seed in range(ROUNDS) if mend.credit]
    tested = judge_test(on_faulty, on_right)
    report([tested if on_right or tested.faults else Check("test"), mend])


def checksum(seen: dict[str, Call]) -> float:
    """One number that changes if any result does."""
    results = [numbers_in(value) for method in seen.values() for value in method.results.values()]
    numbers = np.concatenate([[*result, len(result)] for result in results])
    return float(numbers @ np.cos(np.arange(len(numbers)) ** 2))


def _judge_mend(mended: type, rules: Specification) -> Check:
    key = shipped_key(__package__)
    seen = record_class(mended, key["seed"], rules)
    if errors := [method.failure for method in seen.values() if method.failure]:
        return Check("mend", 0, [raised(errors[0])])
    if abs((yours := checksum(seen)) - key["checksum"]) < 1e-3:
        return Check("mend", 1.0)
    what = "Mended does not do all that the table says. This is its checksum:"
    return Check("mend", 0, [mismatch("not_mended", what, yours, key["checksum"], _NOT_MENDED)])


def _source(student_id: str) -> str:
    classes = shipped_key(__package__)["classes"]
    return zlib.decompress(base64.b64decode(classes[slot_of(student_id, len(classes))])).decode()


def packed(source: str) -> str:
    """So that opening or searching the key does not show other students' classes. Not a secret."""
    return base64.b64encode(zlib.compress(source.encode())).decode()
