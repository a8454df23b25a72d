"""CSV, with any of the usual separators.

The `csv` module cannot say whether a cell was quoted, which decides whether its outer spaces are the
customer's, and it either drops a stray quote in silence or refuses a space after a closing one.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from gateway.ingestion.files.rows import Contents, check_count
from gateway.ingestion.files.tables import HEADER_WITHIN, Line, likeliest_header, read_table
from ledger.problems import Invalid

_SEPARATORS = ",;\t|"
_MAX_CELLS = 16_384
_BAD_QUOTE = "A quoted cell is not closed, or has a quote inside it that is not doubled."


def read_delimited(text: str) -> Contents:
    """`text` has LF line ends."""
    declared = re.match(r'"?sep=(.)"?\n', text, re.I)
    headers = {
        separator: likeliest_header(islice(_lines(text, separator), HEADER_WITHIN))
        for separator in (declared[1] if declared else "") + _SEPARATORS
    }
    separator = max(headers, key=lambda candidate: headers[candidate].fit)
    header = headers[separator]
    header.check()
    lines = [line for line in _lines(text, separator) if line.number > header.line.number]
    _mark_misaligned([line for line in lines if not line.is_blank], len(header.line.cells))
    contents = Contents("csv")
    read_table(header, lines, contents)
    return contents


def _lines(text: str, separator: str) -> Iterator[Line]:
    stop = re.escape(separator)
    cell = re.compile(rf'\ufeff? *"((?:[^"]++|"")*+)" *(?={stop}|\n|\Z)|[^{stop}\n]*')
    at, number, count = 0, 1, 0
    while at < len(text):
        check_count(count := count + 1)
        start, cells, problem = at, list[str](), None
        for found in _cells(cell, text, at):
            at = found.end() + 1
            if found[1] is not None:
                cells.append(found[1].replace('""', '"') if found[1].strip() else "")
                continue
            cells.append(plain := found[0].strip().removeprefix("\ufeff").removesuffix("\x1a"))
            # Tab-separated files often have no quoting, so there `"Yes" he said` is the text itself.
            if plain.startswith('"') and (separator != "\t" or plain.count('"') % 2):
                problem = Invalid(_BAD_QUOTE)
        yield Line(number, cells, problem, f"row {count} in a spreadsheet" if count != number else "")
        number += text.count("\n", start, at)


def _cells(cell: re.Pattern[str], text: str, at: int) -> Iterator[re.Match[str]]:
    for _ in range(_MAX_CELLS):
        found = cell.match(text, at)
        assert found  # The pattern matches the empty string.
        yield found
        at = found.end() + 1
        if text[at - 1 : at] in ("\n", ""):
            return
    raise Invalid(f"A row has over {_MAX_CELLS} cells, so this is not a table of turns.", param="file")


def _mark_misaligned(lines: list[Line], width: int) -> None:
    """A separator or a line break in an unquoted cell would put text under the wrong column, or cut it short."""
    full = [line for line in lines if len(line.cells) >= width]
    if all(len(line.cells) > width and line.cells[-1] == "" for line in full):
        width += 1  # Every row but the header ends with a separator.
    for line in full:
        if len(line.cells) > width and not line.problem:
            line.problem = Invalid(
                "The row has more cells than the header: quote text that holds the separator."
            )
    for line, following in pairwise(lines):
        lengths = len(line.cells), len(following.cells)
        # Two whole rows that leave off their last cells each have a time, and so have digits in the same column.
        if sum(lengths) == width + 1 and lengths[0] < width and not _both_dated(line, following):
            line.problem = following.problem = line.problem or Invalid(
                "The row is split over two lines: quote text that holds a line break."
            )


def _both_dated(first: Line, second: Line) -> bool:
    pairs = zip(first.cells, second.cells, strict=False)
    return any(all(sum(map(str.isdigit, str(cell))) >= 4 for cell in pair) for pair in pairs)
