"""As much of PDF (ISO 32000) as a report uses: attachments, named destinations and the text of its pages."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..results import Broken

# All the streams of one file together, so that a small file cannot fill the memory.
MAX_INFLATED = 2**30

_REGULAR = rb"[^\s()<>\[\]{}/%]"
_TOKEN = re.compile(
    rb"(?:\s|%%[^\r\n]*+)*+(?:(\d+)\s+\d+\s+R\b|(<<|>>|[\[\](])|<([0-9A-Fa-f\s]*)>|/(%b*)|(%b+))"
    % (_REGULAR, _REGULAR)
)
_OBJECT = re.compile(rb"\s*\d+\s+\d+\s+obj")
_STREAM = re.compile(rb"\s*stream\r?\n")
_IN_STRING = re.compile(rb"\\(?:[0-7]{1,3}|.)|[()]", re.S)
_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b"", b"\r": b""}
_SHOWN = re.compile(rb"/(\S+) \S+ Tf|\[([^\[\]]*+)\] TJ")
_HEX = re.compile(rb"<([0-9A-Fa-f]*)>")
# What following a damaged file's structure can raise.
_DAMAGE = (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RecursionError, zlib.error)


class _Reference(NamedTuple):
    number: int


@dataclass
class _Stream:
    members: dict[str, Any]
    start: int


class Pdf:
    def __init__(self, body: bytes) -> None:
        self.attachments: dict[str, bytes] = {}
        # The page of each name, from 0.
        self.destinations: dict[str, int] = {}
        # Each page's runs of text, in the order in which they are drawn.
        self.pages: list[list[str]] = []
        try:
            self._read(_Objects(body))
        except _DAMAGE:
            raise Broken(
                "it is a PDF that is damaged, was cut short, or was saved by another program"
            ) from None

    def _read(self, objects: "_Objects") -> None:
        get = objects.get
        catalog, places = get(objects.trailer["Root"]), {}
        for reference, page in objects.leaves(catalog["Pages"]):
            places[reference] = len(self.pages)
            self.pages.append(objects.runs(page))
        names = get(catalog.get("Names", {}))
        for name, target in objects.named(names.get("Dests", {})):
            self.destinations[name] = places[target[0]]
        for _, file in objects.named(names.get("EmbeddedFiles", {})):
            name = _string(get(file.get("UF") or file["F"]))
            if name in self.attachments:
                raise Broken("this PDF has two attachments of one name")
            self.attachments[name] = objects.content(get(file["EF"])["F"])


class _Objects:
    def __init__(self, body: bytes) -> None:
        self._body, self._room = body, MAX_INFLATED
        # An offset in the file, or the number of the stream that holds the object.
        self._places: dict[int, int | _Reference] = {}
        self._packed: dict[int, dict[int, Any]] = {}
        self._fonts: dict[_Reference, dict[int, str]] = {}
        start, seen = int(body[body.rindex(b"startxref") :].split()[1]), set()
        self.trailer = section = self._index(start)
        while "Prev" in section and section["Prev"] not in seen:
            seen.add(section["Prev"])
            section = self._index(section["Prev"])

    def _index(self, start: int) -> dict[str, Any]:
        """Reads one cross-reference section. A signature adds a newer one, whose objects take precedence."""
        if self._body.startswith(b"xref", start):
            end = self._body.index(b"trailer", start)
            number = 0
            for row in map(bytes.split, self._body[start + 4 : end].strip().splitlines()):
                if row[2:] == [b"n"]:
                    self._places.setdefault(number, int(row[0]))
                number = int(row[0]) if len(row) == 2 else number + 1
            return dict(_value(self._body, end + 7)[0])
        stream = self._at(start)
        members, data = stream.members, self.content(stream)
        kind, place, rest = members["W"]
        ranges, rows = members.get("Index", [0, members["Size"]]), range(0, len(data), kind + place + rest)
        numbers = (
            first + at for first, count in zip(ranges[::2], ranges[1::2], strict=True) for at in range(count)
        )
        for number, at in zip(numbers, rows, strict=False):
            sort, where = (
                int.from_bytes(data[at : at + kind]),
                int.from_bytes(data[at + kind : at + kind + place]),
            )
            if sort:
                self._places.setdefault(number, where if sort == 1 else _Reference(where))
        return dict(members)

    def _at(self, start: int) -> Any:
        if not (head := _OBJECT.match(self._body, start)):
            raise ValueError
        value, end = _value(self._body, head.end())
        stream = _STREAM.match(self._body, end)
        return _Stream(value, stream.end()) if stream else value

    def get(self, value: Any) -> Any:
        if not isinstance(value, _Reference):
            return value
        place = self._places[value.number]
        if isinstance(place, int):
            return self._at(place)
        if place.number not in self._packed:
            stream = self.get(place)
            data, first = self.content(stream), stream.members["First"]
            head = list(map(int, data[:first].split()))
            pairs = zip(head[::2], head[1::2], strict=True)
            self._packed[place.number] = {number: _value(data, first + at)[0] for number, at in pairs}
        return self._packed[place.number][value.number]

    def content(self, stream: Any) -> bytes:
        stream = self.get(stream)
        members = stream.members
        data = self._body[stream.start : stream.start + self.get(members["Length"])]
        if members.get("Filter") in ("FlateDecode", ["FlateDecode"]):
            data = zlib.decompressobj().decompress(data, self._room + 1)
        elif members.get("Filter"):
            raise ValueError
        self._room -= len(data)
        if self._room < 0:
            raise Broken(f"this PDF unpacks to more than the limit of {MAX_INFLATED:,} bytes")
        if parameters := members.get("DecodeParms"):
            return _unpredicted(data, parameters["Columns"])
        return data

    def leaves(self, root: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Those of a tree of pages or of names, in order, each with its reference."""
        ahead, seen = [root], set()
        while ahead:
            reference = ahead.pop()
            if isinstance(reference, _Reference):
                if reference in seen:
                    raise ValueError
                seen.add(reference)
            node = self.get(reference)
            if "Kids" in node:
                ahead += reversed(self.get(node["Kids"]))
            else:
                yield reference, node

    def named(self, root: Any) -> Iterator[tuple[str, Any]]:
        for _, node in self.leaves(root):
            names = self.get(node.get("Names", []))
            for name, value in zip(names[::2], names[1::2], strict=True):
                yield _string(name), self.get(value)

    def runs(self, page: dict[str, Any]) -> list[str]:
        contents = page.get("Contents", [])
        data = b"\n".join(map(self.content, contents if isinstance(contents, list) else [contents]))
        fonts = self.get(self.get(page.get("Resources", {})).get("Font", {}))
        runs, letters = [], {}
        for font, shown in _SHOWN.findall(data):
            if font:
                letters = self._letters(fonts[font.decode()])
            else:
                runs.append(_wide(b"".join(_HEX.findall(shown))).translate(letters))
        return runs

    def _letters(self, font: _Reference) -> dict[int, str]:
        """The text of each glyph, as the font itself declares it."""
        if font not in self._fonts:
            members = self.get(font)
            table = self.content(members["ToUnicode"]) if "ToUnicode" in members else b""
            blocks = [part.partition(b"endbfchar")[0] for part in table.split(b"beginbfchar")[1:]]
            codes = _HEX.findall(b"".join(blocks))
            pairs = zip(codes[::2], codes[1::2], strict=True)
            self._fonts[font] = {int(glyph, 16): _wide(text) for glyph, text in pairs}
        return self._fonts[font]


