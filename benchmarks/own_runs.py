"""Count the false alarms among honest synthetic runs, and the copies that are caught.

Every run is trained for real, on the sample, for 80 or 200 steps. The replays run in this process, not in
the sandbox, which changes no number. Alone: python -m benchmarks.own_runs [RUNS]
"""

import multiprocessing
import os
import sys
import time
from argparse import Namespace
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random
from unittest import mock

from tqdm import tqdm

from autograder.core.marks import Mark, Result
from autograder.core.reasons import Concern, Reason
from autograder.course.sources import assignment
from autograder.isolation.in_process import run_here
from autograder.marking.task import GRADER_SEED, Work
from autograder.tasks import load_course
from autograder.tasks.report import replay
from autograder.tasks.report.task import Report
from autograder.tasks.word2vec.reference import solution_in
from tests.synthetic.runs import Disguise, Way, copied_run, honest_run
from tests.synthetic.word2vec import RIGHT
from w2vlab.corpus import load_corpus
from w2vlab.selfcheck.cells import Cell

HONEST_RUNS, COPIES_OF_EACH_KIND = 200, 10
# One step of this takes as long as a whole run of the others.
_TOO_SLOW = {"linear layer over all words"}
# torch then adds and multiplies with other code, as it does on another kind of processor.
_OTHER_KERNELS = {"ATEN_CPU_CAPABILITY": "default", "MKL_CBWR": "COMPATIBLE"}


def false_alarms(options: Namespace) -> None:
    import torch

    torch.set_num_threads(1)
    course, corpus = load_course(), load_corpus("sample")
    task, ways = Report(course, assignment(course), GRADER_SEED), list(Way)
    answers = [solution_in(assignment(course))]
    answers += [answer for name, answer in RIGHT.items() if name not in _TOO_SLOW]
    to_first_point = replace(corpus.recipe, steps=corpus.recipe.report_every)
    eight_points = replace(corpus.recipe, steps=80, report_every=10)
    with mock.patch.dict(os.environ, _OTHER_KERNELS):
        elsewhere = multiprocessing.get_context("spawn").Pool(1)
    notebooks, results, way_of, seconds, random = {}, {}, {}, [], Random(0)
    for number in tqdm(range(getattr(options, "runs", HONEST_RUNS)), "honest runs", mininterval=10):
        student = str(900_000_000 + number)
        answer = answers[number // len(ways) % len(answers)]
        way_of[student] = ways[number % len(ways)]
        recipe = random.choice([to_first_point, eight_points, eight_points])
        job = (student, answer, way_of[student], corpus, recipe)
        is_elsewhere = way_of[student] is Way.OTHER_KERNELS
        notebooks[student] = elsewhere.apply(honest_run, job) if is_elsewhere else honest_run(*job)
        began = time.process_time()
        results[student] = _mark(task, notebooks[student], student)
        if recipe is to_first_point:
            seconds.append(time.process_time() - began)
    elsewhere.terminate()
    alarms = _alarms(task, results)
    _print_gaps(results, way_of)
    print(f"Checking one run took {sorted(seconds)[len(seconds) // 2]:.2f} CPU-seconds (median).")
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


def _print_gaps(results: dict[str, Result], way_of: dict[str, Way]) -> None:
    replays = defaultdict(list)
    for student, result in results.items():
        replays[way_of[student]].append(replay.Replay(**result.evidence["replay"]))
    verdicts = [
        verdict for verdict in replay.Agreement if verdict is not replay.Agreement.DIFFERENT
    ]
    header = "".join(f"{verdict:>10}" for verdict in verdicts)
    print(f"{'trained':<42}{header}  largest gap: opening  of its tolerance  first point")
    for way, found in replays.items():
        counts = "".join(f"{sum(one.verdict is v for one in found):>10}" for v in verdicts)
        share = max(one.gap / one.tolerance if one.tolerance else 0 for one in found)
        point = max(replay.gap(*one.first_points) if one.first_points else 0 for one in found)
        print(
            f"{way:<42}{counts}{max(one.gap for one in found):>22.1e}{share:>18.2f}{point:>13.1e}"
        )
    for reason, count in Counter(one.why_not for ones in replays.values() for one in ones).items():
        if reason:
            print(f"  not tried, {count}: {reason}")


if __name__ == "__main__":
    false_alarms(Namespace(runs=int([*sys.argv[1:], HONEST_RUNS][0])))
