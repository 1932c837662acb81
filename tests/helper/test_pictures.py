import base64
import io
import warnings
from dataclasses import replace

import ipywidgets
import numpy as np
import pytest
from matplotlib import font_manager, image, rc_context, rcParams

import w2vlab
from w2vlab._support import figures

WORDS = ["my", "old", "cat", "sleeps"]
DATA, NOISE = np.array([0.4, 0.3, 0.2, 0.1]), np.full(4, 0.25)


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(figures, "show_output", lambda output, _: outputs.append(output))
    return outputs


@pytest.fixture
def boxes(monkeypatch):
    made, box = [], ipywidgets.VBox
    monkeypatch.setattr(ipywidgets, "VBox", lambda parts: made.append(box(parts)) or made[-1])
    return made


@pytest.mark.parametrize(
    ("draw", "at_first", "value", "afterwards"),
    [
        (lambda _: w2vlab.pictures.sliding_window(WORDS), "2, 3, 3, 2", 1, "1, 2, 2, 1"),
        (lambda _: w2vlab.pictures.real_or_noise(WORDS, DATA, NOISE, k=3), "my 35%", 1, "my 62%"),
        (lambda corpus: w2vlab.pictures.noise_power(corpus), "power 0.75", 0, "get 2% of the"),
    ],
)
def test_a_slider_redraws_and_leaves_a_still_picture(
    shown, boxes, corpus, draw, at_first, value, afterwards
):
    draw(corpus)
    (output, spare), (box,) = shown, boxes
    assert output["text/html"] in spare["text/html"]
    assert output["application/vnd.jupyter.widget-view+json"]["model_id"] == box.model_id
    assert at_first in output["text/html"]
    assert output["image/png"] in output["text/html"]
    slider, picture = box.children
    slider.value = value
    assert afterwards in picture.value
    assert at_first not in picture.value


@pytest.mark.parametrize(
    "draw",
    [
        lambda: w2vlab.pictures.softmax_steps(WORDS, [1, 0, -1, 2]),
        lambda: w2vlab.pictures.language_model(),
        lambda: w2vlab.pictures.rows_touched(WORDS, "cat", "sleeps", ["my"]),
        lambda: w2vlab.pictures.pull_and_push(WORDS, np.arange(1, 17).reshape(2, 4, 2) / 16),
        lambda: w2vlab.pictures.window_diagram(WORDS, 1, 2),
    ],
)
def test_pictures_bring_their_own_white_background_for_dark_themes(shown, draw):
    draw()
    pixels = image.imread(io.BytesIO(base64.b64decode(shown[0]["image/png"])))
    assert pixels[..., 3].min() == 1
    assert pixels[0, 0].tolist() == [1] * 4
    assert pixels[..., :3].min() < 0.1


def test_words_stay_text(shown):
    w2vlab.pictures.sliding_window(["<b>", r"$\nothing$", '"'])
    w2vlab.pictures.window_diagram(["<b>", r"$\nothing$", '"'], 1, 1)
    assert all("&lt;b&gt;" in one["text/html"] and "<b>" not in one["text/html"] for one in shown)


def test_chinese_words_are_drawn_with_an_installed_font(shown):
    if not set(figures._MORE_FONTS) & set(font_manager.get_font_names()):
        pytest.skip("this computer has no Chinese font")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph .* missing")
        w2vlab.pictures.sliding_window(["今天", "天氣", "很", "好"])
    assert "天氣" in shown[0]["text/plain"]


@pytest.mark.parametrize(("name", "weight"), [("Droid Sans Fallback", 400), ("Heiti TC", 300)])
def test_a_fallback_font_with_one_weight_brings_no_warning(
    shown, monkeypatch, caplog, name, weight
):
    fonts = font_manager.fontManager.ttflist
    stand_in = replace(next(f for f in fonts if f.name == "cmr10"), name=name, weight=weight)
    others = [font for font in fonts if font.name != name]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*others, stand_in])
    with rc_context({"font.family": ["sans-serif"]}):
        w2vlab.pictures.sliding_window(WORDS)  # it has bold words and plain ones
        assert name in rcParams["font.family"]
        assert not caplog.records
        font_manager.findfont("No Such Font")
    assert "No Such Font" in caplog.text
