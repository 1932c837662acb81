import ast
import collections

import pytest
from optional_tasks import task_of
from support import asked, mark_here, told
from synthetic.fault import TEST_OF, mend, right_mends

from autograder.core.reasons import Concern
from w2vgrade.fault.catalogue import faults
from w2vgrade.fault.check import checksum
from w2vgrade.fault.judge import slot_of
from w2vgrade.fault.mistakes import MISTAKES
from w2vgrade.fault.record import METHODS, class_from, record_class
from w2vgrade.fault.rules import Specification
from w2vgrade.fault.task import FindTheFault
from w2vgrade.shared.checks import TOLERANCE

FAULTS = faults()
CLASS = [str(111_000_000 + number) for number in range(300)]
ID_OF = {slot_of(student_id, len(FAULTS)): student_id for student_id in CLASS}
RULES = {slot: Specification.of(student_id) for slot, student_id in ID_OF.items()}
each_fault = pytest.mark.parametrize("slot", range(len(FAULTS)))
SOLUTION = [FindTheFault.solution(), FindTheFault.solution("fault_mend")]
BLANK_MEND = "class Mended(Faulty):\n    raise NotImplementedError()"


def mark(slot, test, mended, typed=None):
    top = f"student_id = {ID_OF[slot] if typed is None else typed!r}\nFaulty = my_class(student_id)"
    result = mark_here(task_of(FindTheFault), [top, test, mended], ID_OF[slot])
    return result.marks["fault"]


def test_a_class_shares_out_eight_faults_or_more():
    counts = collections.Counter(slot_of(student_id, len(FAULTS)) for student_id in CLASS)
    assert len(counts) == len(FAULTS) >= 8
    assert min(counts.values()) >= 15


def test_an_id_gets_one_fault_however_it_is_written():
    spellings = ["b0912", " B0912 ", "Ｂ０９１２", "0099-b0912"]
    assert len({slot_of(text, 10**6) for text in spellings}) == 1
    assert slot_of("00123", 10**6) == slot_of("123", 10**6) != slot_of("124", 10**6)


@each_fault
@pytest.mark.parametrize("seed", [7, 2013])
def test_right_classes_agree_and_a_fault_changes_one_method(slot, seed):
    fault = FAULTS[slot]
    sources = FAULTS[0].right_class, fault.right_class, fault.faulty_class
    first, right, faulty = (
        record_class(class_from(source, rules), seed, rules)
        for source, rules in zip(sources, [Specification(), *[RULES[slot]] * 2], strict=True)
    )
    # The questions differ with the rules, and the answers must not.
    for seen in (right, faulty):
        for method in METHODS:
            seen[method].results = dict(
                zip(first[method].results, seen[method].results.values(), strict=True)
            )

    def differing(seen):
        return [
            m
            for m in METHODS
            if not all(
                TOLERANCE.agrees(seen[m].results.get(q), one) for q, one in first[m].results.items()
            )
        ]

    assert (differing(right), differing(faulty)) == ([], [fault.method])
    assert abs(checksum(right) - checksum(first)) < 1e-4
    assert abs(checksum(faulty) - checksum(first)) > 1e-2


def test_no_method_is_in_two_classes_so_a_diff_shows_nothing():
    methods = [
        ast.unparse(method)
        for fault in FAULTS
        for text in {fault.faulty_class, fault.right_class}
        for method in ast.parse(text).body[0].body[1:]
    ]
    assert len(set(methods)) == len(FAULTS) * (len(METHODS) + 1)


@each_fault
def test_right_answers_earn_everything(slot):
    fault = FAULTS[slot]
    answers = [
        (TEST_OF[fault.method], mended) for mended in right_mends(fault, RULES[slot]).values()
    ]
    for answer in [SOLUTION, *answers]:
        found = mark(slot, *answer)
        assert (found.credit, found.faults, found.review) == (1, [], [])


@each_fault
def test_a_friends_answer_to_another_method_earns_nothing(slot):
    other = FAULTS[slot - 5]
    assert other.method != FAULTS[slot].method
    found = mark(slot, TEST_OF[other.method], mend(other.right_class, other.method))
    assert (found.credit, found.review) == (0, [])
    assert "not_mended" in [fault.key for fault in found.faults]


