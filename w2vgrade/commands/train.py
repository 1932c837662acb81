"""`w2vlab train`: run a recipe, and write its curve and vectors."""

from pathlib import Path
from typing import Any

import torch

from labcheck import LabError
from labcheck.files import replacing
from w2vlab.corpus import Corpus, load_corpus, tokenizer_named
from w2vlab.extras.export import save_word2vec
from w2vlab.extras.fast import load_for_fast, recipe_for_effort, train_fast
from w2vlab.training import Run, pick_device, train
from w2vlab.vectors import WordVectors


def train_recipe(
    recipe: str,
    source: str | None,
    out: Path,
    seed: int,
    course_file: Path | None,
    effort: float = 1.0,
    device: str | None = None,
    **reading: Any,
) -> None:
    """`reading` is for `load_corpus`. `effort` multiplies the fast recipe's work."""
    if recipe != "fast" and effort != 1:
        raise LabError("--effort is for --recipe fast. The lecture's recipe has a fixed length.")
    settings, chosen = recipe_for_effort(effort), pick_device(device)
    reading = {name: value for name, value in reading.items() if value}
    if "tokenizer" in reading:
        reading["tokenizer"] = tokenizer_named(reading["tokenizer"])
    out.mkdir(parents=True, exist_ok=True)
    checkpoint = out / "checkpoint.pt"
    # Without --corpus this acts as a notebook does. A corpus that was named is never swapped.
    if recipe == "fast":
        corpus = load_for_fast(source, fallback=source is None, **reading)
        print(corpus, flush=True)
        vectors, run = train_fast(corpus, settings, seed=seed, device=chosen)
    else:
        corpus = load_corpus(source, fallback=source is None, **reading)
        print(f"{corpus}\n{corpus.recipe}", flush=True)
        vectors, run = _train_lecture(corpus, checkpoint, seed, course_file, chosen)
    write_results(vectors, run, out)
    if recipe == "lecture":
        checkpoint.unlink()
    print(f"{run}\nWrote {out / 'curve.csv'} and {out / 'vectors.bin'}.")


def write_results(vectors: WordVectors, run: Run, out: Path) -> None:
    points = "".join(
        f"{step},{loss:.4f}\n" for step, loss in zip(run.steps, run.losses, strict=True)
    )
    with replacing(out / "curve.csv") as scratch:
        scratch.write_text(f"step,loss\n{points}", encoding="utf-8")
    save_word2vec(vectors, out / "vectors.bin")


def _train_lecture(
    corpus: Corpus, checkpoint: Path, seed: int, course_file: Path | None, device: torch.device
) -> tuple[WordVectors, Run]:
    from autograder.course.loading import load_course
    from autograder.course.sources import assignment
    from w2vgrade.word2vec.reference import build_model, reference_class
    from w2vlab.selfcheck.probe import find_weights
    from w2vlab.selfcheck.problem import small_problem

    model_class = reference_class(assignment(load_course(course_file)))
    # The solution may call its embedding matrix anything, so a small copy shows which it is.
    small = find_weights(model_class, small_problem(0))
    assert small.inputs
    name = next(name for name, p in small.model.named_parameters() if p is small.inputs.tensor)
    model = build_model(model_class, corpus, seed)
    run = train(model, corpus, seed=seed, checkpoint=checkpoint, device=device)
    return WordVectors(model.get_parameter(name), corpus), run
