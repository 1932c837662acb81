"""Whole notebooks: prove each one in a real kernel, then mark it in the sandbox."""

import os
import tempfile
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from tqdm import tqdm

from autograder.authoring.execution import execute
from autograder.course.loading import load_course
from autograder.course.markers import marker_of
from benchmarks.notebooks_ways import RIGHT_WAYS, WRONG_WAYS, Way
from tests.support import CLASS_COLUMNS, asked
from w2vgrade.shared.curves import corpus_bands
from w2vlab.selfcheck.bands import Band

MOST_IN_REVIEW = 0.05
# Every notebook trains to its curve's first point. The loss there depends strongly on the
# correction term and on the reduction.
_TRAINING = """\
from dataclasses import replace
model = {build}
history = w2vlab.train(model, corpus, replace(corpus.recipe, steps={steps}), progress=False)
print(history.losses[0])"""


def whole_notebooks(names: Collection[str] = ()) -> bool:
    """Whether the targets are met."""
    course = load_course()
    marker = marker_of(course)
    ways = {n: way for n, way in (RIGHT_WAYS | WRONG_WAYS).items() if n in names or not names}

    def verdict(name: str) -> str:
        way, is_right = ways[name], name in RIGHT_WAYS
        content = _run(name, way, corpus_bands(course)["sample"])
        result = marker.mark(content, modules=way.modules)
        marks = [result.marks[column] for column in CLASS_COLUMNS]
        if doubt := " ".join(map(asked, marks)).strip():
            tqdm.write(f"in review: {name}: {doubt}")
            return "review" if is_right else ""
        if all(mark.credit == 1 for mark in marks) != is_right:
            tqdm.write(f"WRONG MARK: {name}: {marks}")
            return "wrong"
        return ""

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        verdicts = list(tqdm(pool.map(verdict, ways), total=len(ways), mininterval=5))
    right, doubted = len(ways.keys() & RIGHT_WAYS), verdicts.count("review")
    print(f"{right} right and {len(ways) - right} wrong notebooks, each run in a kernel first:")
    print(f"{verdicts.count('wrong')} wrong marks with status graded (target: 0), and")
    print(f"{doubted} right ones in review (target: at most {MOST_IN_REVIEW:.0%} of {right}).")
    return "wrong" not in verdicts and doubted <= MOST_IN_REVIEW * right


def _run(name: str, way: Way, band: Band) -> bytes:
    """The notebook as handed in. A right one must pass its self-check and train as the solution does."""
    check = "w2vlab.check_model(Word2Vec)" if way.self_check else ""
    training = _TRAINING.format(build=way.build, steps=band.steps[0])
    parts = [way.start, way.cells, check, training, way.after]
    sources = [cell for part in parts if part for cell in part.split("# %%\n")]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    for cell in notebook.cells:
        if name in WRONG_WAYS or cell.source not in (check, training):
            cell.metadata.tags = ["raises-exception"]
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(f"# Synthetic: {name}"))
    with tempfile.TemporaryDirectory() as folder:
        for file, text in (way.modules | way.installed).items():
            Path(folder, file).parent.mkdir(exist_ok=True)
            Path(folder, file).write_text(text, encoding="utf-8")
        notebook = execute(notebook, Path(folder), OMP_NUM_THREADS="1", W2VLAB_CORPUS="sample")
    for cell in notebook.cells:
        if cell.source == training and name in RIGHT_WAYS:
            loss = float(cell.outputs[-1].text.split()[-1])
            if not 0.9 * band.low[0] < loss < 1.1 * band.high[0]:
                raise SystemExit(f"{name} is not right: its first loss is {loss}.")
        for old, new in way.edited.items():
            cell.source = cell.source.replace(old, new)
    return nbformat.writes(notebook).encode()
