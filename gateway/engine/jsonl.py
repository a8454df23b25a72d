"""Reads text and JSON Lines files however an editor or a shell saved them."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any


class LineError(ValueError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a mark, else Windows-1252. Line ends become LF."""
    # JSON's own detection goes by the mark, or by where the NULs of the first ASCII characters fall.
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        # Windows-1252 decodes almost anything, so it would turn one bad byte in UTF-8 into wrong text.
        if encoding != "utf-8" or not data.decode(errors="ignore").isascii():
            raise LineError(line, f"it is not valid {encoding.upper().removesuffix('-SIG')} text") from None
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_objects(data: bytes) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with the line that it starts on. An array of objects, or indented ones, are read too."""
    text = decode(data)
    decoder, at, line = json.JSONDecoder(), 0, 1
    while True:
        start = at
        while at < len(text) and (text[at].isspace() or text[at] in (codecs.BOM_UTF8.decode(), "\x1a")):
            at += 1
        line += text.count("\n", start, at)
        if at == len(text):
            return
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            is_note = text.startswith(("```", "#", "//"), at)
            cause = "JSON has no comments or code fences" if is_note else error.msg
            if re.search(r",\s*[]}]", text[at : error.pos + 2][-8:]):
                cause = "a comma has nothing after it"
            raise LineError(line, f"it is not valid JSON ({cause})") from None
        except (RecursionError, ValueError):
            raise LineError(line, "it is nested too deeply, or holds too long a number") from None
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict):
                raise LineError(line, "it is not a JSON object")
            yield line, item
        line += text.count("\n", at, end)
        at = end
