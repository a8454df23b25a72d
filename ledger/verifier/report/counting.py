"""One pass over the entries, which feeds every section."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from . import cases
from .entries import Json, is_countable, read_entry
from .sections import SECTIONS
from .sections.base import Item, Log, Section

VERSION = 2


class Counted(NamedTuple):
    figures: Json
    lists: dict[str, list[Item]]


def count(leaves: Iterable[tuple[int, bytes]], log: Log) -> Counted:
    sections = [section(log) for section in SECTIONS]
    readers: defaultdict[str, list[Section]] = defaultdict(list)
    for section in sections:
        for kind in section.kinds:
            readers[kind].append(section)

    unreadable = 0
    for index, leaf in leaves:
        if entry := read_entry(index, leaf):
            entry.time = log.now = max(log.now, entry.time)
        if entry is None or not is_countable(entry):
            unreadable += 1
            continue
        if entry.kind in cases.KINDS and (change := cases.apply(log.cases, entry)):
            for section in sections:
                section.moved(*change)
        for section in readers.get(entry.kind, ()):
            section.read(entry)

    figures = {
        "version": VERSION,
        "as_of": log.now,
        "unfinished": log.period.to is not None and log.now < log.period.to,
        "unreadable_entries": unreadable,
    }
    for section in sections:
        _merge(figures, section.figures())
    return Counted(figures, {name: items for section in sections for name, items in section.lists().items()})


def _merge(into: Json, members: Json) -> None:
    for name, value in members.items():
        if name in into:
            _merge(into[name], value)
        else:
            into[name] = value
