"""Mark every synthetic answer under many grader seeds, then whole notebooks, and count the wrong marks."""

import itertools
import multiprocessing
import sys
from argparse import Namespace

from tqdm import tqdm

from autograder.course.loading import load_course
from autograder.course.markers import marker_of
from benchmarks.notebooks import whole_notebooks
from tests.support import mark_here, told
from tests.synthetic.word2vec import RIGHT
from w2vgrade.word2vec.mistakes import MISTAKES


def _mistake(case: tuple[str, int]) -> str:
    name, seed = case
    answer, advice = (
        (RIGHT[name], "") if name in RIGHT else (MISTAKES[name].answer, MISTAKES[name].advice)
    )
    marks = mark_here(marker_of(load_course(), seed=seed).tasks[0], [answer]).marks
    faults = " ".join(map(told, marks.values()))
    if name in RIGHT:
        return (
            ""
            if all(m.credit == 1 for m in marks.values())
            else f"LOST {name}, seed {seed}: {faults}"
        )
    if marks["model"].credit == 1:
        return f"MISSED {name}, seed {seed}"
    return "" if advice in faults else f"ADVICE {name}, seed {seed}: {faults}"


def accuracy(options: Namespace) -> None:
    cases = [(n, s) for s, n in itertools.product(range(options.seeds), [*RIGHT, *MISTAKES])]
    mistakes = []
    with multiprocessing.get_context("spawn").Pool() as pool:
        for mistake in tqdm(pool.imap_unordered(_mistake, cases), total=len(cases), mininterval=5):
            if mistake:
                mistakes.append(mistake.split()[0])
                tqdm.write(mistake)
    print(f"{len(RIGHT)} right and {len(MISTAKES)} wrong answers, {options.seeds} seeds:")
    print(
        f"{mistakes.count('LOST')} right ones lost marks, {mistakes.count('MISSED')} wrong ones were missed,"
    )
    print(f"and {mistakes.count('ADVICE')} were caught with other advice than expected.")
    if not whole_notebooks() or {"LOST", "MISSED"} & set(mistakes):
        sys.exit(1)
