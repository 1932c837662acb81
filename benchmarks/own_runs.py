"""Count the false alarms among honest synthetic runs, and the copies that are caught.

Every run is trained for real, on the sample, for 80 or 200 steps.
Alone: python -m benchmarks.own_runs [RUNS]
"""

import sys
from argparse import Namespace
from collections import Counter
from dataclasses import replace
from random import Random

from tqdm import tqdm

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Concern, Reason
from autograder.course.loading import load_course
from autograder.course.sources import assignment
from autograder.marking.task import GRADER_SEED, Work
from labcheck.cells import Cell
from tests.synthetic.runs import Disguise, Way, copied_run, honest_run
from tests.synthetic.word2vec import RIGHT
from w2vgrade.report.task import Report
from w2vgrade.shared.in_process import run_here
from w2vgrade.word2vec.reference import solution_in
from w2vlab.corpus import load_corpus

HONEST_RUNS, COPIES_OF_EACH_KIND = 200, 10
# One step of this takes as long as a whole run of the others.
_TOO_SLOW = {"linear layer over all words"}


def false_alarms(options: Namespace) -> None:
    import torch

    torch.set_num_threads(1)
    course, corpus = load_course(), load_corpus("sample")
    task, ways = Report(course, assignment(course), GRADER_SEED), list(Way)
    answers = [solution_in(assignment(course))]
    answers += [answer for name, answer in RIGHT.items() if name not in _TOO_SLOW]
    to_first_point = replace(corpus.recipe, steps=corpus.recipe.report_every)
    eight_points = replace(corpus.recipe, steps=80, report_every=10)
    notebooks, results, way_of, random = {}, {}, {}, Random(0)
    for number in tqdm(range(getattr(options, "runs", HONEST_RUNS)), "honest runs", mininterval=10):
        student = str(900_000_000 + number)
        answer = answers[number // len(ways) % len(answers)]
        way_of[student] = ways[number % len(ways)]
        recipe = random.choice([to_first_point, eight_points, eight_points])
        notebooks[student] = honest_run(student, answer, way_of[student], corpus, recipe)
        results[student] = _mark(task, notebooks[student], student)
    alarms = _alarms(task, results)
    print(f"{len(alarms)} false alarms among {len(results)} honest runs of {len(answers)} classes.")
    for student, doubts in alarms.items():
        print(f"  {student}, {way_of[student]}: {[(d.text, *d.evidence) for d in doubts]}")

    print(f"\n{'a copy with':<60}{'copies':>7}{'caught':>8}{'alone':>7}{'paired':>8}")
    missed, owners = 0, list(notebooks)
    for kind, disguise in enumerate(Disguise):
        counts = Counter[str]()
        for number in range(COPIES_OF_EACH_KIND):
            owner, student = owners[(number * 15 + kind) % len(owners)], f"91{kind}00000{number}"
            result = _mark(task, copied_run(notebooks[owner], student, disguise), student)
            alone = bool(_alarms(task, {student: result}))
            paired = task.compare(results | {student: result}).keys() == {owner, student}
            counts.update(caught=alone or paired, alone=alone, paired=paired)
        row = f"{counts['caught']:>8}{counts['alone']:>7}{counts['paired']:>8}"
        print(f"{disguise:<60}{COPIES_OF_EACH_KIND:>7}{row}")
        if disguise is not Disguise.MOVED:
            missed += COPIES_OF_EACH_KIND - counts["caught"]
    if alarms or missed:
        sys.exit(1)


def _mark(task: Report, cells: list[Cell], student: str) -> Result:
    return task.mark(Work(cells, run_here, student), Result({"model": Mark(1)}))


def _alarms(task: Report, results: dict[str, Result]) -> dict[str, list[Reason]]:
    """These runs are short and have no map, so a TA is always asked to judge them by eye."""
    alarms = task.compare(results)
    for student, result in results.items():
        for doubt in result.marks["report"].review:
            if doubt.concern is not Concern.BY_EYE:
                alarms.setdefault(student, []).append(doubt)
    return alarms


if __name__ == "__main__":
    false_alarms(Namespace(runs=int([*sys.argv[1:], HONEST_RUNS][0])))
