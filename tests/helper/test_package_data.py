"""The sample and the test sets that come with the helper."""

import hashlib

import pytest

from w2vlab._support.downloads import sample_file
from w2vlab.files import packaged_text


def test_the_sample_is_the_one_that_the_reference_curves_were_made_on(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_CACHE", str(tmp_path))
    text = sample_file().read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest().startswith("b25dd14ed9701f55")


def test_the_texts_are_gensims():
    pytest.importorskip("gensim")
    from helper.package_data import from_gensim

    for name, content in from_gensim().items():
        assert packaged_text(name).encode() == content, name
