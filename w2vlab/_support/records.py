"""The records of a JSON or CSV file, one at a time, and which of their fields is the text."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from w2vlab import LabError
from w2vlab._support.reading import TextFile

MAX_RECORD = 100_000_000  # characters
_LOOKED_AT = 200  # records, to find the text's field
_TRIED = 200_000  # characters, to find the separator
_BETWEEN = re.compile(r"[\s,]*")
_WRAPPED_LIST = re.compile(r"\s*\{[^\[{]{0,10000}:\s*\[\s*(?=\{)")
_LETTERS = re.compile(r"[^\W\d_]")
_NOT_PROSE = re.compile(r"\w+://\S+|[A-Za-z]*\d[A-Za-z\d_-]*")
Record = dict[str, str]


def texts_of(records: Iterator[Record], file: TextFile, field: str | None) -> Iterator[str]:
    first = list(itertools.islice(records, _LOOKED_AT))
    letters = Counter[str]()
    for key, text in (item for record in first for item in record.items()):
        letters[key] += len(_LETTERS.findall(_NOT_PROSE.sub("", text[:2_000])))
    if not first:
        return
    file.field_read = _text_field(letters, file.name, field)
    for record in itertools.chain(first, records):
        if file.field_read in record:
            yield record[file.field_read]
        else:
            file.records_left_out += 1


def _text_field(letters: Counter[str], name: str, field: str | None) -> str:
    """The one that is asked for, or is called `text`, or has four fifths of all the letters."""
    for key in letters:
        if key.strip().casefold() == (field or "text").strip().casefold() and (
            field or letters[key]
        ):
            return key
    most = letters.most_common(1)
    if not field and most and most[0][1] >= 0.8 * letters.total() > 0:
        return most[0][0]
    if not letters.total():
        raise LabError(f"{name} has no field with text.")
    problem = (
        f"has no field {field!r}"
        if field
        else "has several fields, and we cannot tell which is the text"
    )
    raise LabError(
        f"{name} {problem}. Its fields are: {', '.join(itertools.islice(letters, 30))}. Name one, as in "
        f"load_corpus(..., field={most[0][0]!r}), or with --field for the w2vlab command."
    )


def json_records(blocks: Iterator[str], name: str) -> Iterator[Record]:
    """Of a list, of one value after another as in JSON Lines, or of an object around a list."""
    text, line, decoder = next(blocks), 1, json.JSONDecoder(strict=False)
    is_whole_line = _is_json(text.lstrip().partition("\n")[0]) and "\n" in text.strip()
    opening = None if is_whole_line else re.match(r"\s*\[", text) or _WRAPPED_LIST.match(text)
    place = opening.end() if opening else 0
    while True:
        place = _BETWEEN.match(text, place).end()  # type: ignore[union-attr]
        if opening and text.startswith("]", place):
            if opening[0].strip() == "[" or not re.search(r"\[\s*\{", text[place:]):
                return
            raise LabError(
                f"{name} holds several lists. Save the one with the text in a file of its own."
            )
        try:
            value, place = decoder.raw_decode(text, place)
        except (json.JSONDecodeError, RecursionError) as error:
            at = getattr(error, "pos", place)
            # Only an error in the last line that we have can be due to the rest being unread.
            is_cut = "\n" not in text[at:].rstrip() and len(text) - place < MAX_RECORD
            more = _at_least(blocks, len(text) - place) if is_cut else ""
            if not (more or opening or text[place:]):
                return
            if not more:
                where = line + text.count("\n", 0, at)
                cause = re.sub(
                    "( starting)? at$", "", getattr(error, "msg", "It is nested too deeply")
                )
                raise LabError(f"{name}, line {where:,}, is not valid JSON: {cause}.") from None
            text, place, line = text[place:] + more, 0, line + text.count("\n", 0, place)
        else:
            yield from map(_flat, [value] if opening or is_whole_line else _records_in(value))


def _records_in(value: Any) -> Iterable[Any]:
    """A file that is one object may hold a column under each name, or a record under each id."""
    if not isinstance(value, dict):
        return [value]
    columns = [
        list(one.values()) if isinstance(one, dict) and "".join(one).isdigit() else one
        for one in value.values()
    ]
    lengths = {len(one) if isinstance(one, list) else 0 for one in columns}
    if len(lengths) == 1 and min(lengths) > len(columns):
        return (dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True))
    is_index = len(value) > 20 and len(set(map(type, value.values()))) == 1
    return value.values() if is_index else [value]


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _at_least(blocks: Iterator[str], size: int) -> str:
    """Doubling what is read keeps a long record from being parsed over and over."""
    found = next(blocks, "")
    while len(found) < size and (block := next(blocks, "")):
        found += block
    return found


def _flat(value: Any) -> Record:
    """Each string under the names that lead to it, as in `review.body`."""
    found, waiting = dict[str, list[str]](), [("", value)]
    while waiting:
        path, one = waiting.pop()
        if isinstance(one, str):
            found.setdefault(path or "text", []).append(one.encode(errors="replace").decode())
        elif isinstance(one, dict):
            waiting += [(f"{path}.{key}" if path else key, one[key]) for key in reversed(one)]
        elif isinstance(one, list):
            waiting += [(path, item) for item in reversed(one)]
    return {path: "\n".join(texts) for path, texts in found.items()}


def csv_records(start: str, lines: Iterator[str], file: TextFile) -> Iterator[Record]:
    """`start` is the beginning of `lines`. Without a header, the fields are called 1, 2 and so on."""
    csv.field_size_limit(MAX_RECORD)
    dialect, width = _dialect(start, ",;\t|" if file.ending == ".csv" else "\t")
    reader, names = csv.reader(lines, **dialect), list[str]()
    try:
        for row in (row for row in reader if "".join(row).strip()):
            if not names:
                if width > 1 and not any(map(str.strip, row[1:])):
                    continue  # a title above the header
                is_header = _is_header(row)
                names = [(is_header and cell) or str(number) for number, cell in enumerate(row, 1)]
                if is_header:
                    continue
            if any(row[len(names) :]):
                raise csv.Error("it has more cells than the first row")
            yield dict(zip(names, row, strict=False))
    except csv.Error as error:
        raise LabError(
            f"{file.name}, line {reader.line_num:,}, cannot be read: {error}. "
            'Put quotes around its text, and write each quote inside it as "".'
        ) from None


def is_tab_table(start: str) -> bool:
    """Whether a text is a header and rows with tabs, as a spreadsheet's "Save as text" writes."""
    names = start.lstrip().partition("\n")[0].split("\t", 1_000)
    return len(names) > 1 and _is_header(names) and _dialect(start, "\t")[1] == len(names)


