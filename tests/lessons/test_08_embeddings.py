import json
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import torch

from benchmarks import embeddings as command
from w2vlab.extras import embedding_results
from w2vlab.extras.comparisons import effects, saved_results

SAVED = saved_results(embedding_results.FILE)["results"]
NEAR = "0 < abs(i - j) <= window"
PIECES = "[padded[start : start + n] for start in range(len(padded) - n + 1)]"
SLIPS = [
    ("co_occurrences", "1 / abs(i - j)", "1", "not 1"),
    ("co_occurrences", NEAR, "0 < j - i <= window", "left too"),
    ("co_occurrences", NEAR, "0 < i - j <= window", "right too"),
    ("co_occurrences", "<= window", "< window", "Include `window`"),
    ("co_occurrences", "(size, size)", "(size, size), int", "use floats"),
    ("co_occurrences", "+=", "=", "come again"),
    ("co_occurrences", NEAR, f"{NEAR} and center != target", "not its word"),
    ("co_occurrences", "<= window", "<= 2", "not the number 2"),
    ("co_occurrences", "0 < ", "", "distance is 0"),
    ("co_occurrences", "[center, target]", "[i, j]", "not places"),
    ("ppmi", ".clamp(min=0)", "", "That is the PMI"),
    ("ppmi", "min=0", "max=0", "lower limit"),
    ("ppmi", " / counts.sum()", "", "Multiply by N, the sum"),
    ("ppmi", ".log()", "", "log is missing"),
    ("ppmi", ".log()", ".log2()", "natural log"),
    ("ppmi", ", keepdim=True", "", "keepdim"),
    ("ppmi", "counts / by_chance", "by_chance / counts", "upside down"),
    ("ppmi", "(counts / by_chance).log().clamp(min=0)", "max(0, counts.log())", "clamp"),
    ("ppmi", ".clamp(min=0)", " * (counts > by_chance)", "is nan"),
    ("ppmi", "(counts / by_chance).log().clamp(min=0)", "torch.max(0, counts.log())", "clamp"),
    (
        "co_occurrences",
        "for j, target in enumerate(ids):",
        "for j, target in [(n, ids[n]) for n in range(i - window, len(ids))]:",
        "wraps round",
    ),
    (
        "info_nce",
        "grid.logsumexp(1) - grid.diag()",
        "-(grid.diag().exp() / grid.exp().sum(1)).log()",
        "overflowed",
    ),
    ("ngrams", '"<" + word + ">"', "word", "around the word"),
    ("ngrams", " - n + 1", " - n", "last piece"),
    ("ngrams", "len(padded)", "len(word)", "marked word"),
    ("ngrams", " - n + 1", "", "fewer than n"),
    ("ngrams", "n + 1)", "n + 1)[::n]", "overlap"),
    ("ngrams", PIECES, f"list(dict.fromkeys({PIECES}))", "twice"),
    ("ngrams", "padded = ", "n = 3; padded = ", "not 3"),
    ("glove_loss", "counts.log()", "counts", "log of the count"),
    ("glove_loss", "((counts / 100) ** 0.75).clamp(max=1)", "min(1, counts)", "Python's min"),
    ("glove_loss", ".clamp(max=1)", "", "A weight cannot be above 1."),
    ("glove_loss", "max=1", "min=1", "1 is the upper limit, not the lower one."),
    ("glove_loss", " ** 0.75", "", "The power 3/4 is missing."),
    ("glove_loss", "trust * ", "", "Multiply each squared error by its weight."),
    ("glove_loss", ".sum()", ".mean()", "Add the cells up. Do not take their mean."),
    ("glove_loss", " ** 2", "", "Square each error."),
    (
        "glove_loss",
        "trust * (scores - counts.log())",
        "(trust * (scores - counts.log()))",
        "Square only the error, not its weight.",
    ),
    ("glove_loss", ".sum()", "", "Add the cells up, to get one number."),
    ("info_nce", " / temperature", "", "Divide the cosines by the temperature."),
    ("info_nce", "/ temperature", "* temperature", "Divide by the temperature. Do not multiply."),
    (
        "info_nce",
        "F.normalize(first, dim=1) @ F.normalize(second, dim=1)",
        "first @ second",
        "Those are dot products. Give each row the length 1.",
    ),
    (
        "info_nce",
        "F.normalize(second, dim=1)",
        "second",
        "Give the rows of `second` the length 1 too.",
    ),
    (
        "info_nce",
        "F.normalize(first, dim=1)",
        "first",
        "Give the rows of `first` the length 1 too.",
    ),
    ("info_nce", "dim=1", "dim=0", "Normalise the rows (dim=1), not the columns."),
    (
        "info_nce",
        "logsumexp(1)",
        "logsumexp(0)",
        "Each row of `first` chooses, so sum along its row.",
    ),
    ("info_nce", ".mean()", ".sum()", "Take the mean over the batch, not the sum."),
    ("info_nce", ".mean()", "", "These are the rows' losses. Return their mean."),
    ("info_nce", "return (", "return -(", "The loss is minus the log-probability."),
    (
        "info_nce",
        "grid.logsumexp(1)",
        "(grid - 1e9 * torch.eye(3)).logsumexp(1)",
        "The real partner belongs in the sum too.",
    ),
    (
        "info_nce",
        "grid.logsumexp(1) - grid.diag()",
        "F.cross_entropy(grid.softmax(1), torch.arange(3))",
        "cross_entropy takes scores. It does the softmax itself.",
    ),
    ("info_nce", "logsumexp(1)", "exp().sum(1).log()", "overflowed"),
    ("info_nce", "/ temperature", "/ 0.5", "fixed number"),
    ("info_nce", ".mean()", ".mean().detach()", "detach"),
    ("info_nce", ".mean()", ".mean().item()", ".item()"),
]
# The table, two of its columns, a score, and which way it goes from the first column to the
# second: on the sample, and in the saved result. None is where the lesson claims nothing.
CLAIMS = [
    ("methods", "skip-gram", "SVD", "analogies %", None, -1),
    ("methods", "skip-gram", "SVD", "topics %", None, -1),
    ("methods", "skip-gram", "GloVe", "WordSim", -1, -1),
    ("methods", "skip-gram", "GloVe", "analogies %", -1, -1),
    ("subwords", "words", "pieces", "syntactic %", 1, 1),
    ("subwords", "words", "pieces", "semantic %", None, -1),
    ("subwords", "words", "pieces", "topics %", None, -1),
]
MODEL_CELLS = ["import transformers", "def look_at_table", "def star_cosines", "draw_senses"]
SEARCH_CELLS = ["def pretrained", "def ranks", "my_question"]


