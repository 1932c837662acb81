"""CBOW's short training run, and the band of curves that the solution gives in it."""

import ast
import hashlib
import json
import zlib
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from autograder.tasks.word2vec import retraining
from w2vlab import LabError
from w2vlab._support.files import replacing
from w2vlab.recipes import Recipe

BAND_FILE = Path(__file__).with_name("reference.json")
RECIPE = Recipe(
    vocabulary_size=retraining.GRADING.vocabulary_size,
    embed_size=32,
    num_sampled=5,
    batch_size=256,
    steps=2_000,
    report_every=200,
    learning_rate=6.0,
    momentum=0.0,
)
# Narrower than skip-gram's: the grader draws the noise, so right classes differ only by the seed.
CURVE_MARGIN = 0.02
_SEEDS = range(1_000, 1_006)


def load_band(solution: str) -> dict[str, Any]:
    band = json.loads(BAND_FILE.read_text(encoding="utf-8")) if BAND_FILE.exists() else {}
    if band.get("made_from") != _fingerprint(solution):
        raise LabError(
            "CBOW's reference curve is stale: its solution, its training run or the sample has "
            "changed since it was made. Regenerate it with `make reference` (or `w2vlab reference`)."
        )
    return band


def write_band(solution: str) -> Path:
    from autograder.tasks.cbow.probe import record_training
    from autograder.tasks.word2vec.probe import HANDOUT_IMPORTS

    namespace: dict[str, Any] = {"__name__": "reference"}
    exec(HANDOUT_IMPORTS + solution, namespace)
    ids = retraining.grading_corpus().ids
    runs = [record_training(namespace["CBOW"], ids, RECIPE, seed) for seed in _SEEDS]
    for run in runs:
        if "losses" not in run:
            raise LabError(f"CBOW's solution does not train. {run.get('error', '')}")
    curves = [run["losses"] for run in runs]
    scores = [retraining.neighbor_score(retraining.neighbor_lists(r["embedding"])) for r in runs]
    band = {
        "steps": list(range(RECIPE.report_every, RECIPE.steps + 1, RECIPE.report_every)),
        "low": np.min(curves, 0).round(3).tolist(),
        "high": np.max(curves, 0).round(3).tolist(),
        "neighbors": round(min(scores), 3),
        "runs": len(runs),
        "made_from": _fingerprint(solution),
    }
    with replacing(BAND_FILE) as scratch:
        scratch.write_text(json.dumps(band, indent=1) + "\n", encoding="utf-8")
    return BAND_FILE


def _fingerprint(solution: str) -> str:
    probe = ast.parse(Path(__file__).with_name("probe.py").read_text(encoding="utf-8"))
    run = [n for n in probe.body if getattr(n, "name", "") in ("record_training", "_batches")]
    code = "\n".join(map(ast.unparse, [ast.parse(solution), *run]))
    # Python versions print brackets and quotes differently, so those are left out.
    code = code.translate(str.maketrans("", "", "()'\""))
    text = zlib.crc32((resources.files("w2vlab") / "data" / "sample.txt.xz").read_bytes())
    made_from = (code, asdict(RECIPE), text, retraining.WORD_GROUPS)
    return hashlib.sha256(repr(made_from).encode()).hexdigest()[:16]
