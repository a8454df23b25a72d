"""Fills in the form, templates/reports/form.txt, which holds every fixed word of a report.

The form is data, so that a verifier can fill it in again and compare. docs/report-format.md gives its rules.
To add a section, add its figures, then its lines in the form.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.conf import settings

from reports.figures.facts import Json
from reports.forms.filters import Markup, written

_FIELD = re.compile(r"\{([\w.]+)(?:\|([^}]+))?\}")


@dataclass(frozen=True)
class Hint:
    """A directive that only the PDF heeds, with the item that was being listed."""

    name: str
    value: str
    item: Any


@dataclass
class _Block:
    # Each branch's directive, its words and its lines.
    branches: list[tuple[str, list[str], list["str | _Block"]]] = field(default_factory=list)


def source() -> str:
    text: str = (settings.TEMPLATE_DIR / "reports" / "form.txt").read_text(encoding="utf-8")
    return text


def caveats() -> dict[str, str]:
    return dict(re.findall(r"^@caveat (\w+)\n(.+)$", source(), re.M))


def sections() -> list[str]:
    return re.findall(r"^## (.+)$", source(), re.M)


def fill(report: Json, markup: Markup) -> Iterator[str | Hint]:
    return _filled(_parsed(), report, None, markup)


@cache
def _parsed() -> list[str | _Block]:
    top: list[str | _Block] = []
    inside: list[_Block] = []
    for line in source().splitlines():
        directive, *words = line.split(" ")
        lines = inside[-1].branches[-1][2] if inside else top
        if directive in ("@if", "@each"):
            inside.append(_Block([(directive, words, [])]))
            lines.append(inside[-1])
        elif directive in ("@elif", "@else"):
            inside[-1].branches.append((directive, words, []))
        elif directive == "@end":
            inside.pop()
        else:
            lines.append(line)
    return top


def _filled(lines: Sequence[str | _Block], report: Json, item: Any, markup: Markup) -> Iterator[str | Hint]:
    def value(path: str) -> Any:
        return _at(item, path[1:]) if path.startswith(".") else _at(report, path)

    def holds(words: list[str]) -> bool:
        return bool(value(words[0]) == words[2]) if "=" in words else any(map(value, words))

    def write(found: re.Match[str]) -> str:
        return written(value(found[1]), found[2] or "", report["period"]["zone"], markup)

    for line in lines:
        if isinstance(line, _Block):
            for directive, words, body in line.branches:
                if directive == "@each":
                    for each in (each for path in words for each in value(path)):
                        yield from _filled(body, report, each, markup)
                elif directive == "@else" or holds(words):
                    yield from _filled(body, report, item, markup)
                    break
        elif line.startswith("@"):
            name, _, rest = line[1:].partition(" ")
            yield Hint(name, rest, item)
        else:
            yield _FIELD.sub(write, line)


def _at(value: Any, path: str) -> Any:
    """A path through a null gives null. A misspelt one raises, rather than print a dash."""
    for name in path.split(".") if path else ():
        if value is None:
            return None
        value = value[int(name)] if isinstance(value, list) else value[name]
    return value