def _is_header(row: list[str]) -> bool:
    is_short = all(len(cell.split()) <= 3 and len(cell) <= 40 for cell in row)
    return is_short and not any(re.fullmatch(r"[\d.-]+", cell) for cell in row)


def _dialect(start: str, separators: str) -> tuple[dict[str, Any], int]:
    """The one that cuts the most lines into the same number of cells, and that number."""
    lines = io.StringIO(start[:_TRIED]).readlines()
    # One column: whole lines, unless they stand in quotes.
    is_quoted = any(line.startswith('"') for line in lines[:_LOOKED_AT]) and separators != "\t"
    best: dict[str, Any] = {
        "delimiter": "\x1f",
        "quoting": csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
    }
    most, best_width = (0.8, 0), 1
    quotings = [csv.QUOTE_MINIMAL] if is_quoted else [csv.QUOTE_MINIMAL, csv.QUOTE_NONE]
    for separator, quoting in itertools.product(separators, quotings):
        dialect: dict[str, Any] = {"delimiter": separator, "quoting": quoting, "strict": True}
        rows, reader = list[list[str]](), csv.reader(lines, **dialect)
        try:
            rows.extend(row for row in reader if "".join(row).strip())
        except csv.Error as error:
            if "end of data" not in str(error):  # that may be where we cut the text
                continue
        header = next((n for n, row in enumerate(rows[:10]) if len(row) > 1 and _is_header(row)), 0)
        widths = list(map(len, rows[header:]))  # without the titles above it
        ((width, count),) = Counter(widths or [1]).most_common(1)
        fit = (round(count / max(len(widths), 1), 2), quoting == csv.QUOTE_MINIMAL)
        if width > 1 and width in widths[:5] and (count > 1 or len(rows) == 1) and fit > most:
            best, most, best_width = dialect, fit, width
    return best, best_width
