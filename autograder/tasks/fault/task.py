"""Run the student's test on right classes and on their fault, and check their mended class."""

import ast
import functools
import random
from contextlib import suppress
from dataclasses import asdict, replace

from autograder.core.marks import Concern, Doubt, Exhibit, Result
from autograder.core.program import Notebook, Program, Wanted
from autograder.core.task import Work
from autograder.tasks._checks import Check, Seen, close, crashed, mismatch
from autograder.tasks._handout import SELF_CHECK_SEED
from autograder.tasks._optional import OptionalTask, Verdict, wanted
from autograder.tasks.fault.catalogue import Fault, faults
from autograder.tasks.fault.judge import ROUNDS, judge_test, slot_of
from w2vlab import LabError
from w2vlab._support.saved import Cell

_TEST = wanted("test_word2vec", "fault", "Faulty")
_MEND = wanted("Mended", "fault_mend", "Faulty")
# With these, a test can tell classes apart without knowing what a right one computes.
_SHORTCUTS = {"Faulty", "my_class", "inspect", "dis", "gc", "open", "read_text", "_getframe"}
_SHORTCUTS |= {"__code__", "__mro__", "__bases__", "__base__", "mro"}


class FindTheFault(OptionalTask):
    columns = {"fault": "Your test tells your faulty class from right ones, and you mend the fault"}
    shares = {"fault": {"test": 60, "mend": 40}}
    answer_cell = "fault"
    answers = (_TEST, _MEND)

    def facts(self) -> object:
        return [super().facts(), [asdict(fault) for fault in faults()]]

    def verdict(self, work: Work) -> Verdict:
        """Where the notebook names another id, the better mark stands until a TA has looked."""
        typed = _typed_ids(work.cells)
        owners: dict[int, str] = {}
        for student_id in [*filter(None, [work.student_id]), *typed] or [""]:
            with suppress(LabError):  # no such id can be typed, so it was handed no class
                owners.setdefault(slot_of(student_id, len(faults())), student_id)
        slots = list(owners)[:3] or [slot_of("", len(faults()))]
        verdicts = [self._for_fault(work, faults()[slot]) for slot in slots]
        best = max(verdicts, key=self.credit)
        if len(verdicts) > 1 and best.cells and self.credit(verdicts[0]) < 1:
            marks = [
                f"{self.credit(verdict):.0%} for the fault of {owners[slot]}"
                for slot, verdict in zip(slots, verdicts, strict=True)
            ]
            why = f"the notebook names another id: it earns {' and '.join(marks)}"
            best.doubts.insert(0, Doubt(why, Concern.IDENTITY))
        elif best.cells and work.student_id and not typed and self.credit(best) < 1:
            why = "the notebook names no id, so it may have been written for another fault"
            best.doubts.insert(0, Doubt(why, Concern.IDENTITY))
        return best

    def _for_fault(self, work: Work, fault: Fault) -> Verdict:
        test = self.best_answer(work, _TEST, functools.partial(self._mark_test, work, fault))
        mend = self.best_answer(work, _MEND, functools.partial(self._mark_mend, work, fault))
        if mend.is_full and test.evidence.get("fails_all") and not test.doubts:
            why = "the mend is right, yet the test fails every right class"
            test.doubts.append(Doubt(why, Concern.CONTRADICTION))
        return Verdict(
            test.checks + mend.checks,
            test.doubts + mend.doubts,
            {"fault": fault.name, "method": fault.method} | test.evidence,
            " ".join(filter(None, [test.fault, mend.fault])),
            test.cells | mend.cells,
        )

    def _mark_test(self, work: Work, fault: Fault, program: Program) -> Verdict:
        """The classes go in unlabelled and shuffled. The mend's own run gets none of them."""
        classes = [fault.faulty_class, fault.right_class] * ROUNDS
        classes += [other.right_class for other in faults() if other != fault]
        random.Random(self.seed).shuffle(classes)

        def judge(seen: Seen) -> Verdict:
            runs = list(zip(classes, seen["answer"], strict=True))
            on_faulty = [run for source, run in runs if source == fault.faulty_class]
            on_right = [run for source, run in runs if source != fault.faulty_class]
            verdict = _test_verdict(on_faulty, on_right)
            if verdict.checks[0].credit and (used := _shortcuts_in(work.cells, program)):
                why = f"the test uses {', '.join(used)}: does it know what a right class computes?"
                verdict.doubts.append(Doubt(why, Concern.BY_EYE))
            return verdict

        inputs = {"classes": classes, "seed": self.seed}
        return self.probe(work, _given(fault, program), inputs, judge)

    def _mark_mend(self, work: Work, fault: Fault, program: Program) -> Verdict:
        def judge(seen: Seen) -> Verdict:
            return _mend_verdict(seen["answer"], _right_results(self.seed), fault)

        return self.probe(work, _given(fault, program), {"seed": self.seed}, judge)

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        exhibits, found = super().explain(cells, result), result.evidence.get("fault", {})
        if "runs" in found:
            header = ["Your test was run on", "Runs", "It failed the class in", "Expected"]
            table = [header, *([str(value) for value in row] for row in found["runs"])]
            exhibits.append(Exhibit("fault", "Your test", table=table))
        # Only to those who found it: feedback may be read before the deadline.
        if found.get("checks", {}).get("mend"):
            text = f"In `{found['method']}`: {found['fault']}."
            exhibits.append(Exhibit("fault", "The fault in your class", text=text))
        return exhibits

    @classmethod
    def self_check_key(cls) -> Seen:
        from autograder.tasks.fault.check import checksum, packed

        return {
            "classes": [packed(fault.faulty_class) for fault in faults()],
            "seed": SELF_CHECK_SEED,
            "checksum": round(checksum(_right_results(SELF_CHECK_SEED)), 4),
        }

    @classmethod
    def mistakes(cls) -> dict[str, str]:
        from autograder.tasks.fault.synthetic import WRONG_TESTS

        return {name: answer for name, (answer, _, _) in WRONG_TESTS.items()}


