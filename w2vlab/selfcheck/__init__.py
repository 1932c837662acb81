"""Check a Word2Vec class by what it computes. The grader runs this same check.

You need not read this folder to do the lab. `probe` records what the class does on a small
`problem`, and `judge` compares that with the NCE loss.
"""

from w2vlab import LabError


def check_model(model_class: type, seed: int = 0) -> None:
    """Print what is right and wrong with the class, and raise if anything is wrong."""
    from w2vlab.selfcheck.judge import judge_model
    from w2vlab.selfcheck.probe import observe_model

    if not isinstance(model_class, type):
        raise LabError("Pass the class itself: check_model(Word2Vec), with no () after Word2Vec.")
    parts = judge_model(observe_model(model_class, seed), seed)
    for part in parts:
        sign = "✓" if part.passed else "✗" if part.faults else "○"
        print(f"{sign} {part.name}{' (not checked yet)' * (sign == '○')}")
        for fault in part.faults:
            print(f"    {fault}")
    if not all(part.passed for part in parts):
        first = "".join([fault for part in parts for fault in part.faults][:1])
        raise LabError(f"Fix this first, then run your class's cell and this one again:\n{first}")
    print("Your model passes the self-check.")
