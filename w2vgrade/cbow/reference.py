"""CBOW's short training run, and the band of curves that the solution gives in it."""

import ast
import zlib
from dataclasses import asdict
from importlib import resources
from pathlib import Path

from pydantic import TypeAdapter

from labcheck import LabError
from labcheck.files import replacing
from w2vgrade.shared import retraining
from w2vgrade.shared.handout import defined_in
from w2vgrade.shared.reference import Reference, stamp
from w2vgrade.shared.threads import one_thread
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
_STORED = TypeAdapter(Reference)


def load_band(solution: str) -> Reference:
    band = _STORED.validate_json(BAND_FILE.read_bytes()) if BAND_FILE.exists() else None
    if not band or band.made_from != _stamp(solution):
        raise LabError(
            "CBOW's reference curve is stale: its solution, its training run or the sample has "
            "changed since it was made. Regenerate it with `make reference` (or `w2vlab reference`)."
        )
    return band


def write_band(solution: str) -> Path:
    from w2vgrade.cbow.record import record_training

    model_class = defined_in(solution, "CBOW")
    with one_thread():
        runs = [record_training(model_class, retraining.short_run(RECIPE), seed) for seed in _SEEDS]
    band = retraining.reference_of(runs, RECIPE, _stamp(solution))
    with replacing(BAND_FILE) as scratch:
        scratch.write_bytes(_STORED.dump_json(band, indent=1, exclude_defaults=True) + b"\n")
    return BAND_FILE


def _stamp(solution: str) -> str:
    recorder = ast.parse(Path(__file__).with_name("record.py").read_bytes())
    run = [n for n in recorder.body if getattr(n, "name", "") in ("record_training", "_batches")]
    text = zlib.crc32((resources.files("w2vlab") / "data" / "sample.txt.xz").read_bytes())
    return stamp(ast.parse(solution).body + run, asdict(RECIPE), text, retraining.WORD_GROUPS)
