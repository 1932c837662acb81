"""Synthetic tests for the fault task that earn nothing, whatever the fault."""

import textwrap

from autograder.marking.task import WrongAnswer


def as_test(body: str) -> str:
    return "def test_word2vec(cls):\n" + textwrap.indent(textwrap.dedent(body), "    ")


def _wrong(body: str, advice: str) -> WrongAnswer:
    return WrongAnswer(as_test(body), advice, check="test")


MISTAKES = {
    "checks only shapes": _wrong("assert cls(5, 2).embedding.shape == (5, 2)", "lets the faulty"),
    "always fails": _wrong("assert False, 'found it'", "fails a right class"),
    "has no assert": _wrong("print(cls(5, 2).pairs([1, 2, 3], 1))", "no assert failed"),
    "ignores its argument": _wrong("assert Faulty(3, 2).pairs([1], 1)", "fails a right class"),
    "expects a wrong value": _wrong(
        "assert cls(2, 2).noise_dist([3, 1]).tolist() == [0.75, 0.25]", "expected value"
    ),
    "guesses a ranking": _wrong(
        "assert cls(5, 2).neighbors(0, 2) == [1, 2]", "fails a right class"
    ),
    "has a typo": _wrong("assert cls(5, 2).pair([1, 2], 1)", "AttributeError"),
}
