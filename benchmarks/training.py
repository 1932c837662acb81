"""Reading a corpus and training on it."""

import functools
import tempfile
import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from benchmarks.measure import Cost, measure
from w2vlab._support.figures import BLUE, GREEN, ORANGE, new_figure
from w2vlab._support.text import read_words, text_files
from w2vlab.corpus import load_corpus, locate
from w2vlab.extras.export import save_word2vec
from w2vlab.extras.fast import FAST, load_for_fast, train_fast
from w2vlab.plots import curve_figure, published_curve, tsne_figure
from w2vlab.recipes import LECTURE
from w2vlab.training import Run
from w2vlab.vectors import WordVectors


@functools.cache
def _source(corpus: str | None) -> tuple[str, str]:
    name, path = locate(corpus or "text8", fallback=corpus is None)
    print(load_corpus(path))
    return name, str(path.resolve())


def _baseline(*arguments: object, **environment: str) -> Cost:
    cost = measure("-m", "benchmarks.baselines", *arguments, **environment)
    return replace(cost, seconds=float(cost.last_line))


def _train(recipe: str, path: object, out: Path, **environment: str) -> Cost:
    (out / "checkpoint.pt").unlink(missing_ok=True)
    return measure(
        "-m",
        "autograder",
        "train",
        "--recipe",
        recipe,
        "--corpus",
        path,
        "--out",
        out,
        **environment,
    )


def _scores(file: Path) -> tuple[float, float, float]:
    vectors = KeyedVectors.load_word2vec_format(file, binary=True)
    analogy = vectors.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)[0]
    wordsim, simlex = (
        vectors.evaluate_word_pairs(datapath(f))[1][0] for f in ("wordsim353.tsv", "simlex999.txt")
    )
    return 100 * analogy, wordsim, simlex


def _described(scores: tuple[float, float, float]) -> str:
    return "analogies {:.1f}%, WordSim-353 {:.3f}, SimLex-999 {:.3f}".format(*scores)


def corpus(options: Namespace) -> None:
    path = _source(options.corpus)[1]
    theirs = _baseline("whole_text", path)
    with tempfile.TemporaryDirectory() as cache:
        first, cached = (_baseline("our_corpus", path, W2VLAB_CACHE=cache) for _ in range(2))
    print(f"the lecture's way: {theirs}")
    print(f"ours:              {first} ({theirs.seconds / first.seconds:.2f} times as fast)")
    print(f"ours, cached:      {cached.seconds:.2f} s, {cached.megabytes:.0f} MB")


def lecture(options: Namespace) -> None:
    (name, path), out = _source(options.corpus), options.out / "lecture"
    text = replace(load_corpus(path), name=name)
    dense, ours = _baseline("dense_step", path), _train("lecture", path, out)
    steps, losses = np.loadtxt(out / "curve.csv", delimiter=",", skiprows=1, unpack=True)
    print(f"dense Nesterov: {1000 * dense.seconds:.1f} ms a step, {dense.megabytes:.0f} MB")
    print(
        f"ours, whole command: {ours} ({dense.seconds * steps[-1] / ours.seconds:.0f} times as fast)"
    )
    if text.recipe == LECTURE:
        gaps = np.abs(losses / published_curve()[1] - 1)
        print(
            f"from the published text8 curve: {gaps.mean():.1%} on average, {gaps.max():.1%} at most"
        )
    print(_described(_scores(out / "vectors.bin")))
    matrix = KeyedVectors.load_word2vec_format(out / "vectors.bin", binary=True).vectors
    vectors = WordVectors(np.vstack([matrix[:1], matrix]), text)  # the file has no row for UNK
    curve_figure(Run(name, list(steps), list(losses)), True).savefig(
        options.out / "curve.png", dpi=110
    )
    tsne_figure(vectors).savefig(options.out / "tsne.png", dpi=100)


def fast(options: Namespace) -> None:
    (name, path), out = _source(options.corpus), options.out / "fast"
    ours = _train("fast", path, out)
    points = {"w2vlab, whole command": [(ours.seconds, _scores(out / "vectors.bin"))]}
    print(
        f"ours, whole command: {ours}; {_described(points['w2vlab, whole command'][0][1])}",
        flush=True,
    )
    for kind in ("skip-gram", "CBOW"):
        theirs, scores = (
            _baseline("gensim", path, kind, out / "other.bin"),
            _scores(out / "other.bin"),
        )
        points[f"gensim {kind}, training only"] = [(theirs.seconds, scores)]
        ratio = theirs.seconds / ours.seconds
        print(
            f"gensim {kind}: {theirs} (ours is {ratio:.1f} times as fast); {_described(scores)}",
            flush=True,
        )
    efforts = points["w2vlab at effort ⅛, ¼ and ½, training only"] = []
    for effort in (0.125, 0.25, 0.5):
        text, start = load_for_fast(path), time.perf_counter()
        vectors, _ = train_fast(text, replace(FAST, effort=effort), progress=False)
        seconds = time.perf_counter() - start
        save_word2vec(vectors, out / "other.bin")
        efforts.append((seconds, _scores(out / "other.bin")))
        print(f"effort {effort}: {seconds:.1f} s; {_described(efforts[-1][1])}", flush=True)

    figure, panels = new_figure(8, 4, columns=2)
    for column, (axes, label) in enumerate(
        zip(panels, ["analogies, %", "WordSim-353"], strict=True)
    ):
        styles = zip(["*", "s", "D", ".-"], [BLUE, ORANGE, GREEN, BLUE], [13, 8, 7, 7], strict=True)
        for (title, runs), (marker, color, size) in zip(points.items(), styles, strict=True):
            times, values = [run[0] for run in runs], [run[1][column] for run in runs]
            axes.semilogx(times, values, marker, color=color, markersize=size, label=title)
        axes.set(xlabel="seconds (log scale)", ylabel=label)
        axes.xaxis.set_major_formatter("{x:g}")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(f"Quality against time (corpus: {name})")
    figure.savefig(options.out / "quality.png", dpi=110)
    print(f"Drew {options.out / 'quality.png'}")


def scale(options: Namespace) -> None:
    """The fast recipe on the corpus, and on ten copies of it in a row."""
    path, costs = _source(options.corpus)[1], []
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            text, words = Path(folder, "copies.txt"), 0
            with text.open("w", encoding="utf-8") as file:
                for piece in read_words(text_files(Path(path)) * copies):
                    words += len(piece)
                    file.write(" ".join(piece) + "\n")
            _baseline("our_corpus", text, W2VLAB_CACHE=folder)
            costs.append((_train("fast", text, Path(folder), W2VLAB_CACHE=folder), 4 * words / 1e6))
    (short, short_ids), (long, long_ids) = costs
    print(f"once: {short}; ten times: {long} ({long.seconds / short.seconds:.1f} times as long)")
    print(
        f"memory grew by {long.megabytes - short.megabytes:.0f} MB, "
        f"the word ids by {long_ids - short_ids:.0f} MB"
    )
