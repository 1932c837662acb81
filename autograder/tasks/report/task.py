"""Mark and show the outputs that are saved in the notebook, and ask whose they are."""

import json
from dataclasses import asdict

from autograder.core.course import Course
from autograder.core.marks import Doubt, Exhibit, Result
from autograder.core.task import Task, Work
from autograder.tasks.report import exhibits
from autograder.tasks.report.judge import judge_report
from autograder.tasks.report.ownership import check_ownership
from autograder.tasks.report.replay import Replay, Verdict, local_texts
from autograder.tasks.report.shared import shared_runs, traces
from autograder.tasks.word2vec.reference import load_bands
from w2vlab._support.saved import Cell
from w2vlab.selfcheck.report import (
    RULES_FILE,
    SHARES,
    judge_parts,
    results_in,
    that_count,
)


class Report(Task):
    columns = {
        "report": "Your own saved results: the learning curve, the t-SNE map and two neighbour lists",
    }
    shares = {"report": SHARES}

    def __init__(self, course: Course, seed: int) -> None:
        self.seed, self.corpora = seed, load_bands(course)["corpora"]
        self.part_shares, self.texts = course.shares("report"), local_texts(course.corpus_file)

    def facts(self) -> object:
        return [self.part_shares, sorted(self.texts)]

    def mark(self, work: Work, so_far: Result) -> Result:
        kinds = {kind for cell in work.cells for output in cell.outputs for kind in output}
        attempted = so_far.attempted or bool(kinds & {"image/png", "image/jpeg", "other"})
        results = results_in(work.cells)
        mark = judge_report(results, self.corpora, attempted, self.part_shares)
        counted = that_count(results, self.corpora)
        doubts, again = check_ownership(work, counted, so_far, self.texts, self.seed)
        if doubts:
            text = ", ".join(filter(None, [*doubts, mark.review]))
            evidence = [line for doubt in doubts for line in doubt.evidence]
            mark.review = Doubt(text, doubts[0].concern, *evidence)
        result = Result({"report": mark}, attempted=attempted)
        result.evidence = {"run_traces": traces(results), "replay": again and asdict(again)}
        if again and again.verdict is Verdict.NOT_TRIED:
            result.notes.append(f"the start of the curve was not checked: {again.why_not}")
            result.provisional = again.try_again
        return result

    def compare(self, results: dict[str, Result]) -> dict[str, list[Doubt]]:
        return shared_runs({s: r.evidence.get("run_traces", {}) for s, r in results.items()})

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        results, again = results_in(cells), result.evidence.get("replay")
        curves = [r for r in that_count(results, self.corpora) if r["kind"] == "curve"]
        parts = judge_parts(results, self.corpora, self.part_shares)
        return [
            *([exhibits.parts_table(parts, self.part_shares)] if results else []),
            *exhibits.curve_over_band(curves, self.corpora),
            *(exhibits.start_of_run(Replay(**again)) if again else []),
            *exhibits.saved_outputs(cells),
        ]

    @classmethod
    def student_files(cls, course: Course) -> dict[str, bytes]:
        """What hand-in needs in order to judge a report as we will. It holds no answer."""
        bands = {
            name: {key: band[key] for key in ("steps", "low", "high")}
            for name, band in load_bands(course)["corpora"].items()
        }
        rules = {"bands": bands, "shares": course.shares("report")}
        return {f"w2vlab/{RULES_FILE}": (json.dumps(rules, sort_keys=True) + "\n").encode()}
