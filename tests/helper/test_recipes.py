from dataclasses import replace

import pytest

import w2vlab
from w2vlab.recipes import LECTURE, SMALL, recipe_for


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "w2vlab.ini"


def test_a_term_changes_each_recipe_apart(settings):
    assert (recipe_for(10**7), recipe_for(10**5)) == (LECTURE, SMALL)
    settings.write_text(
        "[recipe.long]\nsteps = 40_000\nlearning_rate = 0.5\nshuffle = true\n"
        "[Recipe.Short]\nVocabulary_Size = 300  # fewer\n"
    )
    assert recipe_for(10**7) == replace(LECTURE, steps=40_000, learning_rate=0.5, shuffle=True)
    assert w2vlab.load_corpus("sample").recipe == replace(SMALL, vocabulary_size=300)


@pytest.mark.parametrize(
    "line", ["width = 8", "steps = 1.5", "steps = 0", "shuffle = maybe", "learning_rate = inf"]
)
def test_a_bad_line_is_named(settings, line):
    settings.write_text(f"[recipe.short]\n{line}")
    with pytest.raises(w2vlab.LabError, match=f"^{line.split()[0]} "):
        recipe_for(1_000)
