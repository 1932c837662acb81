"""The templates of every page, and the filters that they use."""

import re
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from autograder.export.answers import escaped, typeset, typeset_for_a_cell
from autograder.export.markup import for_a_cell, rendered

TEMPLATES = Environment(
    loader=PackageLoader("autograder.export"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "number": lambda value: "–" if value is None else f"{round(value, 2):g}",
    # Odd pieces lie between backticks. The template escapes every piece.
    "pieces": lambda text: re.split("`([^`]+)`", text),
    "plain": lambda text: escaped(" ".join(text.split())),
    "markdown": rendered,
    "typeset": typeset,
    "typeset_for_a_cell": typeset_for_a_cell,
    "for_a_cell": for_a_cell,
    "local": lambda text, calendar: (
        f"{calendar.local(datetime.fromisoformat(text)):%Y-%m-%d %H:%M}"
    ),
    "moment": lambda text: text[:16].replace("T", " "),
}
