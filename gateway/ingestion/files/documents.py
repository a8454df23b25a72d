"""JSON and JSON Lines: objects one after another, in a list, or in a list that one object wraps."""

import json
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gateway.ingestion.files.rows import REQUIRED, Row, check_count, places_of, says_utc
from ledger.problems import Invalid

# What may stand between values: space, commas, byte-order marks, comments and code fences.
_BETWEEN = re.compile(r"(?:[\s,\ufeff\x1a\x1e]++|(?://|#|```)[^\n]*+|/\*.*?\*/)*+", re.S)
_COLON = re.compile(r"\s*:\s*")
_OPENING = re.compile(r'\{\s*["\'}/]|\{\s*\w+\s*:|\[\s*(?:[\[{\]/]|\Z)')


@dataclass(frozen=True)
class _NotJson:
    name: str


class _RepeatsKey(dict[str, Any]):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    return members if len(members) == len(pairs) else _RepeatsKey(members)


# Faults are marked, not raised, so that one bad item costs only its own row.
_decode = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_NotJson, strict=False).raw_decode


@dataclass(slots=True)
class Item:
    line: int
    value: object = None
    # The text that `value` was read from.
    source: str = ""
    problem: Invalid | None = None


class _Unreadable(Exception):
    def __init__(self, at: int, cause: str) -> None:
        self.at, self.cause = at, cause


def looks_like_json(text: str) -> bool:
    return bool(_OPENING.match(text, _skip(text, 0)))


def read_items(text: str) -> list[Item]:
    """In JSON Lines a broken line is one bad item. In any other form, nothing after it could be trusted."""
    items: list[Item] = []
    for item in _by_line(text) if _is_line_by_line(text) else _whole(text):
        items.append(item)
        check_count(len(items))
    return items


def as_rows(items: list[Item]) -> Iterator[Row]:
    on_one_line = len(items) > 1 and items[0].line == items[-1].line
    for count, item in enumerate(items, 1):
        row = Row(count if on_one_line else item.line, problem=item.problem)
        try:
            if not item.problem:
                _fill(row, item.value)
        except Invalid as problem:
            row.problem = problem
        yield row


def _fill(row: Row, value: object) -> None:
    if not isinstance(value, dict):
        raise Invalid("The item is not a JSON object.")
    if isinstance(value, _RepeatsKey):
        raise Invalid("The item repeats a key.", code="invalid_json")
    keys = list(value)
    for name, places in places_of(keys).items():
        if len(places) > 1:
            raise Invalid(f"The item has {len(places)} keys for {name}: keep one.", param=name)
        member = row.values[name] = value[keys[places[0]]]
        if isinstance(member, _NotJson):
            raise Invalid(
                f"{name} is {member.name}, which is not a JSON value.", param=name, code="invalid_json"
            )
        if name == "occurred_at":
            row.in_utc = says_utc(keys[places[0]])


def _skip(text: str, at: int) -> int:
    found = _BETWEEN.match(text, at)
    return found.end() if found else at


def _is_line_by_line(text: str) -> bool:
    lines = (found[0].strip() for found in re.finditer(r".+", text))
    top = list(islice((line for line in lines if _skip(line, 0) < len(line)), 5))
    if len(top) < 2 or top[0].startswith("[") or top[0].endswith(("[", "{", ",")):
        return False
    return any(line.startswith("{") and line.endswith("}") for line in top)


def _by_line(text: str) -> Iterator[Item]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            yield from [Item(number, value, line[start:end]) for start, end, value in _values(line)]
        except _Unreadable as fault:
            yield Item(
                number, problem=Invalid(f"The line is not valid JSON: {fault.cause}.", code="invalid_json")
            )


def _whole(text: str) -> Iterator[Item]:
    line, counted = 1, 0
    try:
        for start, end, value in _values(text):
            line, counted = line + text.count("\n", counted, start), start
            yield Item(line, value, text[start:end])
    except _Unreadable as fault:
        line = text.count("\n", 0, fault.at) + 1
        raise Invalid(f"Line {line} is not valid JSON: {fault.cause}.", code="invalid_json") from None


_Found = tuple[int, int, object]


def _values(text: str) -> Iterator[_Found]:
    at = 0
    while (at := _skip(text, at)) < len(text):
        if text[at] == "[":
            at = yield from _listed(text, at)
            continue
        value, end = _value(text, at)
        if isinstance(value, dict) and (keys := _wrapped(value)):
            yield from _unwrapped(text, at, keys)
        elif isinstance(value, dict) and (records := _data_frame(value)):
            yield from ((at, at, record) for record in records)
        else:
            yield at, end, value
        at = end


def _listed(text: str, at: int) -> Generator[_Found, None, int]:
    at += 1
    while not text.startswith("]", at := _skip(text, at)):
        value, end = _value(text, at)
        yield at, end, value
        at = end
    return at + 1


def _wrapped(value: dict[str, Any]) -> set[str]:
    """The keys of an object that is not a turn, under which it lists turns."""
    lists = {key: member for key, member in value.items() if isinstance(member, list)}
    if not lists or "query" in places_of(list(value)):
        return set()
    return {key for key, member in lists.items() if key == "events" or any(map(_is_turn, member[:100]))}


def _data_frame(value: dict[str, Any]) -> list[object]:
    """pandas writes a table column by column unless told otherwise, or else row by row under each row's label."""
    members = list(value.values())
    if not members or not all(type(member) is dict for member in members) or type(value) is not dict:
        return []
    if not _is_turn(value):
        return members if any(map(_is_turn, members[:100])) else []
    labels = dict.fromkeys(label for column in members for label in column)
    check_count(len(labels))
    names = list(value)
    read = [names[place] for places in places_of(names).values() for place in places[:2]]
    return [{name: value[name].get(label) for name in read} for label in labels]


def _is_turn(value: object) -> bool:
    return isinstance(value, dict) and len(places_of(list(value)).keys() & set(REQUIRED)) > 2


def _unwrapped(text: str, at: int, keys: set[str]) -> Iterator[_Found]:
    """The object at `at` is known to be well formed. It is walked again to learn where each item starts."""
    at += 1
    while text[at := _skip(text, at)] != "}":
        key, at = _value(text, at)
        at = colon.end() if (colon := _COLON.match(text, at)) else at
        at = (yield from _listed(text, at)) if key in keys and text[at] == "[" else _value(text, at)[1]


def _value(text: str, at: int) -> tuple[object, int]:
    try:
        return _decode(text, at)
    except json.JSONDecodeError as error:
        raise _Unreadable(error.pos, _cause(text, error)) from None
    except (RecursionError, ValueError):
        raise _Unreadable(at, "it is nested too deeply, or holds too long a number") from None


def _cause(text: str, error: json.JSONDecodeError) -> str:
    rest = text[error.pos : error.pos + 200].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "it ends part of the way through"
    if rest[0] in ",]}" and re.search(r",\s*[]}]", text[max(0, error.pos - 200) : error.pos + 200]):
        return "a comma has nothing after it"
    if rest[0] in "'“”":
        return "strings need straight double quotes"
    return "JSON has no comments" if rest.startswith(("//", "/*")) else error.msg.removesuffix(" at").lower()
