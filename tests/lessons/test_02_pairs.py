import numpy as np
import pytest
import torch

from w2vlab.pairs import pairs_around

SIGNATURES = {
    "encode": "encode(text, ids)",
    "cbow_examples": "cbow_examples(w, window)",
    "chance_of_pair": "chance_of_pair(d, n)",
}
SLIPS = [
    ("encode", "[ids[w] for w in text if w in ids]", "Do not drop"),
    ("encode", "[ids.get(w) for w in text]", "Tell `get`"),
    ("encode", "[ids.get(w, 'UNK') for w in text]", "not the word"),
    ("encode", "[ids.get(w, -1) for w in text]", "UNK is 0"),
    ("encode", "[words.index(w) if w in words else 0 for w in text]", "Use the argument"),
    ("encode", "[ids[w] for w in text]", "not in the vocabulary"),
    ("cbow_examples", "[(c, context_of(w, i, window)) for i, c in enumerate(w)]", "context first"),
    (
        "cbow_examples",
        "[(context_of(w, i, window), w[i]) for i in range(1, len(w) - 1)]",
        "Keep the",
    ),
    ("cbow_examples", "[(context_of(w, i, window), i) for i in range(len(w))]", "not its place"),
    ("cbow_examples", "[(context_of(w, i, 1), c) for i, c in enumerate(w)]", "Use the argument"),
    (
        "cbow_examples",
        "[(context_of(w, w.index(c), window), c) for c in w]",
        "only the first place",
    ),
    ("chance_of_pair", "(n - d) / n", "equal to the distance"),
    ("chance_of_pair", "d / n", "more often, not less"),
    ("chance_of_pair", "1 / n", "one reach"),
    ("chance_of_pair", "(n - d + 1) // n", "not with //"),
    ("chance_of_pair", "(5 - d) / 4", "Use the argument"),
]
PAIRED = "zip(center_batches, target_batches, strict=True)"
BATCH_SLIPS = [
    (PAIRED, "zip(target_batches, center_batches)", "centers first"),
    ("append(ids[place])", "append(place)", "not a place"),
    (PAIRED, "zip(center_batches[:-1], target_batches)", "Keep the last batch"),
    ("split(batch_size)", "split(99)", "Cut the pairs"),
    ("place, reach)", "place, max(reaches))", "its own reach"),
    ("place, reach)", "place, 1)", "its own reach"),
    (PAIRED, "torch.tensor([centers, targets]).T.split(batch_size)", "not a list of pairs"),
    ("tensor(targets)", "tensor(targets)[:, None]", "must be 1-D"),
    (
        "context_of(ids, place, reach)",
        "ids[max(0, place - reach) : place + reach + 1]",
        "own target",
    ),
    ("return ", "", "`return` missing"),
    ("torch.tensor", "torch.Tensor", "Use torch.tensor"),
    (PAIRED, "zip(map(list, center_batches), map(list, target_batches))", "Use torch.tensor"),
    ("split(batch_size)", "split(3)", "same places"),
]


@pytest.mark.parametrize(("exercise", "answer", "advice"), SLIPS)
def test_each_slip_gets_its_hint(lesson, exercise, answer, advice):
    assert advice in lesson.hint(exercise, f"def {SIGNATURES[exercise]}: return {answer}")


@pytest.mark.parametrize(("old", "new", "advice"), BATCH_SLIPS)
def test_each_slip_in_making_batches_gets_its_hint(lesson, old, new, advice):
    assert advice in lesson.hint("make_batches", lesson.edited("make_batches", old, new))


def test_every_exercise_has_slips(lesson):
    assert set(lesson.exercises) == {"make_batches", *(exercise for exercise, *_ in SLIPS)}


def test_the_helper_makes_the_pairs_that_the_exercise_makes(lesson, corpus):
    ids, reaches = corpus.ids[:50], np.random.default_rng(0).integers(1, 4, 50)
    ((centers, targets),) = lesson["make_batches"](ids.tolist(), reaches.tolist(), 1_000)
    assert np.array_equal(
        torch.stack([centers, targets]), pairs_around(ids, np.arange(50), reaches)
    )


def test_unk_is_most_words_but_little_text(lesson):
    assert lesson["dropped_words"] > 0.5
    assert lesson["dropped_text"] < 0.2


def test_counts_follow_zipfs_law(lesson):
    assert lesson["slope"] == pytest.approx(-1, abs=0.15)


def test_close_words_are_paired_more_often(lesson):
    chances = [lesson["offsets"][distance] / lesson["length"] for distance in range(1, 6)]
    assert chances == pytest.approx([1, 0.8, 0.6, 0.4, 0.2], abs=0.02)


def test_a_center_has_three_targets_on_average(lesson):
    assert "3.0 pairs" in lesson.printed


def test_tables_fit_a_phone(lesson):
    assert not lesson.wide_tables()


def test_it_runs_on_a_text_that_is_not_english(run_lesson, foreign_corpus):
    foreign = run_lesson("02", foreign_corpus)
    first_word = foreign_corpus.read_text("utf-8").split()[0]
    assert first_word in foreign.cell("sliding_window").shown[0]["text/plain"]
