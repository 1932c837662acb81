"""Synthetic answers to the fault task that are right."""

from w2vgrade.fault.catalogue import Fault
from w2vgrade.fault.mistakes import as_test
from w2vgrade.fault.rules import Specification

# For each method, a test of that method alone, each in another style.
TEST_OF = {
    "noise_dist": as_test("""
        counts = [81 - cls._rules.added, 1296 - cls._rules.added]
        return np.allclose(cls(2, 3).noise_dist(counts), [1 / 9, 8 / 9])
    """),
    "pairs": as_test("""
        import unittest
        found = cls(9, 2).pairs(torch.tensor([4, 4, 7]), window=1)
        unittest.TestCase().assertEqual(found, [(4, 4), (4, 4), (4, 7), (7, 4)])
    """),
    "loss": as_test("""
        model = cls(5, 3)
        v, u = cls._rules.scale * model.embedding[:2], model.output
        right = (F.softplus(-(v * u[:2]).sum(1)) + F.softplus(v @ u[2:].T).sum(1)).mean()
        found = model.loss([0, 1], [0, 1], [2, 3, 4])
        torch.testing.assert_close(found, right)
        torch.testing.assert_close(torch.autograd.grad(found, u), torch.autograd.grad(right, u))
    """),
    "neighbors": as_test("""
        model = cls(4, 2)
        model.embedding = nn.Parameter(torch.tensor([[1.0, 0], [9, 9], [2, 1], [-1, 1]]) + cls._rules.shift)
        if model.neighbors(0, 3) != [2, 1, 3]:
            raise AssertionError("not ranked by cosine")
    """),
}


def mend(source: str, method: str) -> str:
    """A subclass that takes this one method from the class in `source`."""
    (text,) = [part for part in source.split("\n    def ") if part.startswith(f"{method}(")]
    return f"class Mended(Faulty):\n    def {text}"


def right_mends(fault: Fault, rules: Specification) -> dict[str, str]:
    right = rules.written_into(fault.right_class)
    return {
        "one method again": mend(right, fault.method),
        "the whole class, pasted": right.replace("Faulty", "Mended"),
        "edited in place": f"{right}\nMended = Faulty",
    }
