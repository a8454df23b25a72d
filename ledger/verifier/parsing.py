"""Bounded, strict reading of bytes that anyone may have written."""

import binascii
import codecs
import json
from collections.abc import Callable, Iterator
from typing import IO, Any, AnyStr, NoReturn, TypeVar

from .results import Broken, quoted

T = TypeVar("T")

_TYPES = {str: "a string", int: "an integer", bool: "true or false", list: "a list", dict: "an object"}


def lines(stream: IO[AnyStr], limit: int) -> Iterator[tuple[int, AnyStr]]:
    """Each line that is not blank, with its number. Blank lines count towards the next one's limit."""
    number, room = 0, limit
    while line := stream.readline(room + 1):
        number += 1
        if len(line) > room:
            raise Broken(f"line {number} is longer than the limit of {limit:,} bytes")
        if line.isspace():
            room -= len(line)
        else:
            room = limit
            yield number, line


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers disagree on which of two equal keys counts, so a repeated key could show two faces."""
    members = dict(pairs)
    if len(members) != len(pairs):
        raise Broken("a key is repeated")
    return members


def _not_an_integer(text: str) -> NoReturn:
    raise Broken(f"{quoted(text)} is not an integer")


def strict_decoder(members: Callable[[list[tuple[str, Any]]], Any] | None) -> json.JSONDecoder:
    return json.JSONDecoder(
        object_pairs_hook=members, parse_float=_not_an_integer, parse_constant=_not_an_integer
    )


_STRICT = strict_decoder(unique)


def parse(data: bytes | str, kind: type[T], decoder: json.JSONDecoder = _STRICT) -> T:
    try:
        value = decoder.decode(data if isinstance(data, str) else data.decode())
    except (ValueError, RecursionError):
        raise Broken("it is not JSON in UTF-8") from None
    if type(value) is not kind:
        raise Broken(f"it is not {_TYPES[kind]}")
    return value


def member(members: dict[str, Any], name: str, kind: type[T]) -> T:
    """The type must be exact, or `true` would pass for 1."""
    value = members.get(name)
    if type(value) is not kind:
        raise Broken(
            f"{quoted(name)} is not {_TYPES[kind]}" if name in members else f"{quoted(name)} is missing"
        )
    return value


def items(members: dict[str, Any], name: str, kind: type[T]) -> list[T]:
    values = member(members, name, list)
    if any(type(value) is not kind for value in values):
        raise Broken(f"an item of {quoted(name)} is not {_TYPES[kind]}")
    return values


def unbase64(text: str, what: str) -> bytes:
    try:
        return binascii.a2b_base64(text, strict_mode=True)
    except ValueError:
        raise Broken(f"{what} is not base64") from None


def encoding_of(start: bytes) -> str:
    """Windows PowerShell saves redirected output as UTF-16, and Notepad may add a byte-order mark."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def saved_text(stream: IO[bytes], limit: int = 100_000) -> str:
    """A small file as it was before an editor or a mail program changed its encoding and line ends."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise Broken(f"it is longer than the limit of {limit:,} bytes")
    if not data:
        raise Broken("it is empty")
    try:
        text = data.decode(encoding_of(data))
    except UnicodeError:
        text = data.decode("cp1252", "replace")
    return "".join(f"{line.strip()}\n" for line in text.strip().splitlines())
