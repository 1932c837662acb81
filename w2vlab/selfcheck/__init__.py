"""Check a Word2Vec class by what it computes. The grader runs this same check.

You need not read this folder to do the lab. `probe` records what the class does on a small
`problem`, and `judge` compares that with the NCE loss.
"""

from w2vlab import LabError

PASSED = "Your model passes the self-check."


def check_model(model_class: type, seed: int = 0) -> None:
    """Print what is right and wrong with the class, and raise if anything is wrong."""
    from w2vlab._support.figures import show_output
    from w2vlab.selfcheck.fingerprint import class_fingerprint
    from w2vlab.selfcheck.whole import check_parts

    if not isinstance(model_class, type):
        raise LabError("Pass the class itself: check_model(Word2Vec), with no () after Word2Vec.")
    parts, notes = check_parts(model_class, seed)
    for part in parts:
        sign = "✓" if part.passed else "✗" if part.faults else "○"
        print(f"{sign} {part.name}{' (not checked yet)' * (sign == '○')}")
        for fault in part.faults:
            print(f"    {fault}")
    for note in notes:
        print(f"! {note}")
    if not all(part.passed for part in parts):
        first = "".join([fault for part in parts for fault in part.faults][:1])
        raise LabError(f"Fix this first, then run your class's cell and this one again:\n{first}")
    record = {"kind": "self_check", "passed": True, "class": class_fingerprint(model_class)}
    show_output({"text/plain": PASSED}, record)
