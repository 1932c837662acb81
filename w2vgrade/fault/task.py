"""Run the student's test on right classes and on their fault, and check their mended class."""

import ast
import functools
import random
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from autograder.core.job import Job
from autograder.core.marks import Illustration, Mark, Result
from autograder.core.reasons import Cause, Concern, Reason
from autograder.isolation.outcome import Outcome
from autograder.marking import causes
from autograder.marking.answer import Answer, Attempt
from autograder.marking.task import Topic, Work, WrongAnswer
from autograder.marking.versions import best_version
from labcheck import LabError
from labcheck.cells import Cell
from labcheck.checks import Check, Finding
from labcheck.compared import SELF_CHECK_SEED
from labcheck.compared.judge import mismatch
from labcheck.compared.key import Call
from labcheck.failures import raised
from labcheck.notebook.answers import Notebook
from labcheck.notebook.picking import Wanted
from labcheck.notebook.program import Program
from labcheck.notebook.statements import parsing
from labcheck.syntax import parse_or_skip
from w2vgrade.fault.catalogue import Fault, faults
from w2vgrade.fault.mistakes import MISTAKES
from w2vgrade.fault.rules import HEADING, Specification
from w2vgrade.shared import sections as see
from w2vgrade.shared.checks import TOLERANCE
from w2vgrade.shared.handout import job_for, wanted
from w2vgrade.shared.optional import OptionalTask
from w2vlab.selfcheck.digests import tree_text

if TYPE_CHECKING:  # it loads torch, which a course without this task never needs
    from w2vgrade.fault.record import RunOfTest

# Each is marked as a column of its own, which is named as its check is.
_TEST = Answer(wanted("test_word2vec", "fault", "function", ["Faulty"]), ("test",))
_MEND = Answer(wanted("Mended", "fault_mend", "class", ["Faulty"]), ("mend",))
# With these, a test can tell classes apart without knowing what a right one computes.
_SHORTCUTS = {
    "Faulty",
    "Mended",
    "my_class",
    "inspect",
    "dis",
    "gc",
    "open",
    "read_text",
    "_getframe",
}
_SHORTCUTS |= {"__code__", "__mro__", "__bases__", "__base__", "mro"}
_OTHER_ID = Cause("other_id", Concern.IDENTITY, "the notebook names another id: it earns {}")
_NO_ID = Cause(
    "no_id",
    Concern.IDENTITY,
    "the notebook names no id, so it may have been written for another fault",
)
_FAILS_ALL = Cause(
    "fails_all", Concern.CONTRADICTION, "the mend is right, yet the test fails every right class"
)
_FAILS_SOME = Cause(
    "fails_some",
    Concern.CONTRADICTION,
    "the test fails only some right classes, which may be down to rounding",
)
_BORROWED = Cause(
    "borrowed", Concern.BY_EYE, "Mended has {} from other students' classes, word for word"
)
_OLD_VERSION = Cause(
    "old_version",
    Concern.RETIRED,
    "it answers the task's old version, whose answers can be borrowed",
)
_SHORTCUT = Cause(
    "shortcut", Concern.BY_EYE, "the test uses {}: does it know what a right class computes?"
)


