"""From a file of any kind to its prose. A BREAK follows each document, record or file."""

import html
import itertools
import re
from collections.abc import Iterator

from w2vlab._support.reading import TextFile
from w2vlab._support.records import csv_records, is_tab_table, json_records, texts_of

BREAK = "\0"  # no text has it
_WIKI_TAG = re.compile(r"(?m)^(?:<doc [^\n]*>|</doc>)$")
_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_FENCE = re.compile(r"\s*(```|~~~)")
_TAG = re.compile(r"<[/!]?[A-Za-z-][^<>]{0,500}>")
# A link's address, a line that defines one, a bare address, a tag, and the marks of emphasis.
_MARKUP = re.compile(
    r"\]\([^()\s]*[^()]{0,200}\)|^\s*\[[^\]]*\]:.*|https?://\S+|"
    + _TAG.pattern
    + r"|\b_+|(?<=[^\W_])_+\b"
)


def prose_of(file: TextFile, size: int, field: str | None, lines: bool) -> Iterator[str]:
    """In pieces of about `size` characters or less."""
    blocks = file.blocks(size)
    first = next(blocks, "")
    blocks = itertools.chain([first], blocks)
    if file.ending in (".json", ".jsonl", ".ndjson") or _STARTS_AS_JSON.match(first):
        texts = _each_with_a_break(texts_of(json_records(blocks, file.name), file, field))
    elif file.ending in (".csv", ".tsv") or is_tab_table(first):
        texts = _each_with_a_break(texts_of(csv_records(first, _lines(blocks), file), file, field))
    elif file.ending in (".md", ".markdown"):
        texts = _without_markup(_lines(blocks))
    elif first.startswith("<doc "):
        texts = (html.unescape(_WIKI_TAG.sub(BREAK, block)) for block in blocks)
    else:
        texts = blocks
    yield from (text.replace("\n", f"\n{BREAK}\n") for text in texts) if lines else texts
    yield f"\n{BREAK}\n"


def _each_with_a_break(texts: Iterator[str]) -> Iterator[str]:
    """Records from the web often keep their HTML, such as <br />."""
    plain = (html.unescape(_TAG.sub(" ", text)) for text in texts)
    return (f"{text.replace(BREAK, ' ')}\n{BREAK}\n" for text in plain)


def _lines(blocks: Iterator[str]) -> Iterator[str]:
    rest = list[str]()
    for block in blocks:
        *whole, last = block.split("\n")
        for line in whole:
            yield "".join([*rest, line, "\n"])
            rest.clear()
        rest.append(last)
    yield from filter(None, ["".join(rest)])


def _without_markup(lines: Iterator[str]) -> Iterator[str]:
    """Without code, and without the settings between two lines of dashes at its top."""
    closing = ""
    for number, line in enumerate(lines):
        if closing:
            closing = "" if line.strip().startswith(closing) else closing
        elif fence := _FENCE.match(line) or (number == 0 and re.fullmatch(r"(---)\s*", line)):
            closing = fence[1]
        else:
            yield html.unescape(_MARKUP.sub(" ", line))
