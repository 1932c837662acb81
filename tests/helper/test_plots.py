import itertools

import numpy as np
import pytest

from w2vlab import WordVectors
from w2vlab._support.curves import Run
from w2vlab._support.figures import new_figure
from w2vlab._support.maps import draw_map
from w2vlab.plots import curve_figure, tsne_figure


def overlapping(figure):
    figure.draw_without_rendering()
    boxes = {text.get_text(): text.get_window_extent() for text in figure.axes[0].texts}
    return [(a, b) for a, b in itertools.combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]


@pytest.fixture(scope="module")
def figure(corpus):
    return tsne_figure(WordVectors(np.random.default_rng(0).normal(size=(500, 8)), corpus))


def test_tsne_labels_do_not_overlap(figure):
    assert len(figure.axes[0].texts) == 400
    assert "corpus: sample" in figure.axes[0].get_title()
    assert not overlapping(figure)


def test_labels_stay_apart_on_a_crowded_map(corpus):
    figure, axes = new_figure(12, 12)
    points = np.random.default_rng(0).normal(size=(400, 2))
    points[:2] = [[-6, -6], [6, 6]]  # two far words squeeze the others into the middle
    draw_map(axes, points, corpus.words[1:401])
    assert not overlapping(figure)


def test_word_groups_have_their_own_colours_on_white(figure):
    tints = {
        text.get_text(): text.get_bbox_patch() and text.get_bbox_patch().get_facecolor()
        for text in figure.axes[0].texts
    }
    assert tints["two"] == tints["three"] != tints["would"]
    assert tints["the"] is None
    assert "model-labelled" in figure.legends[0].get_title().get_text()
    assert figure.get_facecolor() == (1, 1, 1, 1)


def test_another_language_has_no_groups_and_no_legend():
    figure, axes = new_figure()
    draw_map(axes, np.arange(10.0).reshape(5, 2), ["le", "la", "on", "me", "été"])
    assert not figure.legends
    assert not any(text.get_bbox_patch() for text in axes.texts)


@pytest.mark.parametrize(("steps", "panels"), [(8_000, 2), (50_000, 1), (80_000, 1), (800_000, 2)])
def test_neither_curve_is_squeezed_by_the_other(steps, panels):
    run = Run("toy", [steps // 40, steps // 2, steps], [30.0, 5.0, 4.0])
    figure = curve_figure(run, published=True)
    shares = [
        np.ptp(line.get_xdata()) / np.ptp(a.get_xlim()) for a in figure.axes for line in a.lines
    ]
    assert len(figure.axes) == panels
    assert len(shares) == 2
    assert min(shares) > 0.5
