import numpy as np
import pytest
import torch

SUM = "unit[a] - unit[b] + unit[c]"
PATH = "(scores * turns).sigmoid().prod()"
SLIPS = [
    ("mean_vector", "mean(dim=1)", "sum(dim=1)", "the sum"),
    ("mean_vector", "dim=1", "dim=0", "dim 0"),
    ("mean_vector", "dim=1", "dim=2", "dim 2"),
    ("mean_vector", ".mean(dim=1)", "[:, 0]", "first word"),
    ("mean_vector", "mean(dim=1)", "sum(dim=1) / 2", "fixed 2"),
    ("solve_analogy", "[a, b, c]", "[]", "Leave out a, b and c"),
    ("solve_analogy", "[a, b, c]", "[b, c]", "Leave out a too"),
    ("solve_analogy", "[a, b, c]", "[a, c]", "Leave out b too"),
    ("solve_analogy", "[a, b, c]", "[a, b]", "Leave out c too"),
    ("solve_analogy", SUM, "unit[b] - unit[a] + unit[c]", "signs of a and b"),
    ("solve_analogy", SUM, "unit[a] + unit[b] - unit[c]", "signs of b and c"),
    ("solve_analogy", SUM, "unit[a] - unit[b] - unit[c]", "a - b - c"),
    ("solve_analogy", SUM, "unit[a] + unit[b] + unit[c]", "a + b + c"),
    ("solve_analogy", SUM, f"-({SUM})", "farthest"),
    ("solve_analogy", SUM, "unit[a]", "a alone"),
    ("solve_analogy", SUM, "unit[b]", "b alone"),
    ("solve_analogy", SUM, "unit[c]", "c alone"),
    ("solve_analogy", SUM, "unit[a] + unit[c]", "Subtract b too"),
    ("solve_analogy", SUM, "unit[a] - unit[b]", "Add c too"),
    ("solve_analogy", SUM, "unit[c] - unit[b]", "Add a too"),
    ("solve_analogy", "closeness.argmax", "closeness[closeness > -9].argmax", "Deleting rows"),
    ("solve_analogy", "argmax", "max", "not the cosine"),
    ("path_probability", " * turns", "", "Use the turns"),
    ("path_probability", PATH, "(scores.sigmoid() * turns).prod()", "inside"),
    ("path_probability", "* turns", "* -turns", "swapped"),
    ("path_probability", "prod", "sum", "do not add"),
    ("path_probability", "sigmoid().prod()", "sum().sigmoid()", "their sum"),
    ("path_probability", "sigmoid().prod()", "prod().sigmoid()", "multiply after"),
    ("path_probability", "prod()", "prod().log()", "the log"),
    ("path_probability", ".prod()", "", "single turns"),
]


@pytest.mark.parametrize(("exercise", "old", "new", "hint"), SLIPS)
def test_a_slip_is_refused_with_its_own_hint(lesson, exercise, old, new, hint):
    assert hint in lesson.hint(exercise, lesson.edited(exercise, old, new))


def test_an_analogy_may_be_solved_by_sorting(lesson):
    code = """
        def solve_analogy(unit, a, b, c):
            cosines = F.cosine_similarity(unit, unit[a] - unit[b] + unit[c])
            return next(i for i in cosines.argsort(descending=True).tolist() if i not in (a, b, c))
    """
    assert "Correct" in lesson.attempt("solve_analogy", code)


def test_windows_stay_in_a_story(lesson):
    windows = lesson["story_windows"](["aaaaaa", "bb", "bbxbbb"], {"a": 1, "b": 2})
    assert windows.tolist() == [[1] * 5, [1] * 5, [2] * 5]


def test_skip_grams_loss_is_higher(lesson):
    assert lesson["losses"]["skip-gram", 1] > lesson["losses"]["CBOW", 1] + 0.05


def test_relations_are_directions_but_an_input_is_usually_nearest(lesson):
    asked = len(lesson["asked"])
    for kind, learned in lesson["vectors"].items():
        baseline = lesson["parallel"](learned, lesson["random_pairs"])
        for pairs in lesson["relations"].values():
            assert baseline + 0.08 < lesson["parallel"](learned, pairs) < 0.8
        assert lesson["right"][kind] > asked / 10
        assert lesson["input_wins"][kind] > asked * 0.7


def test_the_tree_is_a_distribution(lesson):
    assert sum(lesson["chances"]) == pytest.approx(1, 1e-5)
    assert min(lesson["chances"]) > 0


def test_only_negative_sampling_without_a_bias_differs_from_nce(lesson):
    assert lesson["gaps"]["with a bias"] < 1e-3
    assert lesson["gaps"]["without a bias"] > 0.3


def test_the_compared_layer_learns_no_bias_and_the_plain_class_still_does(lesson):
    def bias_gradient(make):
        layer = make(np.array([5, 50, 20, 15]))
        layer(torch.ones(2, 60), torch.tensor([1, 2])).backward()
        return layer.table.weight.grad.to_dense()[:, -1]

    assert not bias_gradient(lesson["layers"]["negative sampling"]).any()
    assert bias_gradient(lesson["NegativeSampling"]).any()


def test_only_the_full_softmax_becomes_costly(lesson):
    """The lesson shows times. A test counts their cause: the numbers that a step must update."""

    def updated(layer, size):
        model = lesson["LogLinear"](10_000_000 // np.arange(1, size + 1), layer, sparse=True)
        words = torch.arange(5 * 64).view(64, 5)
        model(words[:, :4], words[:, 4]).backward()
        grads = [p.grad for p in model.parameters() if p.grad is not None]
        return sum((g._values() if g.is_sparse else g).numel() for g in grads)

    small, *_, large = lesson["sizes"]
    softmax, *others = (
        updated(one, large) / updated(one, small) for one in lesson["layers"].values()
    )
    assert softmax > 30
    assert max(others) < 2
    assert all(len(times) == len(lesson["sizes"]) for times in lesson["times"].values())


def test_cheap_layers_match_the_softmax_and_a_shift_mends_negative_sampling(lesson):
    runs = lesson["results"]
    for layer in ("hierarchical softmax", "NCE", "with a shift"):
        assert abs(np.mean(runs[layer]) - np.mean(runs["full softmax"])) < 8
        assert min(runs[layer]) > max(runs["negative sampling"]) + 4
    assert min(runs["negative sampling"]) > max(runs["after one step"]) + 8


def test_tables_fit_a_phone(lesson):
    assert not lesson.wide_tables()


def test_it_runs_on_a_text_that_is_not_english(run_lesson, foreign_corpus):
    lesson = run_lesson("06", foreign_corpus)
    assert lesson["corpus"].name == foreign_corpus.name
    assert "he, his, she, her" in " ".join(lesson.cell("draw_offsets").printed.split())
    assert "too few English words" in lesson.cell("def compare").printed
