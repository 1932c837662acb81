"""Synthetic answers to the fault task: tests and mends, right and wrong."""

import textwrap

from autograder.tasks.fault.catalogue import Fault


def _test(body: str) -> str:
    return "def test_word2vec(cls):\n" + textwrap.indent(textwrap.dedent(body), "    ")


# For each method, a test of that method alone, each in another style.
TEST_OF = {
    "noise_dist": _test("""
        return np.allclose(cls(2, 3).noise_dist([81, 1]), [27 / 28, 1 / 28])
    """),
    "pairs": _test("""
        import unittest
        found = cls(9, 2).pairs(torch.tensor([4, 4, 7]), window=1)
        unittest.TestCase().assertEqual(found, [(4, 4), (4, 4), (4, 7), (7, 4)])
    """),
    "loss": _test("""
        model = cls(5, 3)
        v, u = model.embedding[:2], model.output
        right = (F.softplus(-(v * u[:2]).sum(1)) + F.softplus(v @ u[2:].T).sum(1)).mean()
        found = model.loss([0, 1], [0, 1], [2, 3, 4])
        torch.testing.assert_close(found, right)
        torch.testing.assert_close(torch.autograd.grad(found, u), torch.autograd.grad(right, u))
    """),
    "neighbors": _test("""
        model = cls(4, 2)
        model.embedding = nn.Parameter(torch.tensor([[1.0, 0], [9, 9], [2, 1], [-1, 1]]))
        if model.neighbors(0, 3) != [2, 1, 3]:
            raise AssertionError("not ranked by cosine")
    """),
}

# Whatever the fault. Each with the credit of the check `test`, and words of its feedback.
WRONG_TESTS = {
    "checks only shapes": (
        _test("assert cls(5, 2).embedding.shape == (5, 2)"),
        0,
        "lets the faulty",
    ),
    "always fails": (_test("assert False, 'found it'"), 0, "fails a right class"),
    "has no assert": (_test("print(cls(5, 2).pairs([1, 2, 3], 1))"), 0, "no assert failed"),
    "ignores its argument": (_test("assert Faulty(3, 2).pairs([1], 1)"), 0, "fails a right class"),
    "expects a wrong value": (
        _test("assert cls(2, 2).noise_dist([3, 1]).tolist() == [0.75, 0.25]"),
        0,
        "expected value",
    ),
    "has a typo": (_test("assert cls(5, 2).pair([1, 2], 1)"), 0, "AttributeError"),
}


def mend(source: str, method: str) -> str:
    """A subclass that takes this one method from the class in `source`."""
    (text,) = [part for part in source.split("\n    def ") if part.startswith(f"{method}(")]
    return f"class Mended(Faulty):\n    def {text}"


def right_mends(fault: Fault) -> dict[str, str]:
    return {
        "one method again": mend(fault.right_class, fault.method),
        "the whole class, pasted": fault.right_class.replace("Faulty", "Mended"),
        "edited in place": f"{fault.right_class}\nMended = Faulty",
    }
