"""Mark and show the outputs that are saved in the notebook."""

import re
from contextlib import suppress

from autograder.core.course import Course
from autograder.core.marks import Exhibit, Result
from autograder.core.outputs import MAX_PICTURES, picture, printed_text
from autograder.core.task import Task, Work
from autograder.tasks._bands import over_band
from autograder.tasks.report.judge import REPORT_MARGIN, judge_report, results_in
from autograder.tasks.word2vec.reference import load_bands
from w2vlab._support.figures import RESULT_TYPE
from w2vlab._support.saved import Cell


class Report(Task):
    columns = {
        "report": "Your own saved results: the learning curve, the t-SNE map and two neighbour lists",
    }

    def __init__(self, course: Course, seed: int) -> None:
        self.corpora = load_bands(course)["corpora"]

    def mark(self, work: Work, so_far: Result) -> Result:
        kinds = {kind for cell in work.cells for output in cell.outputs for kind in output}
        attempted = so_far.attempted or bool(kinds & {"image/png", "image/jpeg", "other"})
        mark = judge_report(results_in(work.cells), self.corpora, attempted)
        return Result({"report": mark}, attempted=attempted)

    def explain(self, cells: list[Cell], result: Result) -> list[Exhibit]:
        outputs = [output for cell in cells for output in cell.outputs]
        records = [(o, r) for o in outputs if isinstance(r := o.get(RESULT_TYPE), dict)]
        lists = [output for output, record in records if record.get("kind") == "neighbors"] or [
            o for o in outputs if re.search("(?i)nearest|neighbo", o.get("text/plain", ""))
        ]
        pictures = list(filter(None, map(picture, outputs)))[-MAX_PICTURES:]
        alt = "A picture saved in your notebook"
        return [
            *self._curve(cells),
            *(Exhibit("report", "", text=printed_text(output)) for output in lists[-6:]),
            *(Exhibit("report", "", f"data:{kind};base64,{data}", alt) for kind, data in pictures),
        ]

    def _curve(self, cells: list[Cell]) -> list[Exhibit]:
        for record in reversed(results_in(cells)):
            # The mark has already sent a malformed record to review.
            with suppress(LookupError, TypeError, ValueError, ArithmeticError):
                title, band = (
                    f"Your own run (corpus: {record['corpus']})",
                    self.corpora[record["corpus"]],
                )
                chart = over_band(title, record["steps"], record["losses"], band, REPORT_MARGIN)
                alt = "The loss of your own run, over the accepted band"
                return [Exhibit("report", "Your own results", chart, alt)]
        return []