def _wide(digits: bytes) -> str:
    return bytes.fromhex(digits.decode()).decode("utf-16-be", "replace")


def _string(data: bytes) -> str:
    return data.decode("utf-16" if data.startswith(b"\xfe\xff") else "latin-1", "replace")


def _unpredicted(data: bytes, width: int) -> bytes:
    """PNG's predictors None and Up, which are those that cross-reference streams use."""
    rows = [bytes(min(width, len(data)))]
    for at in range(0, len(data), width + 1):
        above = {0: rows[0], 2: rows[-1]}[data[at]]
        rows.append(bytes((a + b) % 256 for a, b in zip(data[at + 1 : at + 1 + width], above, strict=True)))
    return b"".join(rows[1:])


def _value(data: bytes, at: int) -> tuple[Any, int]:
    """A name is a `str` and a string is `bytes`. The end of a list or a dictionary is `...`."""
    if not (token := _TOKEN.match(data, at)):
        raise ValueError
    (reference, mark, digits, name, word), at = token.groups(), token.end()
    if reference:
        return _Reference(int(reference)), at
    if digits is not None:
        return bytes.fromhex(digits.decode()), at
    if name is not None:
        return name.decode("latin-1"), at
    if word:
        return int(word) if word.isdigit() else None, at
    if mark == b"(":
        return _literal(data, at)
    if mark in (b"]", b">>"):
        return ..., at
    values = []
    while (found := _value(data, at))[0] is not ...:
        values.append(found[0])
        at = found[1]
    return values if mark == b"[" else dict(zip(values[::2], values[1::2], strict=True)), found[1]


def _literal(data: bytes, at: int) -> tuple[bytes, int]:
    parts, depth = [], 1
    for match in _IN_STRING.finditer(data, at):
        parts.append(data[at : match.start()])
        mark, escaped, at = match[0], match[0][1:], match.end()
        depth += (mark == b"(") - (mark == b")")
        if not depth:
            return b"".join(parts), at
        is_octal = escaped[:1] and escaped[:1] in b"01234567"
        parts.append(bytes([int(escaped, 8) % 256]) if is_octal else _ESCAPES.get(escaped, escaped or mark))
    raise ValueError
