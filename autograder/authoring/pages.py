"""A notebook as one HTML page that needs no script, no font file and no network."""

import functools
import html
import re
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from nbformat import NotebookNode

from autograder.course.sources import SET_UP
from autograder.export.markup import formula
from autograder.notebook.outputs import as_last_shown
from labcheck.cells import RESULT_TYPE

_FORMULA_AND_STOP = re.compile(r'<span class="math inline">(?:(?!</span>).)*</span>[.,:;?)]+')
_FUNCTION = re.compile(r"<mi>(log|ln|exp|sin|cos|tanh)</mi>(?=(<mo\b)?)")
_SIGN = re.compile(r"(<mo[^>]*>(?:[(\[=]|&#x000(?:28|5B|3D);)</mo>)<mo>(?=&#x02212;)")
_IMAGE = re.compile(r"<img [^>]*>")
_PICTURES = ("image/png", "image/jpeg")
_NEEDS_A_KERNEL = "<p><em>Run the notebook to see this output.</em></p>"


@dataclass(frozen=True)
class Link:
    text: str
    address: str


@dataclass(frozen=True)
class Neighbours:
    contents: Link | None = None
    previous: Link | None = None
    next: Link | None = None


def title(notebook: NotebookNode) -> str:
    """Its first heading."""
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    headings = (found[1] for text in texts if (found := re.search(r"(?m)^#+ +(.+)", text)))
    return next(headings, notebook.metadata.get("released_as", "The notebook"))


def page(notebook: NotebookNode, around: Neighbours | None = None) -> str:
    from pygments.formatters import HtmlFormatter

    templates = Environment(loader=PackageLoader("autograder.authoring"), autoescape=True)
    light, dark = (
        Markup("\n".join(HtmlFormatter(style=style).get_token_style_defs(".code")))
        for style in ("xcode", "github-dark")
    )
    cells = Markup("\n".join(map(_cell, notebook.cells)))
    return templates.get_template("page.html").render(
        title=title(notebook), cells=cells, around=around, light=light, dark=dark
    )


def _cell(cell: NotebookNode) -> str:
    if cell.cell_type == "markdown":
        text = markdown_html(cell.source)
        for name, data in cell.get("attachments", {}).items():
            kind, content = next(iter(data.items()))
            address = _parser().normalizeLink(f"attachment:{name}")
            text = text.replace(html.escape(address), f"data:{kind};base64,{content}")
        return text
    if cell.cell_type != "code" or not cell.source.strip():
        return ""
    code = code_html(cell.source)
    is_set_up = cell.source.startswith(SET_UP)
    if is_set_up or cell.metadata.get("jupyter", {}).get("source_hidden"):
        what = "set-up code" if is_set_up else "code"
        code = f"<details><summary>Show the {what}</summary>{code}</details>"
    outputs = "".join(map(_output, cell.get("outputs", ())))
    return code + (f'<div class="output">{outputs}</div>' if outputs else "")


def code_html(source: str) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    coloured = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="code" tabindex="0">{coloured}</pre>'


def _output(output: NotebookNode) -> str:
    """A widget shows as the still picture that it carries."""
    if output.output_type == "stream":
        return _printed(output.text)
    if output.output_type == "error":
        return _printed(f"{output.ename}: {output.evalue}")
    data = output.data
    if 'class="w2vlab-spare"' in data.get("text/html", ""):  # a hidden copy of that picture
        return ""
    if "text/html" in data and "<script" not in data["text/html"]:
        return f'<div class="wide">{_IMAGE.sub(lambda tag: _enlarging(tag[0]), data["text/html"])}</div>'
    for kind in (kind for kind in _PICTURES if kind in data):
        alt = html.escape(data.get("text/plain", ""))
        return _enlarging(f'<img alt="{alt}" src="data:{kind};base64,{data[kind].strip()}">')
    if "image/svg+xml" in data:
        return f'<div class="wide">{data["image/svg+xml"]}</div>'
    if text := data.get("text/markdown") or data.get("text/latex"):
        return markdown_html(text)
    is_live = data.keys() - {"text/plain", RESULT_TYPE}
    return _NEEDS_A_KERNEL if is_live else _printed(data.get("text/plain", ""))


def _enlarging(image: str) -> str:
    """A tap shows the picture at its full size. Browsers refuse a link to a `data:` address."""
    box = '<input type="checkbox" aria-label="Enlarge the picture"> Enlarge'
    return f'<label class="zoom"><span class="wide">{image}</span><small>{box}</small></label>'


def _printed(text: str) -> str:
    shown = "\n".join(line.rstrip() for line in as_last_shown(text).split("\n")).strip("\n")
    return f'<pre tabindex="0">{html.escape(shown)}</pre>' if shown else ""


def markdown_html(text: str) -> str:
    rendered = _parser().render(text)
    rendered = _FORMULA_AND_STOP.sub(r'<span class="together">\g<0></span>', rendered)
    rendered = re.sub(r'(href="[^":#]+)\.ipynb(?=["#])', r"\1.html", rendered)
    return rendered.replace("<table>", '<div class="wide"><table>').replace(
        "</table>", "</table></div>"
    )


def _spaced(mathml: str) -> str:
    """As TeX would set it: a thin space around log, and none after a minus that is a sign."""

    def function(found: re.Match[str]) -> str:
        return f'<mo lspace="0.17em" rspace="{0 if found[2] else 0.17}em">{found[1]}</mo>'

    return _SIGN.sub(r'\1<mo form="prefix">', _FUNCTION.sub(function, mathml))


@functools.cache
def _parser() -> Any:
    """Unlike a student's text, the instructor's may have HTML and pictures."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def display(latex: str) -> str:
        return f'<div class="wide">{_spaced(formula(latex, True))}</div>'

    def maths(latex: str, options: dict[str, bool]) -> str:
        return display(latex) if options["display_mode"] else _spaced(formula(latex))

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(amsmath_plugin, renderer=display)
    return parser.use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=maths)
