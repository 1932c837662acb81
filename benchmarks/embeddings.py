"""Run lesson 8 on a long corpus, report its time and memory, and save its results.

    python -m benchmarks.embeddings wiki17m.zip

It needs the extra `pretrained`, and downloads the lesson's model.
"""

import os
import resource
import sys
import time
from pathlib import Path
from typing import Annotated, Any

import nbformat
import numpy as np
import typer

from benchmarks.saved_results import ROOT, write_rounded

LESSON = ROOT / "solutions" / "08_modern_embeddings.ipynb"
SAVED = ROOT / "w2vlab" / "extras" / "saved-embeddings.json"
VARIABLES = ["methods", "subwords", "alike", "first_layer", "star", "found", "search"]


def record(names: dict[str, Any], corpus: Path) -> dict[str, Any]:
    """What is saved of the variables that the lesson leaves."""
    if not names["model"]:
        raise typer.BadParameter('The model did not load. Run: pip install ".[pretrained]"')
    follows_pmi = {name: np.corrcoef(names["pmi"], d)[0, 1] for name, d in names["dots"].items()}
    return {
        "corpus": corpus.stem,
        "words": len(names["corpus"].ids),
        "model": names["MODEL"],
        "command": f"python -m benchmarks.embeddings {corpus.name}",
        "results": {name: names[name] for name in VARIABLES} | {"follows_pmi": follows_pmi},
    }


def main(corpus: Annotated[Path, typer.Argument(exists=True)], out: Path = SAVED) -> None:
    os.environ["W2VLAB_CORPUS"] = str(corpus)
    start, names = time.perf_counter(), {}
    for cell in nbformat.read(LESSON, as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    write_rounded(record(names, corpus), out)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 2 ** (20 if sys.platform == "darwin" else 10)
    seconds = time.perf_counter() - start
    print(f"\n{seconds:.0f} s, {time.process_time():.0f} s of CPU time, {megabytes:,.0f} MB")


if __name__ == "__main__":
    typer.run(main)
