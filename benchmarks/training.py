"""Reading a corpus and training on it."""

import functools
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.ticker import LogLocator

from benchmarks.measure import Cost, measure
from w2vlab._support.figures import BLUE, GREEN, ORANGE, new_figure
from w2vlab._support.sources import locate
from w2vlab._support.text import read_words
from w2vlab.corpus import load_corpus
from w2vlab.plots import curve_figure, published_curve, tsne_figure
from w2vlab.recipes import LECTURE
from w2vlab.training import Run
from w2vlab.vectors import WordVectors

LONG_EFFORT = 10  # the long run, which should end within the time of gensim's skip-gram
Scores = tuple[float, float, float]  # analogies in %, WordSim-353, SimLex-999


@functools.cache
def _source(corpus: str | None) -> tuple[str, str]:
    name, path = locate(corpus or "text8", fallback=corpus is None)
    print(load_corpus(path))
    return name, str(path.resolve())


def _baseline(*arguments: object, **environment: str) -> Cost:
    cost = measure("-m", "benchmarks.baselines", *arguments, **environment)
    return replace(cost, seconds=float(cost.last_line))


def _train_fast(path: object, out: Path, effort: float = 1, **environment: str) -> Cost:
    options = ["--recipe", "fast", "--corpus", path, "--out", out, "--effort", effort]
    return measure("-m", "autograder", "train", *options, "--device", "cpu", **environment)


def _scores(file: Path) -> Scores:
    from gensim.models import KeyedVectors
    from gensim.test.utils import datapath

    vectors = KeyedVectors.load_word2vec_format(file, binary=True)
    analogy = vectors.evaluate_word_analogies(datapath("questions-words.txt"), 30_000)[0]
    wordsim, simlex = (
        vectors.evaluate_word_pairs(datapath(f))[1][0] for f in ("wordsim353.tsv", "simlex999.txt")
    )
    return 100 * analogy, wordsim, simlex


def _described(scores: Scores) -> str:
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
    """The lecture's recipe through both models of lesson 4, against the lecture's dense step."""
    from gensim.models import KeyedVectors

    (name, path), out = _source(options.corpus), options.out / "lecture"
    text = replace(load_corpus(path), name=name)
    dense = _baseline("dense_step", path)
    print(f"dense Nesterov: {1000 * dense.seconds:.1f} ms a step, {dense.megabytes:.0f} MB")
    step = measure("-m", "benchmarks.floors", "lecture_step", path).last_line
    products, rest, loop = (1000 * float(seconds) for seconds in step.split())
    print(
        f"a plain step: {products:.2f} ms in three products, {rest:.2f} in the rest of the model, "
        f"{loop:.2f} in the loop; at most {1000 * dense.seconds / (products + rest):.0f} times "
        "as fast with a loop that took no time"
    )
    for title, maker in [("plain", "make_model"), ("each center once", "make_fast_model")]:
        ours = measure("-m", "benchmarks.baselines", "lesson_model", path, maker, out)
        steps, losses = np.loadtxt(out / "curve.csv", delimiter=",", skiprows=1, unpack=True)
        # A machine's speed drifts, so the dense step is timed on both sides of each run.
        before, dense = dense, _baseline("dense_step", path)
        dense_step = (before.seconds + dense.seconds) / 2
        print(
            f"lesson 4's model, {title}, whole run: {ours} "
            f"({dense_step * steps[-1] / ours.seconds:.0f} times as fast as "
            f"{1000 * dense_step:.0f} ms a dense step)"
        )
        if text.recipe == LECTURE:
            gaps = np.abs(losses / published_curve()[1] - 1)
            print(
                f"  from the published text8 curve: {gaps.mean():.1%} on average, "
                f"{gaps.max():.1%} at most"
            )
        else:
            print("  no distance from the published curve: this corpus gets a smaller recipe")
        print(f"  {_described(_scores(out / 'vectors.bin'))}", flush=True)
    matrix = KeyedVectors.load_word2vec_format(out / "vectors.bin", binary=True).vectors
    vectors = WordVectors(np.vstack([matrix[:1], matrix]), text)  # the file has no row for UNK
    curve_figure(Run(name, list(steps), list(losses)), True).savefig(
        options.out / "curve.png", dpi=110
    )
    tsne_figure(vectors).savefig(options.out / "tsne.png", dpi=100)


