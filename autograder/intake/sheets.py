"""The cells of a CSV file or a workbook. Nothing here knows what they mean."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from autograder.core.roster import RosterTable
from labcheck import LabError

MAX_BYTES, MAX_CELLS = 10_000_000, 10_000_000
_MAX_UNPACKED_BYTES = 100_000_000
# What Excel writes as CSV, from region to region.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1250 cp1251 cp1252 cp1253 cp1254 cp874 "
_ENCODINGS += "big5hkscs gb18030 cp932 cp949"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def sheets_in(content: bytes) -> list[RosterTable]:
    """Each sheet, or the text as each separator splits it. None has a header yet."""
    if len(content) > MAX_BYTES:
        raise LabError(f"it is larger than a roster may be ({MAX_BYTES / 1e6:g} MB)")
    if content.startswith(_OLD_WORKBOOK):
        raise LabError("it is an old or locked Excel file. Save it as .xlsx, with no password")
    return _workbook(content) if content.startswith(b"PK\3\4") else _text(content)


def _text(content: bytes) -> list[RosterTable]:
    import chardet

    found = chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS.split())
    encoding = (found["encoding"] or "utf-8").lower()
    csv.field_size_limit(MAX_BYTES)  # Moodle puts a student's whole typed text into one cell
    tables = []
    try:
        text = content.decode({"big5": "cp950"}.get(encoding, encoding))
        for separator in ",;\t|":
            lines = io.StringIO(text, newline="")
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            numbered = [(reader.line_num, tuple(row)) for row in reader if "".join(row).strip()]
            rows = dict(numbered)
            # What goes back is Unicode, as the LMS wrote it before a spreadsheet saved it again.
            written = "utf-16-le" if encoding.startswith("utf-16") else "utf-8"
            has_mark = encoding not in ("ascii", "utf-8")
            tables.append(
                RosterTable(
                    (), tuple(rows.values()), separator, written, has_mark, lines=tuple(rows)
                )
            )
    except (UnicodeDecodeError, csv.Error):
        raise LabError("it is neither a CSV file nor an .xlsx workbook") from None
    return tables


def _workbook(content: bytes) -> list[RosterTable]:
    from openpyxl import load_workbook

    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > _MAX_UNPACKED_BYTES:
            raise LabError(f"it unpacks to more than {_MAX_UNPACKED_BYTES / 1e6:g} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [dict(_rows(sheet)) for sheet in book.worksheets]
    except LabError:
        raise
    except Exception:  # a damaged workbook's errors share no base class
        raise LabError("it is not an .xlsx workbook, or it is damaged") from None
    return [
        RosterTable((), tuple(rows.values()), byte_order_mark=True, lines=tuple(rows))
        for rows in sheets
    ]


def _rows(sheet: Any) -> Iterator[tuple[int, tuple[str, ...]]]:
    sheet.reset_dimensions()  # the file's own claim may be a million rows
    count = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        if (count := count + len(row) + 1) > MAX_CELLS:
            raise LabError(f"it has more cells than a roster may have ({MAX_CELLS:,})")
        if "".join(cells := tuple(map(_as_shown, row))).strip():
            yield line, cells


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        is_day = value.time() == datetime.min.time() and "h" not in cell.number_format.lower()
        return f"{value:%Y-%m-%d}" if is_day else f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, int | float) and value % 1 == 0:
        # The format 0000000 is how a sheet shows an id's leading zeros.
        width = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return f"{int(value):0{width}}"
    return "" if value is None else str(value)
