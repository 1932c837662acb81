import re

import nbformat
import numpy as np
import pytest
from support import ROOT

from benchmarks import projects
from labcheck.ids import StudentId

COPY = "torch.tensor(matrix)"
SLIPS = [
    ("sentence_vector", " / np.linalg.norm(total)", "", "by its length"),
    ("sentence_vector", "np.linalg.norm(total)", "weights.sum()", "sum of the weights"),
    ("sentence_vector", "np.linalg.norm(total)", "len(rows)", "number of words"),
    ("sentence_vector", "weights[:, None] * ", "", "by its weight"),
    ("sentence_vector", "sum(0)", "sum(1)", "axis 0"),
    ("sentence_vector", "[:, None]", "", "one weight"),
    ("pretrained_layer", ", freeze=frozen", "", "Pass `freeze`"),
    ("pretrained_layer", "=frozen", "=not frozen", "means the same"),
    ("pretrained_layer", COPY, "torch.from_numpy(matrix)", "shares its memory"),
    ("pretrained_layer", COPY, "matrix", "needs a tensor"),
]


@pytest.mark.parametrize(("exercise", "old", "new", "hint"), SLIPS)
def test_a_slip_is_refused_with_its_own_hint(lesson, exercise, old, new, hint):
    assert hint in lesson.hint(exercise, lesson.edited(exercise, old, new))


def test_the_sentences_are_whole_and_the_test_set_is_apart(lesson):
    train, test = lesson["train"], lesson["test"]
    assert (len(train.texts), len(test.texts), len(lesson["names"])) == (701, 303, 7)
    assert not set(train.texts) & set(test.texts)
    assert lesson["topics"].words_of("It's 42.") == ["it", "s", "four", "two"]


def test_encode_is_the_exercise(lesson):
    vectors, text = lesson["vectors"], lesson["example"]
    ids = lesson["topics"].ids_of(text, vectors)
    expected = lesson["sentence_vector"](vectors.unit(ids), lesson["weights"][ids])
    assert lesson["encode"]([text])[0] == pytest.approx(expected, abs=1e-4)


def test_vectors_lead_far_with_few_labels_and_less_with_all(lesson):
    mine, counted, random = lesson["curves"].values()
    gaps = mine.mean(1) - counted.mean(1)
    assert gaps[:3].min() > 0.1
    assert gaps[-1] < gaps[-2] < gaps[2]
    assert gaps[-1] < gaps[:3].min()
    assert (random.mean(1) < counted.mean(1)).all()
    assert mine[0].std() > 0.02 > mine[-1].std()
    assert len(lesson["usable"]["your vectors"]) > 4 * len(lesson["usable"]["word counts"])


def test_quick_tests_predict_the_order_but_not_the_size(lesson):
    assert min(lesson["agreement"].values()) > 0.7
    early, full, lecture = (
        lesson["scores"][n] for n in ("fast, 10%", "fast, 100%", "lecture's recipe")
    )
    topics, _, analogies = (full[test] / early[test] for test in full)
    assert analogies - 1 > 3 * (topics - 1)
    assert lecture["topics, 5 labels %"] < early["topics, 5 labels %"] - 10


def test_the_start_matters_more_than_fine_tuning(lesson):
    frozen, tuned, random_frozen, random_tuned = lesson["tuning"].values()
    assert random_tuned[0] < min(frozen[0], tuned[0]) - 0.15
    assert random_tuned[1] < min(frozen[1], tuned[1])
    assert tuned[0] < frozen[0] + 0.02
    assert random_tuned[1] - random_frozen[1] > 3 * max(tuned[1] - frozen[1], 0.02)


def test_order_negation_and_unknown_words_are_not_seen(lesson):
    assert lesson["order"][0] == pytest.approx(lesson["order"][1], abs=1e-4)
    assert np.ptp(lesson["negation"], axis=0).max() < 0.1
    assert "no vector for: pickleball" in lesson.printed
    assert lesson["unknown"][1] == pytest.approx(lesson["ask"]("She is good at")[0], abs=1e-4)


def test_a_name_can_change_the_topic(lesson):
    assert lesson["changed"] > 0
    weights = dict(zip(lesson["corpus"].words, lesson["weights"], strict=True))
    assert weights["mary"] > 0.8 > weights["he"]


@pytest.mark.parametrize("project", projects.PROJECTS)
def test_each_project_can_be_done(lesson, project):
    found = project(lesson.cells[-1].names)
    assert len(found) > 1
    assert np.isfinite(list(found.values())).all()


def test_the_investigations_example_runs(lesson, capsys):
    question = nbformat.read(ROOT / "w2vgrade/written/cells.ipynb", 4).cells[-2].source
    (code,) = re.findall(r"(?s)```python(.*?)```", question)
    names = {
        "w2vlab": lesson["w2vlab"],
        "corpus": lesson["course"],
        "seed": StudentId("007").seed(0),
    }
    exec(code, names)
    assert len({run.similarity("north", "south") for run in names["runs"]}) == 3


def test_it_fits_a_phone_and_runs_on_another_language(lesson, run_lesson, foreign_corpus):
    assert not lesson.wide_tables()
    assert "nan" not in run_lesson("09", foreign_corpus).printed.split()
