"""Mark and show the outputs that are saved in the notebook, and ask whose they are."""

import json
from dataclasses import asdict

from nbformat import NotebookNode

from autograder.core.marks import Illustration, Mark, Result
from autograder.core.reasons import Reason
from autograder.core.term import Term
from autograder.marking.task import Files, Task, Topic, Work
from labcheck.cells import Cell
from w2vgrade.report import illustrations
from w2vgrade.report.judge import report_mark
from w2vgrade.report.ownership import check_ownership
from w2vgrade.report.shared import shared_runs, traces
from w2vgrade.shared import sections as see
from w2vgrade.word2vec.reference import load_bands
from w2vlab.selfcheck.bands import Band
from w2vlab.selfcheck.report import RULES_FILE, SHARES, Record, judge_report, results_in, that_count


class Report(Task):
    columns = {
        "report": "Your own saved results: the learning curve, the t-SNE map and two neighbour lists",
    }
    shares = {"report": SHARES}
    topics = {
        "report": {
            "curve": Topic(
                "You show the learning curve of a full run of your class.", see.FULL_RUN
            ),
            "tsne": Topic("You show a t-SNE map of your trained embedding matrix.", see.MAP),
            "neighbors": Topic("You list the five nearest neighbours of two words.", see.NEIGHBORS),
        }
    }
    sections = {"wrong_list": see.COSINE, "output_matrix": see.TWO_LAYERS}
    steps = (
        "train it and plot its learning curve",
        "draw a t-SNE map of its word vectors",
        "list the five nearest neighbours of two words that you choose",
    )
    minutes = 20

    def __init__(self, term: Term, assignment: NotebookNode, seed: int) -> None:
        self.seed, self.corpora = seed, load_bands(term, assignment).corpora
        self.part_shares = term.shares["report"]

    def facts(self) -> object:
        return self.part_shares

    def mark(self, work: Work, so_far: Result) -> Result:
        kinds = {kind for cell in work.cells for output in cell.outputs for kind in output}
        attempted = so_far.attempted or bool(kinds & {"image/png", "image/jpeg", "other"})
        results = results_in(work.cells)
        mark = self.mark_results(results, attempted)
        counted = that_count(results, self.corpora)
        mark.review = check_ownership(work, counted, so_far) + mark.review
        evidence = {"run_traces": traces(results)}
        return Result({"report": mark}, evidence=evidence, attempted=attempted)

    def mark_results(self, results: list[Record], attempted: bool) -> Mark:
        checks = judge_report(results, self.corpora, self.part_shares)
        return report_mark(checks, self.part_shares, attempted)

    @classmethod
    def compare(cls, results: dict[str, Result]) -> dict[str, list[Reason]]:
        return shared_runs({s: r.evidence.get("run_traces", {}) for s, r in results.items()})

    def explain(self, cells: list[Cell], result: Result) -> list[Illustration]:
        results = results_in(cells)
        curves = [r for r in that_count(results, self.corpora) if r["kind"] == "curve"]
        parts = judge_report(results, self.corpora, self.part_shares)
        return [
            *([illustrations.parts_table(parts, self.part_shares)] if results else []),
            *illustrations.curve_over_band(curves, self.corpora),
            *illustrations.saved_outputs(cells),
        ]

    @classmethod
    def student_files(cls, term: Term, assignment: NotebookNode, so_far: Files) -> Files:
        """What hand-in needs in order to judge a report as we will. It holds no answer."""
        bands = {
            name: asdict(Band(band.steps, band.low, band.high))
            for name, band in load_bands(term, assignment).corpora.items()
        }
        rules = {
            "bands": bands,
            "shares": term.shares["report"],
            "group_size": term.settings.lab.group_size,
        }
        return {f"w2vlab/{RULES_FILE}": (json.dumps(rules, sort_keys=True) + "\n").encode()}