def without_transformers(run_lesson, *corpus):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "transformers", None)
        return run_lesson("08", *corpus)


@pytest.fixture(scope="module")
def lesson(run_lesson):
    return without_transformers(run_lesson)


@pytest.fixture
def rerun(lesson):
    """Run some cells again. The lesson's variables are put back after the test."""
    with mock.patch.dict(lesson.namespace, lesson.cells[-1].names) as names:

        def run(*texts, **changed):
            names.update(changed)
            for text in texts:
                exec(lesson.cell(text).source, names)
            return names

        yield run


def came_first(search):
    return {name: list(ranks.values()).count(1) for name, ranks in search.items()}


@pytest.mark.parametrize(("exercise", "old", "new", "hint"), SLIPS)
def test_a_slip_is_refused_with_its_own_hint(lesson, exercise, old, new, hint):
    assert hint in lesson.hint(exercise, lesson.edited(exercise, old, new))


@pytest.mark.parametrize(("table", "first", "second", "score", "here", "saved"), CLAIMS)
def test_a_method_does_what_the_lesson_says(lesson, table, first, second, score, here, saved):
    for results, direction in [(lesson[table], here), (SAVED[table], saved)]:
        assert direction is None or effects(results, first, second)[score].direction == direction


def test_counting_keeps_up_and_pieces_have_a_price(lesson):
    for methods in (lesson["methods"], SAVED["methods"]):
        assert effects(methods, "skip-gram", "SVD")["WordSim"].direction >= 0
    svd = effects(SAVED["methods"], "skip-gram", "SVD")
    assert all(svd[score].after > 0.7 * svd[score].before for score in svd if "%" in score)
    assert 0.5 < svd["CPU seconds"].after / svd["CPU seconds"].before < 2
    cost = effects(SAVED["subwords"], "words", "pieces")["CPU seconds"]
    assert cost.after > 3 * cost.before
    assert len(lesson["piece_to_id"]) > 3 * lesson["V"]