@pytest.mark.parametrize("name", MISTAKES)
def test_a_wrong_test_is_told_why_and_keeps_the_mends_share(name):
    found = mark(2, MISTAKES[name].answer, SOLUTION[1])
    assert found.credit == pytest.approx(0.4)
    assert MISTAKES[name].advice in told(found)
    assert bool(found.review) == ("in 12 of 12 runs" in found.faults[-1].text)


def test_a_test_alone_earns_its_share():
    found = mark(2, TEST_OF["pairs"], BLANK_MEND)
    assert (found.credit, found.review) == (0.6, [])


def test_a_mend_that_breaks_another_method_earns_half():
    broken = (
        mend(RULES[2].written_into(FAULTS[2].right_class), "pairs")
        + "\n    def noise_dist(self, c): return c / c.sum()"
    )
    found = mark(2, TEST_OF["pairs"], broken)
    assert found.credit == 0.8
    assert "Your change broke this" in found.faults[0].text


def test_a_test_that_compares_floats_exactly_goes_to_a_ta():
    test = TEST_OF["pairs"] + (
        "    counts = torch.arange(1.0, 50)\n"
        "    found = cls(2, 2).noise_dist(counts - cls._rules.added)\n"
        "    assert torch.equal(found, counts**0.75 / (counts**0.75).sum())"
    )
    found = mark(2, test, SOLUTION[1])
    assert (found.credit, found.review[0].concern) == (0.7, Concern.CONTRADICTION)


@pytest.mark.parametrize("end", ["== Mended", "!= Faulty"])
def test_a_test_that_only_compares_two_classes_is_doubted(end):
    test = f"def test_word2vec(cls):\n    assert cls(2, 2).pairs([0, 1], 1) {end}(2, 2).pairs([0, 1], 1)"
    assert mark(2, test, SOLUTION[1]).review[0].concern == Concern.BY_EYE


@each_fault
def test_methods_pasted_from_other_ids_earn_nothing_by_themselves(slot):
    def pasted(rules_of):
        donors = {m: next(s for s in ID_OF if s != slot and FAULTS[s].method != m) for m in METHODS}
        methods = [
            mend(rules_of(s).written_into(FAULTS[s].faulty_class), m) for m, s in donors.items()
        ]
        return "\n".join([methods[0], *(method.partition("\n")[2] for method in methods[1:])])

    test = (
        "def test_word2vec(cls):\n    assert cls(2, 2).pairs([0], 1) == Mended(2, 2).pairs([0], 1)"
    )
    as_it_is = mark(slot, test, pasted(RULES.get))
    assert as_it_is.credit == 0 or as_it_is.review
    assert "word for word" in asked(mark(slot, test, pasted(lambda _: RULES[slot])))


def test_a_friends_answer_to_the_same_fault_earns_nothing():
    friend = next(
        Specification.of(one) for one in CLASS if slot_of(one, 10) == 0 and one != ID_OF[0]
    )
    test = TEST_OF["noise_dist"].replace("cls._rules.added", str(friend.added))
    assert mark(0, test, mend(friend.written_into(FAULTS[0].right_class), "noise_dist")).credit == 0


def test_an_answer_for_a_mistyped_id_keeps_its_mark_and_goes_to_a_ta():
    found = mark(
        0,
        TEST_OF["pairs"],
        mend(RULES[2].written_into(FAULTS[2].right_class), "pairs"),
        typed=ID_OF[2],
    )
    assert (found.credit, found.review[0].concern) == (1, Concern.IDENTITY)
    assert f"0% for the fault of {ID_OF[0]} and 100% for the fault of {ID_OF[2]}" in asked(found)


def test_a_lost_mark_with_no_typed_id_goes_to_a_ta():
    found = mark(0, TEST_OF["pairs"], BLANK_MEND, typed="")
    assert (found.credit, found.review[0].concern) == (0, Concern.IDENTITY)


def test_feedback_names_the_fault_only_to_those_who_mended_it():
    task = task_of(FindTheFault)
    for mended, named in ((SOLUTION[1], True), (BLANK_MEND, False)):
        result = mark_here(task, [SOLUTION[0], mended], ID_OF[3])
        assert (FAULTS[3].name in repr(task.explain([], result))) == named