def fast(options: Namespace) -> None:
    """The fast recipe at several efforts, against gensim."""
    (name, path), out = _source(options.corpus), options.out / "fast"
    ours, theirs = {}, {}
    for effort in (0.25, 0.5, 1, LONG_EFFORT):
        cost, scores = _train_fast(path, out, effort), _scores(out / "vectors.bin")
        ours[effort] = cost, scores
        print(f"ours, effort {effort}, whole command: {cost}; {_described(scores)}", flush=True)
    for kind in ("skip-gram", "CBOW"):
        cost, scores = _baseline("gensim", path, kind, out / "peer.bin"), _scores(out / "peer.bin")
        theirs[kind] = cost, scores
        print(f"gensim {kind}, training only: {cost}; {_described(scores)}", flush=True)

    peer_cost, peer_scores = theirs["skip-gram"]
    print("against gensim's skip-gram:")
    for title, effort in [("the fast recipe", 1), (f"--effort {LONG_EFFORT}", LONG_EFFORT)]:
        cost, scores = ours[effort]
        print(
            f"  {title}: {peer_cost.seconds / cost.seconds:.1f} times as fast "
            f"({cost.seconds / peer_cost.seconds:.0%} of its time), "
            f"{cost.megabytes:.0f} MB against {peer_cost.megabytes:.0f}; "
            f"analogies {scores[0]:.1f}% against {peer_scores[0]:.1f}%, "
            f"WordSim-353 {scores[1]:.3f} against {peer_scores[1]:.3f}"
        )
    series = {f"w2vlab at effort {', '.join(map(str, ours))}; whole command": [*ours.values()]}
    series |= {f"gensim {kind}, training only": [run] for kind, run in theirs.items()}
    _draw_quality(series, name, options.out / "quality.png")


def _draw_quality(series: dict[str, list[tuple[Cost, Scores]]], name: str, file: Path) -> None:
    figure, panels = new_figure(8, 4, columns=2)
    styles = [("o-", BLUE), ("s", ORANGE), ("D", GREEN)]
    for column, label in enumerate(["analogies, %", "WordSim-353"]):
        axes = panels[column]
        for (title, runs), (marker, color) in zip(series.items(), styles, strict=True):
            points = np.array([(cost.seconds, scores[column]) for cost, scores in runs])
            axes.semilogx(*points.T, marker, color=color, label=title)
        axes.set(xlabel="seconds (log scale)", ylabel=label)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(f"Quality against time (corpus: {name})")
    figure.savefig(file, dpi=110)
    print(f"Drew {file}")


def scale(options: Namespace) -> None:
    """The fast recipe on the corpus, and on ten copies of it in a row."""
    path, costs = _source(options.corpus)[1], []
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            text, words = Path(folder, "copies.txt"), 0
            with text.open("w", encoding="utf-8") as file:
                for piece in (one for _ in range(copies) for one in read_words(Path(path))):
                    words += len(piece)
                    file.write(" ".join(piece) + "\n")
            _baseline("our_corpus", text, W2VLAB_CACHE=folder)
            costs.append((_train_fast(text, Path(folder), W2VLAB_CACHE=folder), 4 * words / 1e6))
    (short, short_ids), (long, long_ids) = costs
    print(f"once: {short}; ten times: {long} ({long.seconds / short.seconds:.1f} times as long)")
    print(
        f"memory grew by {long.megabytes - short.megabytes:.0f} MB, "
        f"the word ids by {long_ids - short_ids:.0f} MB"
    )
