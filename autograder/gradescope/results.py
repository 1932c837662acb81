"""Gradescope's results.json. Every string is sent as plain text, so nothing in it is markup."""

from dataclasses import dataclass, field
from typing import Any

from tabulate import tabulate

from autograder.core.marks import Illustration, Result
from autograder.core.rows import Row
from autograder.core.rules import Rules
from autograder.export.feedback import section_for
from autograder.marking.task import SelfChecked

_MOST_CHARACTERS = 20_000  # of one output
_NOT_FINAL = (
    "This mark is not final: a TA has to look at your work. "
    "What a TA adds or takes away is shown under manual grading."
)


@dataclass
class RunReport:
    """All that one run found."""

    result: Result
    illustrations: list[Illustration] = field(default_factory=list)
    self_check: SelfChecked | None = None
    warnings: list[str] = field(default_factory=list)  # about the machine
    failure: str = ""  # why the grader could mark nothing


def results_json(row: Row, found: RunReport, rules: Rules, shown_at_once: bool) -> dict[str, Any]:
    """No test is ever `hidden`, because Gradescope would then never show the total."""
    marks = [_part(column, row, found, rules) for column in rules.points]
    if row.late_penalty:
        due = rules.calendar.deadline(row.submission.student_id)
        days = "1 day" if row.late_days == 1 else f"{row.late_days} days"
        text = (
            f"{days} late, which costs "
            f"{row.late_percent:g}% of the earned mark. It was due at {due:%Y-%m-%d %H:%M} and "
            f"came at {row.submission.submitted_at[:16].replace('T', ' ')}, {due.tzinfo} time."
        )
        marks.append(_test("Late penalty", text, passed=False, score=-row.late_penalty))
    if row.status == "review":
        text = "\n".join([_NOT_FINAL, "", "For the TA:", *(f"- {why}" for why in row.review)])
        marks.insert(0, _test("Not final: a TA must look", text, passed=False))
    tests = [t | {"visibility": "visible" if shown_at_once else "after_published"} for t in marks]
    if checked := found.self_check:
        name = "Self-check (no marks)"
        tests.insert(0, _test(name, checked.text, checked.passed) | {"visibility": "visible"})
    return {
        "score": row.total or 0,
        "output": _cut(_headline(row, found, rules, shown_at_once)),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {
            "student_id": row.submission.student_id,
            "status": row.status,
            "review": row.review,
            "notes": row.notes,
            "warnings": found.warnings,
        },
    }


def staff_text(row: Row, found: RunReport) -> str:
    """For the run's output, which only staff see."""
    submission = row.submission
    lines = [f"{submission.student_id or 'no id'}, {submission.file or 'no file'}: {row.status}"]
    lines += [*found.warnings, *(f"Review: {why}" for why in row.review)]
    lines += [f"Note: {note}" for note in row.notes]
    doubts = [*row.doubts, *(why for part in row.open_parts.values() for why in part)]
    lines += dict.fromkeys(line for doubt in doubts for line in doubt.evidence)
    if row.late_percent and row.open_parts:
        lines.append(
            f"Take the late penalty of {row.late_percent:g}% from points given by hand too."
        )
    return _cut("\n".join(lines))


def _headline(row: Row, found: RunReport, rules: Rules, shown_at_once: bool) -> str:
    """Students see this at once, whatever the setting."""
    if found.failure:
        return (
            "Your work was NOT marked, and this 0 is not final. Please tell a TA.\n"
            f"For staff: {found.failure}"
        )
    if reason := found.result.unreadable:
        return (
            f"We could not read {row.submission.file or 'your upload'}: {reason.rstrip('.')}.\n"
            f"Nothing was marked. Upload {rules.name}_<student id>.ipynb again, or contact a TA."
        )
    if not shown_at_once:
        last = "Your marks appear when your instructor publishes them."
    else:
        last = _NOT_FINAL if row.status == "review" else ""
    return f"We read {row.submission.file}. {last}".strip()


def _part(column: str, row: Row, found: RunReport, rules: Rules) -> dict[str, Any]:
    mark = found.result.marks.get(column)
    passed = bool(mark and mark.credit >= 1)
    pieces = [f"✓ {rules.rubric.get(column, 'Passed').rstrip('.')}."] if passed else []
    for fault in mark.faults if mark else []:
        section = mark and section_for(fault, column, mark, rules)
        pieces.append(f"✗ {fault.text}" + (f"\nSee {section}" if section else ""))
    if found.result.unreadable:
        pieces.append(f"Not marked: {found.result.unreadable}")
    elif column in row.open_parts:
        pieces.append("A TA will look at this part, so its mark is not final.")
    pieces += [_illustration(one) for one in found.illustrations if one.column == column]
    text, score = "\n\n".join(filter(None, pieces)), row.entry.scores.get(column, 0)
    return _test(column, text, passed, score, rules.points[column])


def _illustration(illustration: Illustration) -> str:
    """Without its picture, which plain text cannot hold."""
    table = tabulate(illustration.table, tablefmt="plain", disable_numparse=True)
    body = "\n".join(filter(None, [illustration.text, table]))
    return body and f"{illustration.title}\n{body}".strip("\n")


def _test(name: str, text: str, passed: bool, score: float = 0, most: float = 0) -> dict[str, Any]:
    return {
        "name": name,
        "score": score,
        "max_score": most,
        "status": "passed" if passed else "failed",
        "output": _cut(text),
        "output_format": "text",
    }


def _cut(text: str) -> str:
    """A student's code can send half of a surrogate pair or a NUL, which a database may refuse."""
    text = text.encode(errors="replace").decode().replace("\0", "?")
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}\n[cut short]"
