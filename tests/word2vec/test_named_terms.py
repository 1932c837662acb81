"""The first message points at the wrong term. `make bench PARTS=slips` tries every change."""

import pytest
from synthetic.one_token import CLASSES, changes

from benchmarks.slips import first_message, verdict

PLAIN = CLASSES["layers and logsigmoid"]


@pytest.mark.parametrize("style", CLASSES)
def test_the_unchanged_classes_are_right(style):
    assert first_message(CLASSES[style]) is None


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("(target_words)).sum(1)", "(target_words)).mean(1)", "The target's score has a wrong dot"),
        ("(target_words)).sum(1)", "(target_words)).sum()", "The target's score has a wrong dot"),
        (
            "+ self.bias[noise_words]",
            "- self.bias[noise_words]",
            "Each noise word's score is wrong",
        ),
        ("logsigmoid", "sigmoid", "a sigmoid with no log"),
        ('"p", noise_dist)', '"p", noise_dist**0.75 / (noise_dist**0.75).sum())', "3/4 power"),
        ("return loss.mean()", "loss.mean()", "Add `return`"),
        ("return loss.mean()", "return loss.prod()", "The last step"),
        ("-F.logsigmoid(real_z)", "F.logsigmoid(real_z)", "loss of the target words is negative"),
        ("(-noise_z).sum(1)", "(-noise_z)", "noise_loss has the shape [9, 12]"),
    ],
)
def test_common_slips_are_named(old, new, told):
    assert told in first_message(PLAIN.replace(old, new))


@pytest.mark.parametrize("change", list(changes())[::20], ids=lambda change: change.line)
def test_no_right_term_is_blamed(change):
    assert "BLAMED" not in verdict(change)[0]
