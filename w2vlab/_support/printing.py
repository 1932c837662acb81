"""Printed text that a phone shows without scrolling."""

import textwrap

_PHONE_COLUMNS = 40


def say(text: str) -> None:
    """Print a sentence in short lines."""
    print(textwrap.fill(text, _PHONE_COLUMNS, break_long_words=False, break_on_hyphens=False))
