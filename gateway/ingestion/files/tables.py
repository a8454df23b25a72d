"""Finds the header of a CSV file or a sheet, and tells its turns from its titles and totals."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gateway.ingestion.files.rows import IDS, REQUIRED, Contents, Row, places_of, says_utc
from ledger.problems import Invalid

# How far down a header may stand.
HEADER_WITHIN = 100
_FOOTER = re.compile(
    r"```|#|-{3}|\(?[\d,]+ (rows?|records?)|(grand |sub)?totals?\b|(sum|count|end of|generated|exported|page)\b",
    re.I,
)
_SHEET_ERROR = re.compile(r"#(N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|DIV/0!|SPILL!|ERROR!|#{4,})")
# What database tools write for a null.
_NULLS = ("NULL", "null", "\\N")


@dataclass(slots=True)
class Line:
    number: int
    # An empty cell is "".
    cells: Sequence[object]
    problem: Invalid | None = None
    place: str = ""

    @property
    def is_blank(self) -> bool:
        return not self.problem and all(cell == "" for cell in self.cells)


@dataclass(frozen=True)
class Header:
    line: Line
    places: dict[str, list[int]]

    @classmethod
    def of(cls, line: Line) -> "Header":
        return cls(line, places_of(line.cells))

    @property
    def missing(self) -> list[str]:
        return [name for name in REQUIRED if name not in self.places]

    @property
    def fit(self) -> tuple[int, int]:
        return -len(self.missing), len(self.places)

    def check(self) -> None:
        if len(self.missing) == len(REQUIRED):
            raise Invalid(
                f"None of the first {HEADER_WITHIN} rows names the columns {', '.join(REQUIRED)}.",
                param="file",
            )
        where = f"The header on row {self.line.number}{f' ({self.line.place})' if self.line.place else ''}"
        if self.missing:
            raise Invalid(f"{where} has no column for {' or '.join(self.missing)}.", param=self.missing[0])
        for name, places in self.places.items():
            if len(places) > 1:
                raise Invalid(f"{where} has {len(places)} columns for {name}: keep one.", param=name)


def likeliest_header(lines: Iterable[Line]) -> Header:
    best = Header.of(Line(0, ()))
    for header in map(Header.of, lines):
        if header.fit > best.fit:
            best = header
        if not best.missing:
            break
    return best


def read_table(header: Header, lines: Iterable[Line], contents: Contents) -> None:
    """`lines` are those below the header."""
    header.check()
    where = f" of {header.line.place}" if header.line.place.startswith("sheet") else ""
    if unread := sum(cell != "" for cell in header.line.cells) - len(header.places):
        contents.notes.append(f"Columns{where} read: {', '.join(header.places)}. Others ignored: {unread}.")
    skipped = []
    for line in lines:
        if line.is_blank:
            continue
        cells = {
            name: line.cells[at]
            for name, [at] in header.places.items()
            if at < len(line.cells) and line.cells[at] != ""
        }
        dated = any(map(str.isdigit, str(cells.get("occurred_at", ""))))
        # Files that were joined end to end each bring a header, and its order may differ.
        if not dated and not (again := Header.of(line)).missing:
            again.check()
            header = again
        elif _holds_no_turn(line, cells, dated):
            skipped.append(line.number)
        else:
            contents.add(_row(header, line, cells))
    if skipped:
        listed = ", ".join(map(str, skipped[:10])) + (" and more" if skipped[10:] else "")
        contents.notes.append(f"Rows{where} skipped as titles, totals or notes: {listed}.")


def _holds_no_turn(line: Line, cells: dict[str, object], dated: bool) -> bool:
    said = cells.keys() & {"query", "response"}
    if not line.cells or (dated and said) or len(said) == 2:
        return False
    first = next((cell for cell in line.cells if cell != ""), "")
    return not (dated or said or "id" in cells) or (isinstance(first, str) and bool(_FOOTER.match(first)))


def _row(header: Header, line: Line, cells: dict[str, object]) -> Row:
    values = {name: cell for name, cell in cells.items() if cell not in _NULLS or name == "query"}
    # pandas writes a missing id so, and it must not make one customer of them all.
    values = {name: cell for name, cell in values.items() if name not in IDS or cell not in ("NaN", "nan")}
    row = Row(line.number, values, line.problem, line.place)
    row.in_utc = says_utc(header.line.cells[header.places["occurred_at"][0]])
    for name, cell in values.items():
        if not row.problem and isinstance(cell, str) and _SHEET_ERROR.fullmatch(cell):
            row.problem = Invalid(f"{name} holds a spreadsheet's error in place of its value.", param=name)
    return row
