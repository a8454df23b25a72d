"""The filled form as HTML for the typesetter. It reads only the few kinds of line that the form has."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import chain

from reports import charts
from reports.excerpts import legible
from reports.figures.facts import Json
from reports.figures.rates import FEWEST
from reports.forms.filters import Markup, group_name
from reports.forms.form import Hint, fill, sections
from reports.forms.pagination import Block

_CHARTED_GROUPS = 12
_CHART_WIDTH = 720


def _plain(text: str) -> str:
    """No value can then pass for the form's own markup."""
    return escape(text).replace("*", "&#42;").replace("|", "&#124;")


_HTML = Markup(plain=_plain, quote=_plain, block=lambda lines: f"    {'&#10;'.join(map(_plain, lines))}")


@dataclass
class _Part:
    """The lines between two empty ones, each with the style that the form gave it."""

    lines: list[str] = field(default_factory=list)
    styles: list[str] = field(default_factory=list)
    hint: Hint | None = None


def blocks(report: Json) -> Iterator[Block]:
    parts = _parts(report)
    for part in parts:
        if part.hint and part.hint.name == "record":
            yield _record(part.hint, part.lines[0], next(parts).lines)
        elif part.hint:
            yield Block(_contents() if part.hint.value == "contents" else _chart(part.hint, report))
        else:
            yield Block(_block(part))


def _parts(report: Json) -> Iterator[_Part]:
    part, style = _Part(), ""
    for line in chain(fill(report, _HTML), [""]):
        if isinstance(line, Hint):
            if line.name in ("figure", "record"):
                part.hint = line
            else:
                style = "caveat" if line.name == "caveat" else line.value
        elif line:
            part.lines.append(line)
            part.styles.append(style)
            style = ""
        elif part.lines or part.hint:
            yield part
            part = _Part()


def _bold(text: str) -> str:
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text)


def _block(part: _Part) -> str:
    first, style = part.lines[0], part.styles[0]
    mark, _, text = first.partition(" ")
    match mark:
        case "#":
            kicker, _, name = text.partition(": ")
            size = ' class="long"' if len(name) > 40 else ""
            return f'<header><p class="kicker">{kicker}</p><h1{size}>{name}</h1></header>'
        case "##":
            number, _, name = text.partition(". ")
            return f'<h2 id="section-{number}"><span>{number}. </span>{name}</h2>'
        case "###":
            return f"<h3>{text}</h3>"
        case ">":
            return f'<p class="{style}">{_bold(text)}</p>'
        case "-":
            style += " many" * (len(part.lines) > 6)
            return f'<ul class="{style}">{"".join(f"<li>{line[2:]}</li>" for line in part.lines)}</ul>'
        case "|":
            return _table(part)
        case "":
            return f"<pre>{first[4:]}</pre>"
    return f'<p class="{style}">{_bold(first)}</p>'


def _table(part: _Part) -> str:
    head, rule, *rows = [line[2:-2].split(" | ") for line in part.lines]
    style = part.styles[0]
    if style == "tiles":
        tiles = "".join(f'<div><p>{name}</p><p class="figure">{value}</p></div>' for name, value in rows)
        return f'<div class="tiles">{tiles}</div>'

    def row(cells: list[str], tag: str, role: str) -> str:
        marks = (' class="n"' if each.endswith(":") else "" for each in rule)
        inside = "".join(
            f"<{tag}{m}>{c.replace('**', '')}</{tag}>" for m, c in zip(marks, cells, strict=True)
        )
        return f'<tr class="{"total" if cells[0].startswith("**") else role}">{inside}</tr>'

    lines = "".join(row(cells, "td", role) for cells, role in zip(rows, part.styles[2:], strict=True))
    style += " short" * (len(rows) <= 20)
    return f'<table class="{style}"><thead>{row(head, "th", "")}</thead><tbody>{lines}</tbody></table>'


def _record(hint: Hint, heading: str, lines: list[str]) -> Block:
    """Typesetting costs by the box, so a record is a few plain blocks with nothing inside them."""
    about, *quotes, outcome = (line[2:] for line in lines)
    quoted = "\n".join(quote.replace("**", "") for quote in quotes)
    # A pile of combining marks must not cover the lines around it. Clipped text is read out of order.
    clipped = " clipped" if _has_pile(quoted) else ""
    urgent = " urgent" if outcome.startswith("**") or hint.item["faulty"] else ""
    anchor, outcome = f"{hint.value}-{hint.item['index']}", outcome.replace("**", "")
    html = (
        f'<article id="{anchor}"><h4>{heading[4:]}</h4><div class="about">{about}</div>'
        f'<div class="quotes{clipped}">{quoted}</div><div class="outcome{urgent}">{outcome}</div></article>'
    )
    return Block(html, anchor)


def _has_pile(text: str) -> bool:
    return not text.isascii() and "Mn" * 3 in "".join(map(unicodedata.category, text))


def _contents() -> str:
    links = "".join(f'<a href="#section-{n}">{title}</a>' for n, title in enumerate(sections(), 1))
    return f"<nav><h3>Contents</h3>{links}</nav>"


def _chart(hint: Hint, report: Json) -> str:
    """Each repeats the table below it."""
    if hint.value == "funnel":
        figures = report["figures"]
        if not figures["volume"]["turns"]:
            return ""
        judged, cases = figures["judged"], figures["cases"]
        bars = {
            "All turns": figures["volume"]["turns"],
            "Refused": judged["refused"],
            "Repaired": figures["volume"]["repaired"],
            "Escalated": figures["volume"]["escalated"],
            "Case closed": cases["closed"],
            "Unanswered": cases["unanswered"],
        }
        return f"<figure>{charts.bars('From question to reply', bars, _CHART_WIDTH)}</figure>"
    groups = hint.item["groups"][:_CHARTED_GROUPS]
    rows = [_rate(legible(group_name(group)), group["escalation_rate"]) for group in groups]
    if all(row.share is None for row in rows):
        return ""
    cut = "<figcaption>The largest groups. The table has all.</figcaption>" * (groups != hint.item["groups"])
    return f"<figure>{charts.rates('Share of turns escalated', rows, _CHART_WIDTH)}{cut}</figure>"


def _rate(label: str, rate: Json) -> charts.Rate:
    if rate["n"] < FEWEST:
        return charts.Rate(label)
    return charts.Rate(label, rate["count"] / rate["n"], rate["low"] / 1000, rate["high"] / 1000)
