import itertools
import re

import ipywidgets
import numpy as np
import pytest

from w2vlab import WordVectors
from w2vlab.corpus import corpus_from_words
from w2vlab.extras import explorer

WORDS = ["king", "man", "woman", "don", "e-mail", "<b>", "$x$", *(f"word{n}" for n in range(40))]


@pytest.fixture(scope="module")
def vectors():
    matrix = np.random.default_rng(0).normal(size=(len(WORDS) + 1, 8))
    return WordVectors(matrix, corpus_from_words("toy", WORDS))


@pytest.fixture
def opened(vectors, monkeypatch):
    """The explorer's output, text box and answer area, for "king"."""
    shown = []
    monkeypatch.setattr("IPython.get_ipython", lambda: True)
    monkeypatch.setattr("IPython.display.display", lambda data, raw: shown.append(data))
    # As in ipywidgets 7, which Colab has.
    monkeypatch.delattr(ipywidgets.Widget, "_repr_mimebundle_", raising=False)
    boxes, make_box = [], ipywidgets.VBox
    monkeypatch.setattr(ipywidgets, "VBox", lambda parts: boxes.append(parts) or make_box(parts))
    explorer.explore(vectors, "king")
    box, _, area = boxes[0]
    return shown[0], box, area


def listed(page):
    return re.findall(r"<li[^>]*>(\S+) (\S+)</li>", page)


def test_a_ranked_list_is_under_the_map_with_or_without_a_kernel(vectors, opened):
    output, _, area = opened
    assert output["text/html"].startswith(area.value)
    assert area.value.index("<img") < area.value.index("<ol")
    assert output["application/vnd.jupyter.widget-view+json"]["model_id"]
    expected = [f"{cosine:.2f}" for _, cosine in vectors.neighbors("king", 20)]
    assert [cosine for _, cosine in listed(area.value)] == expected


@pytest.mark.parametrize(
    "query",
    [
        "King - man + woman",
        "king – man + woman",
        "king—man+woman",
        "king+woman−man",
        " king -man +woman ",
        "ｋｉｎｇ－ｍａｎ＋ｗｏｍａｎ",
    ],
)
def test_an_analogy_is_read_as_typed(vectors, query):
    answer = explorer._answer(vectors, query, 5)
    assert answer.found == vectors.analogy("king", "man", "woman")


@pytest.mark.parametrize(
    ("query", "asked"),
    [
        ("don't", ["don"]),
        ("Don’t", ["don"]),
        ("e-mail", ["e-mail"]),
        ("e-mail – man + don't", ["e-mail", "man", "don"]),
    ],
)
def test_a_word_is_read_as_typed(vectors, query, asked):
    answer = explorer._answer(vectors, query, 5)
    assert answer.asked == asked
    assert ("is read as don" in answer.title) == ("don" in asked)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "Type one word"),
        ("king man", "Type one word"),
        ("king - man", "Type one word"),
        ("king - + man", "Type one word"),
        ("king + man + woman", "Type one word"),
        ("kingg", "Close spellings: king"),
        ("king - <i> + man", "&lt;i&gt;"),
    ],
)
def test_a_bad_query_is_explained_as_text(opened, query, message):
    _, box, area = opened
    box.value = query
    assert message in area.value
    assert "<i>" not in area.value


def test_a_word_that_looks_like_markup_stays_text(vectors, opened):
    _, box, area = opened
    box.value = vectors.neighbors("<b>")[0][0]
    assert "&lt;b&gt;" in dict(listed(area.value))


def test_labels_stay_apart_even_when_the_dots_do_not(vectors):
    answer = explorer._answer(vectors, "king - man + woman", 20)
    answer.points[4:] = answer.points[3]
    figure = explorer._figure(answer)
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 23
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