def _given(fault: Fault, program: Program) -> Program:
    return replace(program, statements=[fault.faulty_class, *program.statements])


def _typed_ids(cells: list[Cell]) -> list[str]:
    """Each id that the notebook assigns to `student_id`, the last first."""
    lines = Notebook(cells, Wanted("student_id")).binders.get("student_id", [])
    values = [getattr(line.node, "value", None) for line in reversed(lines)]
    texts = [str(value.value).strip() for value in values if isinstance(value, ast.Constant)]
    return list(filter(None, texts))


def _test_verdict(on_faulty: list[Seen], on_right: list[Seen]) -> Verdict:
    check = judge_test(on_faulty, on_right)
    caught, alarms = (sum(run["rejected"] for run in runs) for runs in (on_faulty, on_right))
    rows = [
        ["your faulty class", len(on_faulty), caught, len(on_faulty)],
        ["right classes", len(on_right), alarms, 0],
    ]
    verdict = Verdict([check], evidence={"runs": rows, "fails_all": alarms == len(on_right)})
    if any(run.get("crashed") for run in on_right):
        verdict.doubts.append(Doubt("the test raised an error", Concern.CANNOT_RUN))
    elif caught and 0 < alarms < len(on_right):
        why = "the test fails only some right classes, which may be down to rounding"
        verdict.doubts.append(Doubt(why, Concern.CONTRADICTION))
    return verdict


def _shortcuts_in(cells: list[Cell], program: Program) -> list[str]:
    """Comparing with the student's own Mended is a fair test, though that builds on Faulty."""
    nodes = [
        node
        for statement in Notebook(cells, _TEST).statements
        if statement.source in program.statements and _MEND.name not in statement.binds
        for node in ast.walk(statement.node)
    ]
    names = {getattr(node, field, None) for node in nodes for field in ("id", "attr", "module")}
    return sorted(_SHORTCUTS & names)


def _mend_verdict(seen: Seen, expected: Seen, fault: Fault) -> Verdict:
    wrong, verdict = {}, Verdict()
    for method, results in expected.items():
        if "error" in seen[method]:
            wrong[method] = crashed(seen[method])
            verdict.doubts = [Doubt("Mended raised an error", Concern.CANNOT_RUN)]
        elif misses := [
            asked for asked in results if not close(seen[method][asked], results[asked])
        ]:
            hint = (
                "The fault is still there." if method == fault.method else "Your change broke this."
            )
            asked = misses[0]
            wrong[method] = mismatch(
                f"{asked} is wrong.", seen[method][asked], results[asked], hint
            )
    credit = 0.0 if fault.method in wrong else 0.5 if wrong else 1.0
    verdict.checks = [Check("mend", credit, list(dict.fromkeys(wrong.values())))]
    return verdict


@functools.cache
def _right_results(seed: int) -> Seen:
    from autograder.tasks.fault.probe import class_from, record_class

    return record_class(class_from(faults()[0].right_class), seed)
