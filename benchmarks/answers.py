"""Mark every synthetic answer under many grader seeds, then whole notebooks, and count the wrong marks."""

import itertools
import multiprocessing
import sys
from argparse import Namespace

from tqdm import tqdm

from autograder.synthetic.trusted import mark_trusted
from autograder.tasks.word2vec.synthetic import RIGHT, WRONG
from benchmarks.notebooks import whole_notebooks


def _mistake(case: tuple[str, int]) -> str:
    name, seed = case
    answer, advice = (RIGHT[name], "") if name in RIGHT else WRONG[name]
    marks = mark_trusted(answer, seed, stop_at_fault=name in WRONG).marks
    faults = " ".join(fault for mark in marks.values() for fault in mark.faults)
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
    cases = [(n, s) for s, n in itertools.product(range(options.seeds), [*RIGHT, *WRONG])]
    mistakes = []
    with multiprocessing.get_context("spawn").Pool() as pool:
        for mistake in tqdm(pool.imap_unordered(_mistake, cases), total=len(cases), mininterval=5):
            if mistake:
                mistakes.append(mistake.split()[0])
                tqdm.write(mistake)
    print(f"{len(RIGHT)} right and {len(WRONG)} wrong answers, {options.seeds} seeds:")
    print(
        f"{mistakes.count('LOST')} right ones lost marks, {mistakes.count('MISSED')} wrong ones were missed,"
    )
    print(f"and {mistakes.count('ADVICE')} were caught with other advice than expected.")
    if not whole_notebooks() or {"LOST", "MISSED"} & set(mistakes):
        sys.exit(1)
