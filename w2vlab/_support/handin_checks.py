"""What hand-in checks in a saved notebook. The report is judged by the grader's own code."""

import itertools
import json
import math
import re
import sys
from importlib import resources
from pathlib import Path
from typing import Any

from labcheck.cells import Cell
from labcheck.checks import Check, Finding, points_for, total_credit
from labcheck.ids import StudentId
from labcheck.syntax import is_unfinished, parse_or_skip
from w2vlab._support.handin_class import MarkedClass
from w2vlab.selfcheck import report
from w2vlab.selfcheck.bands import Band
from w2vlab.selfcheck.digests import written_code
from w2vlab.selfcheck.report_origin import Mismatch, differences

_HAND_IN = re.compile(r"^[^#\n]*\bhand_in\(", re.MULTILINE)
_NOT_YOURS = {
    Mismatch.NO_ID: "Some results were made without your student id. Type it at the top.",
    Mismatch.OTHER_STUDENT: "Some results were made with the id {}. Type yours at the top.",
    Mismatch.OTHER_SEED: "The run was not seeded from your id.",
    Mismatch.OTHER_CLASS: "You changed {} after training.",
}


def run_all() -> str:
    if "google.colab" in sys.modules:
        return "Choose Runtime → Restart session and run all."
    return "Choose Kernel → Restart Kernel and Run All Cells."


def readiness(cells: list[Cell], student_id: str, folder: Path) -> tuple[list[Check], str]:
    """The checks, and a sentence on which class is marked."""
    code = [cell for cell in cells if is_work(cell)]
    in_order = all(a < b for a, b in itertools.pairwise([0, *(c.run_number or 0 for c in code)]))
    errors = [out["error"] for cell in code for out in cell.outputs if "error" in out]
    bands, shares = _rules()
    results = report.results_in(cells)
    written = written_code(parse_or_skip(cell.source) for cell in code)
    counted, marked = report.that_count(results, bands), MarkedClass(cells, folder)
    not_yours = differences(cells, counted, student_id, written)
    problems = {
        "Every task answered": "\n".join(_unanswered(cells)),
        "Run from top to bottom": "" if in_order else run_all(),
        "No errors": f"A cell ended with {errors[0][:200]}" if errors else "",
        "The notebook works alone": marked.why_not_alone(),
        "Self-check": marked.why_not_checked(),
        "Your own run": "".join(
            f"{_NOT_YOURS[one.kind].format(one.detail)} {run_all()}" for one in not_yours[:1]
        )
        or marked.why_not_trained(counted),
    }
    count, most = len(StudentId(student_id).members), _term().get("group_size", math.inf)
    if count > most:
        allowed = "This lab is done alone" if most == 1 else f"A group may have {most} students"
        problems["Your group"] = f"{allowed}, but you typed {count} ids."
    checks = [plain_check(name, problem) for name, problem in problems.items()]
    return checks + report.judge_report(results, bands, shares), marked.which_is_marked(counted)


def plain_check(name: str, problem: str) -> Check:
    """It passes if there is no problem."""
    return Check(name, 0, [Finding("not_ready", problem)]) if problem else Check(name, 1)


def report_forecast(cells: list[Cell]) -> str:
    bands, shares = _rules()
    credit = total_credit(report.judge_report(report.results_in(cells), bands, shares), shares)
    amount = f"{credit:.0%} of its points"
    if points := next((cell.points for cell in cells if cell.grade_id == "report_test"), None):
        amount = f"{points_for(credit, points):g} of {points:g} points"
    if all(band.low for band in bands.values()):
        return f"The report would earn {amount}."
    return f"The report would earn {amount}, if the curve's losses are near the reference."


def calls_hand_in(cell: Cell) -> bool:
    return cell.kind == "code" and bool(_HAND_IN.search(cell.source))


def is_work(cell: Cell) -> bool:
    has_code = any(line.split("#")[0].strip() for line in cell.source.splitlines())
    return cell.kind == "code" and has_code and not calls_hand_in(cell)


def _term() -> dict[str, Any]:
    file = resources.files("w2vlab") / report.RULES_FILE
    return json.loads(file.read_bytes()) if file.is_file() else {}


def _rules() -> tuple[dict[str, Band], dict[str, float]]:
    """This term's bands and shares. A helper that is not from the course zip has only defaults."""
    if rules := _term():
        return {name: Band(**band) for name, band in rules["bands"].items()}, rules["shares"]
    from w2vlab.plots import published_curve
    from w2vlab.recipes import recipe_for

    steps, losses = published_curve()
    sample = Band([recipe_for(0).steps], [], [])
    return {"sample": sample, "text8": Band(steps, losses, losses)}, report.SHARES


def _unanswered(cells: list[Cell]) -> list[str]:
    names, heading = [], ""
    for cell in cells:
        if cell.is_answer and _is_blank(cell):
            where = f' under "{heading}"' if heading else ""
            names.append(f"The cell `{cell.grade_id}`{where} has no answer yet.")
        elif cell.kind == "markdown" and not cell.is_answer:
            heading = [heading, *re.findall(r"(?m)^#+ +(.+)", cell.source)][-1].strip()
    return names


def _is_blank(cell: Cell) -> bool:
    if cell.kind != "code":
        return cell.source.strip() in ("", "YOUR ANSWER HERE")
    return is_unfinished(parse_or_skip(cell.source))