def test_the_quick_code_agrees_with_the_exercises_and_the_picture(lesson):
    toy = lesson["count_pairs"](np.array([0, 1, 2, 2, 3]), 4, 2)
    assert toy.toarray().tolist() == lesson["toy_counts"]
    ids = np.random.default_rng(0).integers(9, size=60)
    counts, sparse = lesson["co_occurrences"](ids, 9, 5), lesson["count_pairs"](ids, 9)
    assert sparse.toarray() == pytest.approx(counts, abs=1e-5)
    ppmi = lesson["ppmi"](torch.tensor(counts)).numpy()
    assert lesson["ppmi_matrix"](sparse).toarray() == pytest.approx(ppmi, abs=1e-5)
    assert lesson["pieces"]("tea")[1:] == [p for n in (3, 4, 5) for p in lesson["ngrams"]("tea", n)]


def test_cells_are_drawn_in_proportion_to_gloves_weight(lesson):
    counts = torch.tensor([1.0, 20, 100, 400])
    weights = np.array([lesson["glove_loss"](x.log() + 1, x) for x in counts])
    cells = lesson["draw_cells"](SimpleNamespace(data=counts.numpy(), nnz=4), 200_000, 0)
    assert np.bincount(cells) / 200_000 == pytest.approx(weights / weights.sum(), abs=0.01)


def test_ppmi_keeps_what_is_special(lesson):
    counts, ppmi = lesson["part"].values()
    assert lesson["X"].nnz < lesson["V"] ** 2 / 10
    assert np.count_nonzero(counts[:, :2]) > 4
    assert ppmi[:, :2].max() < 1
    assert ppmi.argmax(1).tolist() == [2, 3, 4, 5]


def test_all_three_follow_the_pmi_and_glove_most_closely(lesson):
    r = {name: np.corrcoef(lesson["pmi"], dots)[0, 1] for name, dots in lesson["dots"].items()}
    for found in (r, SAVED["follows_pmi"]):
        assert 0.2 < found["SVD"] < found["skip-gram"] < found["GloVe"]
    highest = lesson["pmi"] > np.quantile(lesson["pmi"], 0.95)
    assert lesson["dots"]["SVD"][highest].mean() < 0.5 * lesson["pmi"][highest].mean()


def test_glove_is_given_a_fair_run():
    glove = effects(SAVED["methods"], "SVD", "GloVe")
    assert glove["WordSim"].after > 0.5
    assert all(glove[one].after > 0.9 * glove[one].before for one in ("grammar %", "topics %"))
    assert all(glove[one].direction == -1 for one in ("WordSim", "analogies %"))


def test_an_error_of_ones_own_gets_no_hint_about_something_else(lesson):
    said = lesson.attempt(
        "info_nce", lesson.edited("info_nce", "grid.logsumexp(1)", "F.logsumexp(grid, 1)")
    )
    assert "has no attribute 'logsumexp'" in said
    assert "Hint" not in said


def test_pieces_place_unseen_words_by_their_spelling(lesson):
    near = {
        word: lesson["nearest_by_pieces"](word)
        for word in ["goverment", "universitty", "astrobiologist", "langauge"]
    }
    assert not any(word in lesson["by_words"] for word in near)
    assert lesson["nearest_by_pieces"]("Goverment") == near["goverment"]
    assert near["goverment"][0].startswith("govern")
    assert "university" in near["universitty"]
    assert all("olog" in word for word in near["astrobiologist"][:2])
    assert "gauge" in near["langauge"]
    assert "language" not in near["langauge"]
    for alike in (lesson["alike"], SAVED["alike"]):
        assert alike["pieces"] > 2 * alike["words"]


