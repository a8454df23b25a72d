"""The parts of an outline. Every string in them is plain text, which each form escapes in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass

Pair = tuple[str, str]


class Block:
    @property
    def kind(self) -> str:
        return type(self).__name__.lower()


@dataclass(frozen=True)
class Heading(Block):
    text: str


@dataclass(frozen=True)
class Paragraph(Block):
    text: str
    is_note: bool = False


@dataclass(frozen=True)
class Callout(Block):
    title: str
    text: str
    # good, bad or notice.
    tone: str


@dataclass(frozen=True)
class Headlines(Block):
    figures: Sequence[Pair]


@dataclass(frozen=True)
class Details(Block):
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class Points(Block):
    points: Sequence[str]


@dataclass(frozen=True)
class Verbatim(Block):
    lines: Sequence[str]


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    # group, total, or part for a row that is counted in the one above.
    role: str = ""


@dataclass(frozen=True)
class Table(Block):
    columns: Sequence[str]
    rows: Sequence[Row]
    # Whether the columns after the first hold figures.
    is_numeric: bool = True


@dataclass(frozen=True, kw_only=True)
class Record(Block):
    """One listed turn."""

    anchor: str
    label: str
    title: str
    about: str
    outcome: str
    is_urgent: bool
    quotes: Sequence[Pair]
    remarks: Sequence[str]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    starts_page: bool = False
