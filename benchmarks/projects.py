"""A first try at each of lesson 9's projects, to show that it fits a laptop.

Each takes the variables that the lesson leaves, and gives a result beside its control.
"""

import os
import tempfile
import time
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
from scipy.linalg import orthogonal_procrustes
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import w2vlab
from benchmarks.saved_results import ROOT

Lesson = dict[str, Any]
Found = dict[str, float]


def no_labels(lesson: Lesson) -> Found:
    names, (_, x_test) = lesson["names"], lesson["inputs"]["your vectors"]
    said = names[(x_test @ lesson["encode"](names).T).argmax(1)]
    return {"by name": np.mean(said == lesson["test"].topics), "one label": lesson["mine"][0]}


def chosen_labels(lesson: Lesson) -> Found:
    x_train, x_test = lesson["inputs"]["your vectors"]
    central = KMeans(35, random_state=0).fit_transform(x_train).argmin(0)
    random = np.random.default_rng(0).permutation(len(x_train))[:35]
    return {
        name: lesson["fit"](x_train, chosen).score(x_test, lesson["test"].topics)
        for name, chosen in (("central", central), ("random", random))
    }


def one_bit(lesson: Lesson) -> Found:
    signs = w2vlab.WordVectors(np.sign(lesson["vectors"].matrix), lesson["corpus"])
    after, before = lesson["three_scores"](signs, lesson["corpus"]), lesson["scores"]["fast, 100%"]
    return {f"{test}, share kept": after[test] / before[test] for test in after}


def hidden_bias(lesson: Lesson) -> Found:
    vectors = lesson["vectors"]
    unit, way = vectors.unit(slice(1, 10_001)), vectors["she"] - vectors["he"]
    leans = unit @ (way := way / np.linalg.norm(way))
    ends = np.argsort(leans)[np.r_[:500, -500:0]]
    cleaned, sides = (unit - np.outer(leans, way))[ends], leans[ends] > 0
    return {
        name: cross_val_score(LogisticRegression(), cleaned, labels).mean()
        for name, labels in (
            ("found", sides),
            ("shuffled", np.random.default_rng(0).permutation(sides)),
        )
    }


def two_texts(lesson: Lesson) -> Found:
    corpus = lesson["corpus"]
    halves = [_trained_on([corpus.words[i] for i in ids]) for ids in np.array_split(corpus.ids, 2)]
    again = w2vlab.extras.train_fast(corpus, seed=1, progress=False)[0]
    found = {}
    for name, pair in (("two halves", halves), ("two seeds", (lesson["vectors"], again))):
        shared = [word for word in corpus.words[1:5_000] if all(word in one for one in pair)]
        first, second = (one.unit([one.id_of(word) for word in shared]) for one in pair)
        found[name] = (first @ orthogonal_procrustes(first, second)[0] * second).sum(1).mean()
    return found


def phrases(lesson: Lesson) -> Found:
    corpus = lesson["corpus"]
    ids, counts, size = np.asarray(corpus.ids, np.int64), corpus.counts, len(corpus.words)
    pairs, times = np.unique(ids[:-1] * size + ids[1:], return_counts=True)
    surprise = (times - 10) * len(ids) / counts[pairs // size] / counts[pairs % size]
    words = [corpus.words[i] for i in ids]
    joined = Counter[str]()
    for place in np.flatnonzero(np.isin(ids[:-1] * size + ids[1:], pairs[surprise > 100])):
        if words[place]:
            words[place : place + 2] = words[place] + words[place + 1], ""
            joined[words[place]] += 1
    vectors = _trained_on(words)
    return {"phrases": len(joined), "with a vector": sum(one in vectors for one in joined)}


def _trained_on(words: list[str]) -> w2vlab.WordVectors:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "text.txt")).write_text(" ".join(words), "utf-8")
        return w2vlab.extras.train_fast(w2vlab.extras.load_for_fast(path), progress=False)[0]


PROJECTS = [no_labels, chosen_labels, one_bit, hidden_bias, two_texts, phrases]


def try_all(options: Namespace) -> None:
    if options.corpus:
        os.environ["W2VLAB_CORPUS"] = str(Path(options.corpus).resolve())
    os.chdir(options.out)
    lesson: Lesson = {"__name__": "lesson"}
    for cell in nbformat.read(next(ROOT.glob("solutions/09_*.ipynb")), as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, lesson)
    for project in PROJECTS:
        start, found = time.perf_counter(), project(lesson)
        results = ", ".join(f"{name} {value:.3g}" for name, value in found.items())
        print(f"{project.__name__}: {time.perf_counter() - start:.0f} s; {results}")