class FindTheFault(OptionalTask):
    columns = {"fault": "Your test tells your faulty class from right ones, and you mend the fault"}
    shares = {"fault": {"test": 60, "mend": 40}}
    topics = {
        "fault": {
            "test": Topic("Your test fails the faulty class, and passes right ones.", see.LOSS),
            "mend": Topic("You mend the fault.", see.TWO_LAYERS),
        }
    }
    answer_cell = "fault"
    steps, minutes = ("find and mend the fault in a class that your student id chooses",), 40
    answers = (_TEST, _MEND)

    def facts(self) -> object:
        return [super().facts(), [asdict(fault) for fault in faults()]]

    def mark(self, work: Work, so_far: Result) -> Result:
        """Where the notebook names another id, the better mark stands until a TA has looked."""
        from w2vgrade.fault.judge import slot_of

        typed, is_old = _typed_ids(work.cells), _is_old_version(work.cells)
        owners: dict[tuple[int, Specification], str] = {}
        for student_id in [*filter(None, [work.student_id]), *typed, ""]:
            with suppress(LabError):  # no such id can be typed, so it was handed no class
                rules = Specification() if is_old else Specification.of(student_id)
                if student_id or not owners:
                    owners.setdefault((slot_of(student_id, len(faults())), rules), student_id)
        results = [self._for_fault(work, faults()[slot], rules) for slot, rules in list(owners)[:3]]
        best = max(results, key=lambda result: result.credit)
        review = best.marks["fault"].review
        if len(results) > 1 and best.attempted and not results[0].is_full:
            marks = [
                f"{result.credit:.0%} for the fault of {owner}"
                for owner, result in zip(owners.values(), results, strict=False)
            ]
            review.insert(0, _OTHER_ID(" and ".join(marks)))
        elif best.attempted and work.student_id and not typed and not best.is_full:
            review.insert(0, _NO_ID())
        if is_old and best.credit:
            review.append(_OLD_VERSION())
        return best

    def _for_fault(self, work: Work, fault: Fault, rules: Specification) -> Result:
        found = best_version(work, _TEST, partial(self._measure_test, work, fault, rules))
        found.add(best_version(work, _MEND, partial(self._measure_mend, work, fault, rules)))
        test, mend = found.marks["test"], found.marks["mend"]
        if found.evidence.pop("fails_all", False) and mend.credit == 1 and not test.review:
            test.review.append(_FAILS_ALL())
        checks = [Check(key, mark.credit, mark.faults) for key, mark in found.marks.items()]
        evidence = found.evidence | {"fault": fault.name, "method": fault.method}
        result = self.result_of(checks, test.review + mend.review, **evidence)
        result.marks["fault"].blank = test.blank and mend.blank
        return replace(found, marks=result.marks, evidence=result.evidence)

    def _measure_test(
        self, work: Work, fault: Fault, rules: Specification, program: Program
    ) -> Attempt:
        """The classes go in unlabelled and shuffled. The mend's own run gets none of them."""
        from w2vgrade.fault.judge import ROUNDS
        from w2vgrade.fault.record import RunOfTest

        classes = [fault.faulty_class, fault.right_class] * ROUNDS
        classes += [other.right_class for other in faults() if other != fault]
        random.Random(self.seed).shuffle(classes)

        def judge(seen: list[RunOfTest], _: Outcome) -> Result:
            runs = list(zip(classes, seen, strict=True))
            on_faulty = [run for source, run in runs if source == fault.faulty_class]
            on_right = [run for source, run in runs if source != fault.faulty_class]
            result = _judge_test(on_faulty, on_right)
            if result.credit and (used := _shortcuts_in(work.cells, program)):
                result.marks["test"].review.append(_SHORTCUT(", ".join(used)))
            return result

        return _TEST.measure(
            work, self._job(fault, rules, program, classes), list[RunOfTest], judge
        )

    def _measure_mend(
        self, work: Work, fault: Fault, rules: Specification, program: Program
    ) -> Attempt:
        def judge(seen: dict[str, Call], _: Outcome) -> Result:
            mark = _judge_mend(seen, _right_results(self.seed, rules), fault)
            if mark.credit and (borrowed := _borrowed(program, fault, rules)):
                mark.review.append(_BORROWED(", ".join(borrowed)))
            return Result({"mend": mark})

        return _MEND.measure(work, self._job(fault, rules, program, []), dict[str, Call], judge)

    def _job(self, fault: Fault, rules: Specification, program: Program, classes: list[str]) -> Job:
        given = [rules.written_into(fault.faulty_class), f"Faulty._rules = {_as_code(rules)}"]
        program = replace(program, statements=[*given, *program.statements])
        return job_for(
            program, "fault.probe", (classes, rules), self.seed, "fault.record", "fault.rules"
        )

    def explain(self, cells: list[Cell], result: Result) -> list[Illustration]:
        illustrations, found = super().explain(cells, result), result.evidence.get("fault", {})
        if "runs" in found:
            header = ["Your test was run on", "Runs", "It failed the class in", "Expected"]
            table = [header, *([str(value) for value in row] for row in found["runs"])]
            illustrations.append(Illustration("fault", "Your test", table=table))
        # Only to those who found it: feedback may be read before the deadline.
        if any(check.key == "mend" and check.credit for check in result.marks["fault"].checks):
            text = f"In `{found['method']}`: {found['fault']}."
            illustrations.append(Illustration("fault", "The fault in your class", text=text))
        return illustrations

    @classmethod
    def self_check_key(cls) -> dict[str, Any]:
        from w2vgrade.fault.check import checksum, packed

        return {
            "classes": [packed(fault.faulty_class) for fault in faults()],
            "seed": SELF_CHECK_SEED,
            "checksum": round(checksum(_right_results(SELF_CHECK_SEED, Specification())), 4),
        }

    @classmethod
    def mistakes(cls) -> dict[str, WrongAnswer]:
        return MISTAKES


