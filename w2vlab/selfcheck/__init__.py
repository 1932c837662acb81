"""Check a Word2Vec class by what it computes. The grader runs this same check.

You need not read this folder to do the lab. `probe` records what the class does on a small
`problem`, and `judge` compares that with the NCE loss.
"""

from w2vlab import LabError

PASSED = "Your model passes the self-check."


def check_model(model_class: type, seed: int = 0) -> None:
    """Print what is right and wrong with the class, and raise if anything is wrong."""
    from labcheck.checks import COULD_NOT_TELL, print_checks
    from w2vlab._support.figures import show_output
    from w2vlab.selfcheck.digests import running_code
    from w2vlab.selfcheck.whole import all_checks

    if not isinstance(model_class, type):
        raise LabError("Pass the class itself: check_model(Word2Vec), with no () after Word2Vec.")
    checks, notes = all_checks(model_class, seed)
    print_checks(checks)
    for note in notes:
        print(f"! {note.text}")
    if not all(check.passed for check in checks):
        sure = [fault.text for check in checks if not check.is_unsure for fault in check.faults]
        if not (first := "".join(sure[:1])):
            raise LabError(COULD_NOT_TELL)
        raise LabError(f"Fix this first, then run your class's cell and this one again:\n{first}")
    code = running_code([model_class], in_files=True)
    record = {"kind": "self_check", "passed": True, "code": code}
    show_output({"text/plain": PASSED}, record)