def test_the_best_score_is_the_log_ratio_plus_a_constant(lesson):
    assert np.ptp((lesson["s"].data - lesson["log_ratio"]).numpy()) < 0.01


def test_training_finds_more_partners_and_the_pretrained_model_most_answers(lesson):
    for found in (lesson["found"], SAVED["found"]):
        assert found["before"] > 4 / 64
        assert found["after"] > found["before"] + 0.03
    assert all(3 <= count < 10 for count in came_first(lesson["search"]).values())
    saved = came_first(SAVED["search"])
    assert saved["pretrained"] == 10
    assert min(saved.values()) >= 6
    for ranks in (lesson["search"]["skip-gram"], SAVED["search"]["skip-gram"]):
        assert ranks["Who won the battle?"] == 1 < ranks["Do I need an umbrella?"]
    assert "umbrella" in lesson["no_vector"]
    for pair in lesson["answer_to"].items():
        asked, answer = (set(text[:-1].lower().split()) for text in pair)
        assert asked & answer <= {"the", "an", "is"}


@pytest.mark.parametrize("answer", [None, mock.Mock(side_effect=NotImplementedError), torch.dist])
def test_only_a_right_info_nce_is_trained_with(lesson, rerun, answer):
    names = rerun("def built_in", info_nce=answer or lesson["info_nce"])
    assert names["loss_of"] is names["built_in" if answer else "info_nce"]


def test_without_the_package_saved_results_name_their_source(lesson):
    assert "not installed" in lesson.cell("import transformers").printed
    for text in ("def look_at_table", "draw_senses", "def ranks"):
        printed = lesson.cell(text).printed
        assert "SAVED RESULT" in printed
        assert lesson["MODEL"] in printed
    assert "saved result" in lesson.cell("draw_senses").shown[0]["text/plain"]
    assert SAVED["star"]["sentences"] == lesson["star_sentences"]
    assert list(SAVED["search"]["pretrained"]) == lesson["questions"]


def test_a_download_that_fails_leads_to_the_saved_results(rerun, monkeypatch, capsys):
    offline = mock.Mock()
    offline.AutoModel.from_pretrained.side_effect = OSError
    monkeypatch.setitem(sys.modules, "transformers", offline)
    assert rerun(*MODEL_CELLS)["star"] == SAVED["star"]
    assert "Are you offline?" in capsys.readouterr().out


def test_the_real_model_gives_what_is_said_and_saved(rerun, capsys, tmp_path):
    pytest.importorskip("transformers")
    names = rerun(*MODEL_CELLS, *SEARCH_CELLS)
    assert names["model"], capsys.readouterr().out
    assert isinstance(names["model"].get_input_embeddings(), torch.nn.Embedding)
    assert names["model"].config.num_hidden_layers == 6
    table, last = map(np.array, names["star"]["cosines"].values())
    across = last[:3, 3:].max()
    assert table.min() > 0.9999
    assert min(last[:3, :3].min(), last[3:, 3:].min()) > across + 0.05

    fresh = json.loads(json.dumps(command.record(names, tmp_path / "text.zip")))["results"]
    assert fresh.keys() == SAVED.keys()
    assert fresh["first_layer"] == SAVED["first_layer"]
    assert fresh["search"]["pretrained"] == SAVED["search"]["pretrained"]
    assert np.array([table, last]) == pytest.approx(
        np.array([*SAVED["star"]["cosines"].values()]), abs=0.01
    )

    names["star_sentences"] = ["The star exploded.", "The star smiled."]
    assert names["star_cosines"]()["cosines"]["after the last layer"][0][1] > across + 0.1


def test_it_fits_a_phone_and_runs_on_another_language(lesson, run_lesson, foreign_corpus):
    foreign = without_transformers(run_lesson, foreign_corpus)
    assert not lesson.wide_tables()
    assert not foreign.wide_tables()
    assert "nan" not in foreign.printed
    assert "none of its pieces" in foreign.printed
    assert "SAVED RESULT on wiki17m" in foreign.cell('show_methods("methods"').printed
    assert set(came_first(foreign["search"]).values()) == {0}
    assert "knows none of these words" in foreign.cell("my_question").printed
