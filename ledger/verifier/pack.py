"""The `pack` check: an evidence pack's members, read as streams. Nothing is extracted to disk."""

import codecs
import zipfile
import zlib
from binascii import a2b_base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, cast

from .notes import Checkpoint
from .parsing import lines, member, parse, saved_text, unbase64
from .results import Broken, Unreadable, quoted

MAX_ENTRY_LINE = 100_000
MAX_TEXT_LINE = 32 * 2**20
_MAX_TEXT_FIELDS = 1_000

_SIGNED = ("entries.jsonl", "checkpoint")
_MEMBERS = (*_SIGNED, "manifest.json", "texts.jsonl")

# What `zipfile` raises on a damaged, encrypted or unsupported archive.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError, OverflowError)

Opener = Callable[[], IO[bytes]]


class Manifest(NamedTuple):
    firm: str | None = None
    with_text: bool = False


class Text(NamedTuple):
    """One line of texts.jsonl. Withheld text has no fields."""

    number: int
    salt: bytes
    fields: dict[str, bytes] | None


class Pack:
    def __init__(self, files: list[tuple[str, Opener]]) -> None:
        """A member is found by its last name, since a pack may be unzipped and zipped again in a folder."""
        self._files: dict[str, list[Opener]] = {name: [] for name in _MEMBERS}
        for path, opener in files:
            self._files.get(path.replace("\\", "/").rpartition("/")[2], []).append(opener)
        if not any(map(self.has, _SIGNED)):
            raise Unreadable("not an evidence pack: it holds neither entries.jsonl nor checkpoint")

    @classmethod
    def of_archive(cls, archive: zipfile.ZipFile) -> Self:
        return cls([(info.filename, partial(_unzip, archive, info)) for info in archive.infolist()])

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        return cls([(name, partial(_read, folder / name)) for name in _MEMBERS if (folder / name).is_file()])

    def has(self, name: str) -> bool:
        return bool(self._files[name])

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        openers = self._files[name]
        if len(openers) != 1:
            raise Broken(f"The pack holds {name} more than once." if openers else f"The pack has no {name}.")
        try:
            with openers[0]() as stream:
                yield stream
        except Broken as error:
            raise Broken(f"{name} is malformed: {error}.") from None
        except ZIP_ERRORS as error:
            raise Broken(f"{name} cannot be read: {quoted(str(error))}.") from None

    def manifest(self) -> Manifest:
        if not self.has("manifest.json"):
            return Manifest()
        with self._open("manifest.json") as stream:
            members = parse(saved_text(stream), dict)
            if member(members, "format", int) != 1:
                raise Broken(f"it has format {quoted(members['format'])}, and this verifier reads format 1")
            if member(members, "text", str) not in ("included", "withheld"):
                raise Broken("'text' is neither 'included' nor 'withheld'")
            return Manifest(member(members, "firm", str), members["text"] == "included")

    def checkpoint(self) -> Checkpoint:
        with self._open("checkpoint") as stream:
            return Checkpoint.parse(saved_text(stream))

    def entries(self) -> Iterator[tuple[int, bytes]]:
        with self._open("entries.jsonl") as stream:
            for number, line in lines(stream, MAX_ENTRY_LINE):
                try:
                    yield _entry(line, number - 1)
                except Broken as error:
                    raise Broken(f"line {number}: {error}") from None

    def texts(self) -> Iterator[Text]:
        with self._open("texts.jsonl") as stream:
            last = -1
            for number, line in lines(stream, MAX_TEXT_LINE):
                try:
                    text = _text(line)
                    if text.number <= last:
                        raise Broken("it is out of order")
                except Broken as error:
                    raise Broken(f"line {number}: {error}") from None
                last = text.number
                yield text


def _read(path: Path) -> IO[bytes]:
    return path.open("rb")


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    # `zipfile` puts no bound on what one block of bzip2 or LZMA expands to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Broken("it is compressed by a method other than Deflate")
    # The archive's own `readline` is written in Python, and is several times slower.
    return BufferedReader(cast(Any, archive.open(info)), 2**16)


def _row(line: bytes) -> dict[str, Any]:
    return parse(line.removeprefix(codecs.BOM_UTF8), dict)


def _entry(line: bytes, likely: int) -> tuple[int, bytes]:
    """A line spelt as an export spells it needs no JSON parser: strict base64 has no quote and no escape."""
    start = b'{"index":%d,"leaf":"' % likely
    if line.startswith(start) and line.endswith(b'"}\n', len(start)):
        try:
            return likely, a2b_base64(line[len(start) : -3], strict_mode=True)
        except ValueError:
            pass
    row = _row(line)
    return member(row, "index", int), unbase64(member(row, "leaf", str), "the leaf")


def _text(line: bytes) -> Text:
    # Parsed, a long line of tiny values would take twenty times its size. Base64 has no commas.
    if len(line) > MAX_ENTRY_LINE and line.count(b",") > _MAX_TEXT_FIELDS:
        raise Broken("it has too many fields")
    row = _row(line)
    index = member(row, "index", int)
    if row.get("withheld") is True and "texts" not in row:
        return Text(index, b"", None)
    salt, texts = unbase64(member(row, "salt", str), "the salt"), member(row, "texts", dict)
    if len(salt) != 32:
        raise Broken("the salt is not 32 bytes long")
    try:
        fields = {name: a2b_base64(text, strict_mode=True) for name, text in texts.items()}
    except (TypeError, ValueError):
        # Slower, but it names the fault.
        fields = {name: unbase64(member(texts, name, str), "a text") for name in texts}
    return Text(index, salt, fields)
