"""Markdown with maths, as HTML that is safe to show and needs no script and no network."""

import functools
import html
import re
from typing import Any
from xml.etree import ElementTree

import nh3
from markupsafe import Markup

MAX_CHARACTERS, MAX_FORMULA = 50_000, 5_000
_TEXT = "p br hr em strong s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td a"
_MATHS = (
    "math mrow mi mn mo ms mtext mspace msub msup msubsup munder mover munderover mfrac msqrt mroot "
    "mtable mtr mtd mstyle mpadded mphantom menclose"
)
_LAYOUT = (
    "display displaystyle mathvariant stretchy fence form accent minsize maxsize width "
    "linethickness columnalign movablelimits scriptlevel lspace rspace"
)


def formula(latex: str, display: bool = False) -> str:
    """MathML, or the LaTeX as it was typed if it cannot be read."""
    from latex2mathml.converter import convert_to_element

    plain = f"<code>{html.escape(latex)}</code>"
    # `aligned` is what students type; the converter lines up only `align*`.
    latex = latex.replace("{aligned}", "{align*}")
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)  # meant as per cent, and never as a comment
    try:
        if len(latex) > MAX_FORMULA:
            return plain
        math = convert_to_element(latex, display="block" if display else "inline")
    except Exception:  # the converter's errors share no base class
        return plain
    # Browsers break no line of a formula, so it is cut before each =, + and −, into rows that wrap.
    rows = [ElementTree.Element("mrow")]
    for piece in math[0]:
        if piece.tag == "mo" and html.unescape(piece.text or "") in "=+−≈" and len(rows[-1]) > 1:
            rows.append(ElementTree.Element("mrow"))
            piece.set("form", "infix")
        rows[-1].append(piece)
    math[:] = rows
    return re.sub(r"&amp;(?=#x)", "&", ElementTree.tostring(math, "unicode"))


@functools.cache
def _parser() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return (
        parser.disable("image")
        .use(amsmath_plugin, renderer=lambda latex: formula(latex, True))
        .use(
            dollarmath_plugin,
            double_inline=True,
            allow_labels=False,
            allow_digits=False,  # so that "$5 and $6" stays text
            renderer=lambda latex, options: formula(latex, options["display_mode"]),
        )
    )


@functools.lru_cache(256)  # a question and its items are on every student's page
def rendered(markdown: str) -> Markup:
    if len(markdown) > MAX_CHARACTERS:
        markdown = f"{markdown[:MAX_CHARACTERS]}\n\n(Cut after {MAX_CHARACTERS:,} characters.)"
    return safe(_parser().render(markdown))


def safe(page: str) -> Markup:
    attributes = {tag: set(_LAYOUT.split()) for tag in _MATHS.split()}
    clean = nh3.clean(
        page,
        tags={*_TEXT.split(), *_MATHS.split()},
        attributes=attributes | {"a": {"href"}, "ol": {"start"}},
        url_schemes={"http", "https", "mailto"},
    )
    return Markup(clean)


def for_a_cell(markdown: str) -> str:
    """For a notebook's cell, which would take <unk> for HTML and fetch a picture's address."""
    pieces = re.split(r"(```.*?```|`[^`\n]+`|\$\$.+?\$\$|\$[^$\n]+\$)", markdown, flags=re.DOTALL)
    pieces[::2] = [piece.replace("<", "&lt;").replace("![", "!&#91;") for piece in pieces[::2]]
    return "".join(pieces)
