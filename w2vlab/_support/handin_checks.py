"""What hand-in checks in a saved notebook. The report is judged by the grader's own code."""

import ast
import itertools
import json
import math
import re
from contextlib import suppress
from importlib import resources
from typing import Any

from w2vlab._support.saved import Cell, saved_results
from w2vlab.selfcheck import report
from w2vlab.selfcheck.report_code import written_code
from w2vlab.selfcheck.report_origin import Mismatch, differences

RUN_ALL = "Choose Kernel → Restart Kernel and Run All Cells, then save."
_HAND_IN = re.compile(r"^[^#\n]*\bhand_in\(", re.MULTILINE)
_NOT_YOURS = {
    Mismatch.NO_ID: "some results were made without your student id. Type it at the top.",
    Mismatch.OTHER_STUDENT: "some results were made with the id {}. Type yours at the top.",
    Mismatch.OTHER_SEED: "the run was not seeded from your id.",
    Mismatch.OTHER_CLASS: "you changed {} after training.",
}


def readiness(cells: list[Cell], student_id: str = "") -> dict[str, str]:
    """Each check's name, and what is wrong if anything is."""
    code = [cell for cell in cells if is_work(cell)]
    in_order = all(a < b for a, b in itertools.pairwise([0, *(c.run_number or 0 for c in code)]))
    errors = [out["error"] for cell in code for out in cell.outputs if "error" in out]
    bands, shares = _rules()
    results = report.results_in(cells)
    written = written_code(_tree(cell.source) for cell in code)
    not_yours = differences(cells, report.that_count(results, bands), student_id, written)
    checks = {
        "Every task answered": "; ".join(_unanswered(cells)),
        "Run from top to bottom": "" if in_order else RUN_ALL,
        "No errors": f"a cell ended with {errors[0][:200]}" if errors else "",
        "Self-check": "" if _passed_self_check(code) else "check_model(Word2Vec) has not passed.",
        "Your own run": "".join(
            f"{_NOT_YOURS[one.kind].format(one.detail)} {RUN_ALL}" for one in not_yours[:1]
        ),
    }
    parts = report.judge_parts(results, bands, shares)
    return checks | {report.TITLES[kind]: part.fault for kind, part in parts.items()}


def report_forecast(cells: list[Cell]) -> str:
    bands, shares = _rules()
    parts = report.judge_parts(report.results_in(cells), bands, shares)
    credit = report.total_credit(parts, shares)
    amount = f"{credit:.0%} of its points"
    if points := next((cell.points for cell in cells if cell.grade_id == "report_test"), None):
        amount = f"{math.floor(points * credit * 100 + 1e-6) / 100:g} of {points:g} points"
    if all("low" in band for band in bands.values()):
        return f"The report would earn {amount}."
    return f"The report would earn {amount}, if the curve's losses are near the reference."


def calls_hand_in(cell: Cell) -> bool:
    return cell.kind == "code" and bool(_HAND_IN.search(cell.source))


def is_work(cell: Cell) -> bool:
    has_code = any(line.split("#")[0].strip() for line in cell.source.splitlines())
    return cell.kind == "code" and has_code and not calls_hand_in(cell)


def _rules() -> tuple[dict[str, Any], dict[str, float]]:
    """This term's bands and shares. A helper that is not from the course zip has only defaults."""
    file = resources.files("w2vlab") / report.RULES_FILE
    if file.is_file():
        rules = json.loads(file.read_bytes())
        return rules["bands"], rules["shares"]
    from w2vlab.plots import published_curve
    from w2vlab.recipes import recipe_for

    steps, losses = published_curve()
    text8 = {"steps": steps, "low": losses, "high": losses}
    return {"sample": {"steps": [recipe_for(0).steps]}, "text8": text8}, report.SHARES


def _passed_self_check(code: list[Cell]) -> bool:
    if checks := [record for record in saved_results(code) if record.get("kind") == "self_check"]:
        return checks[-1].get("passed") is True
    # The first release saved no record, but its check ended in an error unless it passed.
    shown = [cell.outputs for cell in code if re.search(r"(?m)^[\w.]*check_model\(", cell.source)]
    return bool(shown and shown[-1]) and not any("error" in output for output in shown[-1])


def _unanswered(cells: list[Cell]) -> list[str]:
    names, heading = [], ""
    for cell in cells:
        if cell.is_answer and _is_blank(cell):
            where = f' under "{heading}"' if heading else ""
            names.append(f"the cell `{cell.grade_id}`{where} has no answer yet")
        elif cell.kind == "markdown" and not cell.is_answer:
            heading = [heading, *re.findall(r"(?m)^#+ +(.+)", cell.source)][-1].strip()
    return names


def _is_blank(cell: Cell) -> bool:
    if cell.kind != "code":
        return cell.source.strip() in ("", "YOUR ANSWER HERE")
    for node in ast.walk(_tree(cell.source)):
        # The stub's last line does no harm below a return.
        if isinstance(node, ast.Module | ast.FunctionDef) and node.body:
            stub = ast.unparse(node.body[-1]) == "raise NotImplementedError()"
            if stub and not any(isinstance(line, ast.Return) for line in node.body):
                return True
    return False


def _tree(source: str) -> ast.Module:
    from IPython.core.inputtransformer2 import TransformerManager

    with suppress(SyntaxError, ValueError, RuntimeError):
        return ast.parse(TransformerManager().transform_cell(re.sub(r"\A\s*%%.*\n", "", source)))
    return ast.Module([], [])
