import pytest

from w2vlab.extras.comparisons import beyond_chance, effects, show_change

ROWS = ("+ centring", "+ normalised start")  # in the saved result, the grammar score goes up


def ladder(*rows):
    return {name: [{"grammar %": n} for n in runs] for name, runs in zip(ROWS, rows, strict=True)}


@pytest.mark.parametrize(
    ("before", "after", "direction"),
    [
        ([1, 2, 3], [4, 5, 6], 1),
        ([4, 5, 6], [1, 2, 3], -1),
        ([1, 2, 3], [3, 4, 5], 0),
        ([1], [50], 0),
        ([float("nan")] * 2, [1, 2], 0),
    ],
)
def test_only_a_change_beyond_twice_the_spread_has_a_direction(before, after, direction):
    assert effects(ladder(before, after), *ROWS)["grammar %"].direction == direction


@pytest.mark.parametrize(("after", "saved"), [([3, 4, 5], True), ([7, 8, 9], False)])
def test_a_saved_result_is_shown_only_for_an_unclear_effect(corpus, capsys, after, saved):
    show_change(ladder([1, 2, 3], after), *ROWS, corpus)
    assert ("SAVED RESULT on wiki17m" in capsys.readouterr().out) == saved


def test_a_word_is_beyond_chance_only_on_one_side_for_every_seed():
    words = {"above": [2, 3], "below": [-2, -3], "both": [-2, 2], "once": [0, 2]}
    assert beyond_chance({"words": words, "chance": [-1, 1]}) == ["above", "below"]
