"""The verifier's own copy of the form, filled in. Each line remembers which of its parts are fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from .entries import Json
from .filters import write

_FIELD = re.compile(r"\{([^{}|]+)(?:\|([^{}]*))?\}")
_SOURCE = Path(__file__).with_name("form.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")

CAVEATS = {line.split()[1]: words for line, words in pairwise(_SOURCE) if line.startswith("@caveat ")}


@dataclass(frozen=True)
class Template:
    # One more than the fields, which stand between them.
    words: list[str]
    # Each one's path and filter.
    fields: list[tuple[str, str]]
    caveat: str | None
    # The kind of turn that this line is the heading of.
    record: str | None


class Line(NamedTuple):
    text: str
    template: Template
    values: tuple[str, ...]
    # The entry of the item that the line is about.
    entry: int | None


@dataclass
class _Block:
    """An `@if` with its branches, or an `@each` with its one body."""

    repeats: bool
    branches: list[tuple[list[str], list["Template | _Block"]]] = field(default_factory=list)


def _parse(source: list[str]) -> list[Template | _Block]:
    blocks, marks = [_Block(False, [([], [])])], {}
    for line in source:
        body = blocks[-1].branches[-1][1]
        directive, *arguments = line.split() if line.startswith("@") else [""]
        if directive in ("@if", "@each"):
            blocks.append(_Block(directive == "@each", [(arguments, [])]))
            body.append(blocks[-1])
        elif directive in ("@elif", "@else"):
            blocks[-1].branches.append((arguments, []))
        elif directive == "@end":
            blocks.pop()
        elif directive:
            marks[directive] = arguments[0]
        else:
            parts = _FIELD.split(line)
            fields = [(path, name or "") for path, name in zip(parts[1::3], parts[2::3], strict=True)]
            body.append(Template(parts[::3], fields, marks.get("@caveat"), marks.get("@record")))
            marks = {}
    return blocks[0].branches[0][1]


_FORM = _parse(_SOURCE)


def follow(value: Any, path: str) -> Any:
    for step in filter(None, path.split(".")):
        if value is None:
            break
        value = value[int(step)] if isinstance(value, list) else value[step]
    return value


def fill(report: Json, zone: tzinfo) -> list[Line]:
    return list(each_line(report, zone))


def each_line(report: Json, zone: tzinfo) -> Iterator[Line]:
    """Held together, a long report's lines would take several times the size of its Markdown."""
    last = ""
    for line in _Filler(report, zone).lines(_FORM, {}):
        if "\n" in line.text:
            for last in line.text.split("\n"):
                yield Line(last, line.template, (last,), line.entry)
        elif line.text or last:
            last = line.text
            yield line


@dataclass
class _Filler:
    report: Json
    zone: tzinfo

    def lines(self, body: list[Template | _Block], item: Json) -> Iterator[Line]:
        for part in body:
            if isinstance(part, Template):
                values = tuple(write(self._at(path, item), name, self.zone) for path, name in part.fields)
                text = part.words[0] + "".join(map(str.__add__, values, part.words[1:]))
                yield Line(text, part, values, item.get("index"))
            elif part.repeats:
                [(paths, inner)] = part.branches
                for each in (each for path in paths for each in self._at(path, item)):
                    yield from self.lines(inner, each)
            else:
                taken = (inner for paths, inner in part.branches if self._holds(paths, item))
                yield from self.lines(next(taken, []), item)

    def _at(self, path: str, item: Json) -> Any:
        return follow(item if path.startswith(".") else self.report, path)

    def _holds(self, paths: list[str], item: Json) -> bool:
        if paths[1:2] == ["="]:
            return bool(self._at(paths[0], item) == paths[2])
        return not paths or any(self._at(path, item) for path in paths)
