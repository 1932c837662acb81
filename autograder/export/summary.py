"""What the terminal says at the end of a run."""

import os
from collections import Counter
from pathlib import Path

from autograder.core.rows import Row
from autograder.export.returns_marks import Returned

_MOST_LINES = 30


def print_summary(rows: list[Row], warnings: list[str], returned: Returned, folder: Path) -> None:
    counts = Counter(row.status for row in rows).most_common()
    print(f"\n{len(rows)} students: {', '.join(f'{count} {status}' for status, count in counts)}.")
    lines = [
        f"  {row.submission.student_id} ({row.status}): {'; '.join([*row.review, *row.notes])}"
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
    for line in [*lines, *warnings, *returned.warnings]:
        print("".join(character if character.isprintable() else "?" for character in line))
    folder = Path(os.path.relpath(folder))
    print(f"Class:    {folder / 'class.html'}")
    print(f"Marks:    {folder / 'grades.csv'}")
    print(f"Feedback: {folder / 'feedback'}")
    print(f"Ignored:  {folder / 'ignored.csv'}")
    if returned.files:
        names = " and ".join(str(folder / "return" / name) for name in returned.files)
        print(f"For {returned.lms or 'the LMS'}: {names} ({len(returned.left_out)} left out)")
