"""Keep every run of training, and find the one that the same code and settings made."""

import glob
import itertools
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch import nn

from w2vlab import LabError
from w2vlab._support.checkpoints import load_checkpoint, save_checkpoint
from w2vlab._support.model_fingerprint import code_fingerprint, format_1_fingerprint
from w2vlab.corpus import Corpus
from w2vlab.recipes import Recipe
from w2vlab.selfcheck.student import current_student


class RunFile:
    """`path` holds the current run. Earlier ones lie beside it and are never overwritten."""

    def __init__(
        self,
        path: Path,
        model: nn.Module,
        corpus: Corpus,
        recipe: Recipe,
        optimizer: str,
        seed: int,
    ) -> None:
        self.path, self.model, self.steps = path, model, recipe.steps
        self.identity = {
            "model": code_fingerprint(model),
            "corpus": zlib.crc32(corpus.counts.tobytes()),
            "word order": zlib.crc32(corpus.ids.tobytes()),
            "recipe": asdict(recipe) | {"steps": None},  # asking for more steps continues a run
            "optimizer": optimizer,
            "seed": seed,
        }

    def resume(self) -> dict[str, Any] | None:
        """The furthest saved state of this very run, if there is one. Make room for it."""
        best: dict[str, Any] = {}
        best_path, changed = None, list[str]()
        for path, saved in _runs_at(self.path):
            differences = self._differences(saved)
            changed = differences if path == self.path else changed
            if not differences and saved["step"] > best.get("step", 0):
                best_path, best = path, saved
                if best["step"] == self.steps:
                    break
        if best_path != self.path and self.path.exists():
            what = " and ".join(changed) or "number of steps"
            what = what.replace("seed", "seed (or your student id)") if current_student() else what
            so = "an earlier run is taken up" if best else "training starts again"
            print(f"The {what} changed, so {so}. The old run is now {_set_aside(self.path)}.")
        if best_path:
            best_path.replace(self.path)
            if best.get("steps", best["step"]) == best["step"] < self.steps:
                print(
                    f"The finished run of {best['step']:,} steps is kept as {_set_aside(self.path)}."
                )
            if "model_now" in best:
                self.identity["model"] = best["identity"]["model"]
        return best or None

    def save(self, **state: Any) -> None:
        # A class may change its own values as it trains, a count of steps for example.
        now = code_fingerprint(self.model)
        save_checkpoint(self.path, identity=self.identity, model_now=now, steps=self.steps, **state)

    def _differences(self, saved: dict[str, Any]) -> list[str]:
        theirs, ours = dict(saved.get("identity", {})), dict(self.identity)
        if "model_now" not in saved:
            ours["model"] = format_1_fingerprint(self.model)
        elif saved["model_now"] == ours["model"]:
            theirs["model"] = ours["model"]
        if "model_now" not in saved or theirs["corpus"] != ours["corpus"]:
            del ours["word order"]
        changed = [key for key in ours if theirs.get(key) != ours[key]]
        if not changed and saved["step"] > self.steps:
            return ["number of steps"]
        return changed


def _runs_at(path: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The run that is saved at `path`, then those that were set aside, one in memory at a time."""
    if path.exists():
        yield path, load_checkpoint(path)
    for earlier in sorted(path.parent.glob(f"{glob.escape(path.stem)}.previous*{path.suffix}")):
        with suppress(LabError):  # a damaged old run must not stop a new one
            yield earlier, load_checkpoint(earlier)


def _set_aside(path: Path) -> Path:
    """Rename mine.pt to mine.previous.pt, or to the first free one of mine.previous-2.pt, ..."""
    marks = itertools.chain([".previous"], (f".previous-{n}" for n in itertools.count(2)))
    names = (path.with_stem(path.stem + mark) for mark in marks)
    return path.rename(next(name for name in names if not name.exists()))