def _typed_ids(cells: list[Cell]) -> list[str]:
    """Each id that the notebook assigns to `student_id`, the last first."""
    lines = Notebook(cells, Wanted("student_id")).binders.get("student_id", [])
    values = [getattr(line.node, "value", None) for line in reversed(lines)]
    texts = [str(value.value).strip() for value in values if isinstance(value, ast.Constant)]
    return list(filter(None, texts))


def _is_old_version(cells: list[Cell]) -> bool:
    """By the class that was printed, or else by the handout's words."""
    printed = [output.get("text/plain", "") for cell in cells for output in cell.outputs]
    if classes := [text for text in printed if "# The class of student" in text]:
        return not any(HEADING in text for text in classes)
    return any("friend's fault is probably not yours" in cell.source for cell in cells)


def _as_code(rules: Specification) -> str:
    return f"__import__('types').SimpleNamespace(**{asdict(rules)})"


def _borrowed(program: Program, fault: Fault, rules: Specification) -> list[str]:
    """The methods that are another class's, if there are several. One may be so by chance."""

    def bodies(source: str) -> dict[str, str]:
        methods = [
            node for node in ast.walk(parse_or_skip(source)) if isinstance(node, ast.FunctionDef)
        ]
        return {tree_text(one.body[1:]): one.name for one in methods if one.name != "__init__"}

    with parsing():
        others = [rules.written_into(other.faulty_class) for other in faults() if other != fault]
        theirs = {body for source in others for body in bodies(source)} - {"[]"}
        mended = [source for source in program.statements if source.startswith("class Mended")]
        found = [
            name for source in mended for body, name in bodies(source).items() if body in theirs
        ]
    return found if len(found) > 1 else []


def _judge_test(on_faulty: list["RunOfTest"], on_right: list["RunOfTest"]) -> Result:
    from w2vgrade.fault.judge import judge_test, may_be_rounding

    check = judge_test(on_faulty, on_right)
    mark = Mark(check.credit, check.faults)
    caught, alarms = (sum(run.rejected for run in runs) for runs in (on_faulty, on_right))
    if crashes := [run.said[:700] for run in on_right if run.crashed]:
        mark.review.append(causes.RAISED(_TEST.wanted.name, evidence=crashes[:1]))
    elif caught and alarms and may_be_rounding(on_right):
        mark.review.append(_FAILS_SOME())
    rows = [
        ["your faulty class", len(on_faulty), caught, len(on_faulty)],
        ["right classes", len(on_right), alarms, 0],
    ]
    return Result({"test": mark}, evidence={"runs": rows, "fails_all": alarms == len(on_right)})


def _shortcuts_in(cells: list[Cell], program: Program) -> list[str]:
    nodes = [
        node
        for statement in Notebook(cells, _TEST.wanted).statements
        if statement.source in program.statements
        for node in ast.walk(statement.node)
    ]
    names = {getattr(node, field, None) for node in nodes for field in ("id", "attr", "module")}
    return sorted(_SHORTCUTS & names)


def _judge_mend(seen: dict[str, Call], expected: dict[str, Call], fault: Fault) -> Mark:
    wrong, reasons = dict[str, Finding](), list[Reason]()
    for method, right in expected.items():
        yours = seen[method]
        if yours.failure:
            wrong[method] = raised(yours.failure)
            reasons = [causes.RAISED(_MEND.wanted.name, evidence=[yours.failure.error[:700]])]
        elif misses := [
            asked
            for asked, value in right.results.items()
            if not TOLERANCE.agrees(yours.results.get(asked), value)
        ]:
            asked = misses[0]
            if method == fault.method:
                key, hint = "not_mended", "The fault is still there."
            else:
                key, hint = "broke_another", "Your change broke this."
            wrong[method] = mismatch(
                key, f"{asked} is wrong.", yours.results.get(asked), right.results[asked], hint
            )
    credit = 0.0 if fault.method in wrong else 0.5 if wrong else 1.0
    return Mark(credit, list(dict.fromkeys(wrong.values())), reasons)


@functools.cache
def _right_results(seed: int, rules: Specification) -> dict[str, Call]:
    from w2vgrade.fault.record import class_from, record_class

    return record_class(class_from(faults()[0].right_class, rules), seed, rules)
