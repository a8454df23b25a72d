"""A file's bytes into turns. The format is told from the bytes, never from the file's name."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from gateway.engine.jsonl import LineError, decode
from gateway.ingestion import sidecar
from gateway.ingestion.events import Event, Sent
from gateway.ingestion.files.delimited import read_delimited
from gateway.ingestion.files.documents import as_rows, looks_like_json, read_items
from gateway.ingestion.files.rows import Contents, Row
from gateway.ingestion.files.times import DateOrder, Times
from gateway.ingestion.files.values import event_fields, restore_whole_numbers
from gateway.ingestion.files.workbook import read_workbook
from ledger.problems import Invalid, TooLarge
from ledger.rest.parsing import gunzip

_OTHER_FORMATS = {b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook", b"%PDF": "a PDF"}
# How another code page looks when it is read as Windows-1252: a run of accents, or a symbol inside a word.
_GARBLED = re.compile(r"\ufffd|[^\x00-\x7f\xa0‘’“”–—…•£€]{4}|[a-z][À-ÖØ-ÞŠŒŽŸ]|[a-z][³¹¿¡‡ˆ‰¢¤¦][a-z]")
_NAME_ENCODING = "Save it as UTF-8, or give --encoding (encoding in an upload)."


@dataclass(frozen=True)
class Options:
    zone: ZoneInfo
    date_order: DateOrder | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Transcript:
    contents: Contents
    times: Times
    read: Callable[[Row, Times], Sent]

    def __iter__(self) -> Iterator[tuple[Row, Sent | Invalid]]:
        for row in self.contents.rows:
            try:
                yield row, row.problem or self.read(row, self.times)
            except Invalid as problem:
                yield row, problem

    @property
    def notes(self) -> list[str]:
        """Complete once every row has been read."""
        return [*self.contents.notes, *self.times.notes]


def read_transcript(data: bytes, options: Options, limit: int) -> Transcript:
    """Raises a `Problem` if the file as a whole is at fault. A row's own fault comes with that row."""
    check_size(len(data), limit)
    if data.startswith(b"\x1f\x8b"):
        data = gunzip(data, limit)
    for mark, name in _OTHER_FORMATS.items():
        if data.startswith(mark):
            raise Invalid(f"The file is {name}: save it as XLSX or CSV.", param="file")
    contents = read_workbook(data, limit) if data.startswith(b"PK\x03\x04") else _read_text(data, options)
    if not contents.rows:
        contents.notes.append("The file holds no turns.")
    restore_whole_numbers(contents.rows)
    written = (row.values.get("occurred_at") for row in contents.rows if not row.problem)
    times = Times(written, options.zone, options.date_order)
    return Transcript(contents, times, sidecar.read_record if contents.format == "sidecar" else _read_event)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"The file is over {limit} bytes: split it.", param="file")


def checked_encoding(name: str) -> str:
    try:
        "a".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise Invalid("The encoding must be a name such as cp1251 or shift_jis.", param="encoding") from None


def _read_event(row: Row, times: Times) -> Event:
    return Event.read(event_fields(row, times))


def _read_text(data: bytes, options: Options) -> Contents:
    text, notes = _decoded(data, options.encoding)
    if not text.strip():
        raise Invalid("The file is empty.", param="file")
    if not looks_like_json(text):
        contents = read_delimited(text)
    elif sidecar.is_log(items := read_items(text)):
        contents = sidecar.verified(items)
    else:
        contents = Contents("json", list(as_rows(items)))
    contents.notes += notes
    return contents


def _decoded(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    try:
        text = decode(data.decode(encoding).encode(errors="surrogatepass") if encoding else data)
    except LineError as error:
        raise Invalid(f"The file cannot be read at {error}. {_NAME_ENCODING}", param="encoding") from None
    except UnicodeError:
        raise Invalid(f"The file is not {encoding} text. {_NAME_ENCODING}", param="encoding") from None
    if encoding or _is_unicode(data):
        return text, []
    if garbled := _GARBLED.search(text):
        line = text.count("\n", 0, garbled.start()) + 1
        raise Invalid(f"Line {line} is neither UTF-8 nor Windows-1252. {_NAME_ENCODING}", param="encoding")
    return text, ["The file is not Unicode, and was read as Windows-1252."]


def _is_unicode(data: bytes) -> bool:
    try:
        data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return False
    return True
