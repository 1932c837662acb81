"""Which class a student gets, and the marks for their test. No fault is named here."""

from labcheck.checks import Check, Finding
from labcheck.failures import NOT_FINISHED

from .record import RunOfTest
from .rules import seed_of

ROUNDS = 3  # a test with random inputs must say the same each time
_MISSED = (
    "Your test lets the faulty class pass.\n"
    "  yours:    no assert failed\n"
    "  expected: an AssertionError\n"
    "Hint: Build the model from `cls`. Compare every method with its row of the table, on small "
    "inputs that you can work out by hand. An easy input can hide a fault, so try awkward ones too."
)
_TOO_STRICT = (
    "Work your expected value out again from the table. Ask only for what the table promises, and "
    "compare floats with torch.allclose(a, b, atol=1e-4)."
)


def slot_of(student_id: str, slots: int) -> int:
    return seed_of(student_id) % slots


def judge_test(on_faulty: list[RunOfTest], on_right: list[RunOfTest]) -> Check:
    """A test that fails everything tells no more than one that fails nothing."""
    if any(run.failure and run.failure.unanswered for run in on_faulty):
        return Check("test", 0, [NOT_FINISHED])
    check = Check("test", 1.0)
    caught = sum(run.rejected for run in on_faulty)
    if not caught:
        check = Check("test", 0, [Finding("misses_fault", _MISSED, "The test misses the fault")])
    elif caught < len(on_faulty):
        fault = (
            f"Your test caught the fault in {caught} of {len(on_faulty)} runs. Use fixed inputs."
        )
        check = Check(
            "test",
            0.5,
            [Finding("catches_by_luck", fault, "The test catches the fault only by luck")],
        )
    if alarms := [run for run in on_right if run.rejected]:
        fault = (
            f"Your test fails a right class, in {len(alarms)} of {len(on_right)} runs.\n"
            f"  yours:    {alarms[0].said:.500}\n"
            f"  expected: no error\nHint: {_TOO_STRICT}"
        )
        check.faults.append(Finding("fails_right_class", fault, "The test fails a right class"))
        check.credit *= 0.5 if may_be_rounding(on_right) else 0
    return check


def may_be_rounding(on_right: list[RunOfTest]) -> bool:
    """Right classes differ only in the last digits of their floats, never in a list of ids."""
    alarms = [run for run in on_right if run.rejected]
    return len(alarms) < len(on_right) and all(run.saw_floats for run in alarms)
