"""What we compare with. Each is a process of its own; one that times itself prints that last."""

import ast
import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from w2vlab._support.text import read_words


def whole_text(path: str) -> None:
    """The lecture's way to a vocabulary: every word as a string, then a list of ids."""
    import zipfile

    start = time.perf_counter()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            words = archive.read(archive.namelist()[0]).decode().split()
    else:
        words = [word for piece in read_words(Path(path)) for word in piece]
    id_of = {word: i for i, (word, _) in enumerate(Counter(words).most_common(49_999), 1)}
    assert [id_of.get(word, 0) for word in words]
    print(time.perf_counter() - start)


def our_corpus(path: str) -> None:
    start = time.perf_counter()
    from w2vlab.corpus import load_corpus

    load_corpus(path)
    print(time.perf_counter() - start)


def dense_step(path: str) -> None:
    """One step with dense gradients and Nesterov momentum."""
    import torch

    from w2vgrade.word2vec.samplers import PLAIN
    from w2vlab.corpus import load_corpus
    from w2vlab.noise import noise_distribution
    from w2vlab.pairs import pair_batches

    corpus, namespace = (
        load_corpus(path),
        {"torch": torch, "nn": torch.nn, "F": torch.nn.functional},
    )
    recipe, noise_dist = corpus.recipe, noise_distribution(corpus.counts)
    exec(PLAIN, namespace)
    model = namespace["Word2Vec"](
        len(corpus.words), recipe.embed_size, recipe.num_sampled, noise_dist
    )  # type: ignore[operator]
    optimizer = torch.optim.SGD(model.parameters(), lr=1, momentum=0.1, nesterov=True)
    batches, times = pair_batches(corpus.ids, recipe.window, recipe.batch_size), []
    for _ in range(45):
        times.append(time.perf_counter())
        optimizer.zero_grad()
        model(*next(batches)).backward()
        optimizer.step()
    print((times[-1] - times[4]) / 40)


def lesson_function(name: str) -> Callable[..., Any]:
    """A function of lesson 4, as a student reads it there."""
    (lesson,) = (Path(__file__).parents[1] / "solutions").glob("04_*.ipynb")
    namespace: dict = {"__name__": "lesson"}
    for cell in json.loads(lesson.read_bytes())["cells"]:
        for node in ast.parse("".join(cell["source"])).body if cell["cell_type"] == "code" else []:
            if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
                exec(ast.unparse(node), namespace)
    return namespace[name]


def lesson_model(path: str, maker: str, out: str) -> None:
    """Lesson 4's full run, with the model that its function `maker` builds."""
    from w2vgrade.commands.train import write_results
    from w2vlab import WordVectors, load_corpus, train

    corpus = load_corpus(path)
    model = lesson_function(maker)(corpus.counts, corpus.recipe)
    with tempfile.TemporaryDirectory() as folder:
        run = train(model, corpus, checkpoint=Path(folder, "run.pt"), device="cpu")
    write_results(WordVectors(model.layers[0].table, corpus), run, Path(out))


def gensim(path: str, kind: str, out: str) -> None:
    """gensim at its fastest, reading from a file of lines. Only training is timed."""
    from gensim.models import Word2Vec

    settings = {"sg": 1} if kind == "skip-gram" else {"sg": 0, "alpha": 0.05}
    model = Word2Vec(
        vector_size=128, sample=1e-4, max_final_vocab=50_000, workers=os.cpu_count(), **settings
    )
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for piece in read_words(Path(path)):
            for start in range(0, len(piece), 1_000):
                print(*piece[start : start + 1_000], file=file)
        file.flush()
        model.build_vocab(corpus_file=file.name)
        began = time.perf_counter()
        model.train(corpus_file=file.name, total_words=model.corpus_total_words, epochs=5)
        seconds = time.perf_counter() - began
    model.wv.save_word2vec_format(out, binary=True)
    print(seconds)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
