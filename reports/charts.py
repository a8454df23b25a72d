"""Charts as inline SVG, the same on a page and in a PDF.

Page CSS does not reach inline SVG in WeasyPrint, so each mark carries its light colour as an attribute.
The screens' stylesheet overrides those by class. Put the same numbers in a table beside each chart.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

Tone = Literal["quiet", "good", "warn", "bad", "info"]

_COLOURS = {
    "quiet": "#b4b8bf",
    "good": "#17633a",
    "warn": "#d98a00",
    "bad": "#a3231b",
    "info": "#1d4f9c",
    "words": "#5a5e66",
    "rule": "#e0e0db",
}
_FONT, _CHARACTER = 11, 6.2


@dataclass(frozen=True)
class Series:
    label: str
    tone: Tone
    counts: Sequence[int]


@dataclass(frozen=True)
class Rate:
    """Shares from 0 to 1. With no `share`, the group is too small to say."""

    label: str
    share: float | None = None
    low: float = 0
    high: float = 0


def columns(
    title: str, labels: Sequence[str], series: Sequence[Series], width: int = 480, height: int = 170
) -> str:
    """A column for each label, with the series stacked from the first up. One series needs no legend."""
    totals = [sum(each.counts[at] for each in series) for at in range(len(labels))]
    step = _step(max([*totals, 1]))
    most = step * math.ceil(max([*totals, 1]) / step)
    left, top, bottom = 10 + _CHARACTER * len(f"{most:,.0f}"), 28 if len(series) > 1 else 8, height - 20
    scale, slot = (bottom - top) / most, (width - left) / max(len(labels), 1)
    marks = _legend(series, left) if len(series) > 1 else []
    for tick in range(0, int(most) + 1, int(step)):
        y = bottom - tick * scale
        marks += [_box("rule", left, y, width - left, 1), _words(f"{tick:,}", left - 6, y + 4, "end")]
    room = _CHARACTER * max(map(len, labels), default=0)
    every, bar = math.ceil((room + 14) / slot), min(slot * 0.72, 44)
    for at, label in enumerate(labels):
        middle, y = left + (at + 0.5) * slot, float(bottom)
        for each in series:
            if count := each.counts[at]:
                y -= count * scale
                tip = f"{label}: {count:,} {each.label.lower()}"
                marks.append(_box(each.tone, middle - bar / 2, y, bar, count * scale, tip))
        if at % every == 0 and middle + _CHARACTER * len(label) / 2 <= width:
            marks.append(_words(label, middle, height - 5, "middle"))
    return _svg(title, width, height, marks)


def rates(title: str, rows: Sequence[Rate], width: int = 480) -> str:
    """A row for each group: its share as a mark, on a bar that spans its interval."""
    highest = max([0.01, *(row.high for row in rows if row.share is not None)])
    step = _step(highest * 100)
    most = min(100, step * math.ceil(highest * 100 / step))
    labels = [row.label if len(row.label) <= 26 else f"{row.label[:25]}…" for row in rows]
    left, bottom = 12 + _CHARACTER * max(map(len, labels), default=0), 22 * len(rows) + 2
    span, marks = (width - 18 - left) * 100 / most, []
    for tick in range(0, int(most) + 1, int(step)):
        x = left + tick / 100 * span
        marks += [_box("rule", x, 0, 1, bottom), _words(f"{tick}%", x, bottom + 14, "middle")]
    for at, (label, row) in enumerate(zip(labels, rows, strict=True)):
        y = 22 * at + 12
        marks.append(_words(label, left - 8, y + 4, "end"))
        if row.share is None:
            marks.append(_words("Too few to say", left + 6, y + 4, "start"))
        else:
            marks.append(_box("quiet", left + row.low * span, y - 3, (row.high - row.low) * span, 6))
            marks.append(_box("info", left + row.share * span - 2, y - 7, 4, 14))
    return _svg(title, width, bottom + 20, marks)


def bars(title: str, counts: Mapping[str, int], width: int = 480) -> str:
    """A row for each count, with its number at the end of its bar."""
    most = max([1, *counts.values()])
    left = 12 + _CHARACTER * max(map(len, counts), default=0)
    scale, marks = (width - left - 12 - 1.2 * _CHARACTER * len(f"{most:,}")) / most, []
    for at, (label, count) in enumerate(counts.items()):
        y = 22 * at + 12
        marks += [_words(label, left - 8, y + 4, "end"), _box("info", left, y - 7, count * scale, 14)]
        marks.append(_words(f"{count:,}", left + count * scale + 6, y + 4, "start"))
    return _svg(title, width, 22 * len(counts) + 2, marks)


def _step(most: float) -> float:
    """A round, whole step that reaches `most` in at most four."""
    power = 10 ** math.floor(math.log10(most / 4))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 4 >= most)
    return float(max(step, 1))


def _legend(series: Sequence[Series], x: float) -> list[str]:
    marks = []
    for each in series:
        marks += [_box(each.tone, x, 3, 10, 10), _words(each.label, x + 14, 12, "start")]
        x += 30 + _CHARACTER * len(each.label)
    return marks


def _box(tone: str, x: float, y: float, width: float, height: float, tip: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    inside = f"<title>{escape(tip)}</title>" if tip else ""
    return f'<rect class="mark-{tone}" fill="{_COLOURS[tone]}" {place}>{inside}</rect>'


def _words(text: str, x: float, y: float, anchor: str) -> str:
    style = f'fill="{_COLOURS["words"]}" font-size="{_FONT}" font-family="sans-serif" text-anchor="{anchor}"'
    return f'<text class="mark-words" {style} x="{x:.1f}" y="{y:.1f}">{escape(text)}</text>'


def _svg(title: str, width: int, height: int, marks: Sequence[str]) -> str:
    size = f'viewBox="0 0 {width} {height}" width="{width}" height="{height}"'
    named = f'role="img" aria-label="{escape(title)}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" class="chart" {size} {named}>{"".join(marks)}</svg>'
