"""XLSX. openpyxl parses with defusedxml, so entities are refused."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from typing import Any

from gateway.ingestion.files.rows import Contents, check_count
from gateway.ingestion.files.tables import HEADER_WITHIN, Header, Line, likeliest_header, read_table
from ledger.problems import Invalid, Problem, TooLarge

MAX_RATIO = 200
MAX_SHEETS = 200
_RATIO_FREE_BYTES = 2**24
_MAX_COLUMNS = 512
# How Excel stores a control character, such as the CR of a Windows line end.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")

# It warns of styles and extensions that it drops, none of which is a cell's value.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def read_workbook(data: bytes, limit: int) -> Contents:
    import openpyxl

    try:
        _check_size(data, limit)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        with closing(book):
            return _read_sheets(book.worksheets)
    except Problem:
        raise
    except Exception:  # noqa: BLE001 - a damaged file raises whatever its ZIP, XML or cell reader meets.
        raise Invalid("The file is a ZIP archive, but not a readable XLSX workbook.", param="file") from None


def _check_size(data: bytes, limit: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # `zipfile` reads no more of a member than it declares, so a false size gains nothing.
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > (most := min(limit, max(_RATIO_FREE_BYTES, MAX_RATIO * len(data)))):
        raise TooLarge(
            f"The workbook unpacks to over {most} bytes: save it as CSV, or split it.", param="file"
        )


def _read_sheets(sheets: list[Any]) -> Contents:
    if len(sheets) > MAX_SHEETS:
        raise TooLarge(f"The workbook has over {MAX_SHEETS} sheets: split it.", param="file")
    contents, counter = Contents("xlsx"), count(1)
    found: list[tuple[Any, str, Header]] = []
    for number, sheet in enumerate(sheets, 1):
        # Some writers declare a smaller sheet than they fill.
        sheet.reset_dimensions()
        place = f"sheet {number}" if len(sheets) > 1 else ""
        top = _lines(sheet, place, counter, 1, HEADER_WITHIN, _MAX_COLUMNS)
        found.append((sheet, place, likeliest_header(top)))
    max((header for *_, header in found), key=lambda header: header.fit).check()
    for sheet, place, header in found:
        if header.missing:
            contents.notes.append(f"{place.capitalize()} was skipped: it has no {header.missing[0]} column.")
        else:
            width = max(at for at, cell in enumerate(header.line.cells, 1) if cell != "")
            read_table(header, _lines(sheet, place, counter, header.line.number + 1, None, width), contents)
    return contents


def _lines(
    sheet: Any, place: str, counter: Iterator[int], first: int, last: int | None, width: int
) -> Iterator[Line]:
    before = None
    for number, cells in enumerate(sheet.iter_rows(min_row=first, max_row=last, max_col=width), first):
        check_count(next(counter))
        # openpyxl gives one and the same empty row for each that the file skips, and a tiny file can skip millions.
        if cells is before:
            continue
        before = cells
        yield Line(number, [_shown(cell) for cell in cells], place=place)


def _shown(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
        return text if text.strip() else ""
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # The person sees 00123.
    if type(value) is int and abs(value) >= 10**15:
        return float(value)  # A sheet keeps 15 digits, so the rest are not to be trusted.
    return "" if value is None else value
