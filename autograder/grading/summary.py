"""What the terminal says at the end of a run."""

import os
from collections import Counter
from pathlib import Path

from autograder.grading import gate
from autograder.grading.folder import GradingFolder

_MOST_LINES = 30


def finish(folder: GradingFolder, how_to_accept: str = gate.HOW_TO_ACCEPT) -> None:
    """Write all the files, and say how the class stands. Raises `Waiting` if a change does."""
    published, rows = folder.outputs.publish(), list(folder.ledger.rows.values())
    counts = Counter(row.status for row in rows).most_common()
    print(f"\n{len(rows)} students: {', '.join(f'{count} {status}' for status, count in counts)}.")
    lines = [
        f"  {row.student_id} ({row.status}): {'; '.join([*row.review, *row.notes])}"
        for row in sorted(rows, key=lambda row: not row.review)
        if row.review or row.notes
    ]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = ["  ... the rest are on the class page."]
    if unknown := sum(
        bool(row.submission.file and not row.submission.submitted_at) for row in rows
    ):
        lines.append(
            f"The hand-in time is unknown for {unknown} of {len(rows)} students, so they have no late "
            "penalty. A roster with a submitted_at column gives the times."
        )
    returns = published["returns"]
    lines += [*published["warnings"], *returns.warnings]
    if wrong := [change.student_id for change in published["changes"] if not change.now]:
        lines.append(
            f"Take back the marks that the LMS holds for {', '.join(wrong)}. The class page says why."
        )
    for line in lines:
        print("".join(character if character.isprintable() else "?" for character in line))
    path = Path(os.path.relpath(folder.path))
    print(f"Class:    {path / 'class.html'}")
    print(f"Marks:    {path / 'grades.csv'}")
    print(f"Feedback: {path / 'feedback'}")
    print(f"Ignored:  {path / 'ignored.csv'}")
    if names := " and ".join(str(path / name) for name in published["files"]):
        print(f"For {returns.lms.title or 'the LMS'}: {names} ({len(returns.left_out)} left out)")
    if any(change.now for change in published["changes"]):
        print(f"Once you have uploaded the marks, record that: w2vlab sent --out {path}")
    if waiting := published["waiting"]:
        raise gate.Waiting(
            "\n  ".join(
                [f"NOT applied, because final marks would change. {how_to_accept}", *waiting]
            )
        )
