import itertools

import pytest

from w2vlab.extras import fast
from w2vlab.plots import tsne_figure


@pytest.fixture(scope="module")
def vectors():
    return fast.train_fast(fast.load_for_fast("sample"))[0]


def test_tsne_labels_do_not_overlap(vectors):
    figure = tsne_figure(vectors)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 400 and "corpus: sample" in figure.axes[0].get_title()
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
