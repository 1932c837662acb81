"""The templates of every page, and the filters that they use."""

import re
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from autograder.export.answers import typeset
from autograder.export.markup import as_typed, rendered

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
    "plain": lambda text: re.sub(r"([\\`*_\[\]<>#|$&~!])", r"\\\1", " ".join(text.split())),
    "markdown": rendered,
    "typeset": typeset,
    "as_typed": as_typed,
    "local": lambda text, calendar: (
        f"{calendar.local(datetime.fromisoformat(text)):%Y-%m-%d %H:%M}"
    ),
    "moment": lambda text: text[:16].replace("T", " "),
}
