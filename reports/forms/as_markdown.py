import re
from collections.abc import Iterable, Iterator

from reports.excerpts import legible
from reports.forms import blocks
from reports.forms.outline import sections
from reports.forms.summary import summary, title
from reports.snapshot import Snapshot

# Markup in CommonMark or GitHub's dialect, and what the latter turns into a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$@]|:(?=//)|(?<=www)\.", re.I)


def render(snapshot: Snapshot) -> bytes:
    parts = [f"# {title(snapshot)}: {_plain(snapshot.firm.name)}", *_written(summary(snapshot), "##")]
    for number, section in enumerate(sections(snapshot), 1):
        parts += [f"## {number}. {section.title}", *_written(section.blocks, "###")]
    return ("\n\n".join(parts) + "\n").encode()


def _written(outline: Iterable[blocks.Block], heading: str) -> Iterator[str]:
    for block in outline:
        match block:
            case blocks.Heading(text):
                yield f"{heading} {_plain(text)}"
            case blocks.Paragraph(text):
                yield _plain(text)
            case blocks.Callout(lead, text):
                yield f"> **{lead}** {_plain(text)}"
            case blocks.Headlines(figures):
                yield _table(blocks.Table(["Figure", "Count"], [blocks.Row(pair) for pair in figures]))
            case blocks.Details(pairs):
                yield "\n".join(f"- **{name}:** {_plain(value)}" for name, value in pairs)
            case blocks.Points(points):
                yield "\n".join(f"- {_plain(point)}" for point in points)
            case blocks.Verbatim(lines):
                fence = _fence("".join(lines), 3)
                yield "\n".join([f"{fence}text", *map(legible, lines), fence])
            case blocks.Table():
                yield _table(block)
            case blocks.Record():
                yield f"{heading} {block.label}: {_plain(block.title)}"
                yield _record(block)
            case _:
                raise TypeError(f"Markdown has no form for {block.kind}")


def _table(table: blocks.Table) -> str:
    rule = ["---", *["--:" if table.is_numeric else "---"] * (len(table.columns) - 1)]
    lines = [table.columns, rule]
    for row in table.rows:
        is_bold = row.role in ("group", "total")
        lines.append([f"**{_plain(cell)}**" if is_bold and cell else _plain(cell) for cell in row.cells])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _record(record: blocks.Record) -> str:
    lines = [
        _plain(record.about),
        *(f"{name}: {_quoted(text) if text else '(no text)'}" for name, text in record.quotes),
        *map(_plain, record.remarks),
        f"**{_plain(record.outcome)}**" if record.is_urgent else _plain(record.outcome),
    ]
    return "\n".join(f"- {line}" for line in lines)


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", legible(text))


def _quoted(text: str) -> str:
    """A code span, in which no dialect sees markup."""
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
