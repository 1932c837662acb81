import ast
import runpy

import pytest

from w2vgrade.word2vec.class_digest import class_digest
from w2vlab.selfcheck.digests import running_code, tree_text, written_code

CELLS = '''
def shift(s, a, b):
    return s - (a + b)

class Layer:
    @staticmethod
    def forward(x):
        return shift(x, 1, 2)

class Word2Vec(Layer):
    def loss(self, x):
        """Words."""
        return Layer.forward(x)  # more words

def later(self):
    return f"{self!r:>{3}}"
Word2Vec.later = later
'''


def test_the_class_and_its_source_agree(tmp_path):
    (tmp_path / "cells.py").write_text(CELLS)
    model_class = runpy.run_path(str(tmp_path / "cells.py"))["Word2Vec"]
    running = running_code([model_class], in_files=True)
    assert len(running) == 4
    assert set(running.values()) == written_code([ast.parse(CELLS)])


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("s - (a + b)", "s - a + b", False),
        ("s - (a + b)", "(s-(a+b))", True),
        ('"""Words."""', "", True),
        ("more words", "others", True),
        ("!r", "!s", False),
    ],
)
def test_only_meaning_counts(old, new, same):
    assert (
        written_code([ast.parse(CELLS)]) == written_code([ast.parse(CELLS.replace(old, new))])
    ) == same


def test_a_stored_digest_is_the_same_on_any_python():
    method = 'def f(self, x=1):\n    return f"{x:>{3}}" + g(x, k=2)[1:]\n'
    assert class_digest([method], "f") == "7250b199f0c5ee8f"


def test_how_the_helper_is_imported_does_not_count():
    forms = ["draw_noise(p)", "w2vlab.draw_noise(p)", "w2vlab.noise.draw_noise(p)"]
    assert len({tree_text(ast.parse(form)) for form in forms}) == 1
