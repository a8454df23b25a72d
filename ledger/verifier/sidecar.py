"""A sidecar log, by its own rule: each record's hash covers the hash before it and the record."""

import json
from hashlib import sha256
from io import BufferedReader, TextIOWrapper

from .parsing import encoding_of, lines, member, parse, unique
from .results import Broken, Check, Result, Unreadable

_MAX_LINE = 4 * 2**20
# A file with no record among its first lines is something else, not a damaged log.
_OPENING = 20
_DECODER = json.JSONDecoder(object_pairs_hook=unique)


def verify_sidecar_log(file: BufferedReader) -> Result:
    result = Result("sidecar_log")
    prev: str | None = "0" * 64
    recognised = False
    try:
        with TextIOWrapper(file, encoding_of(file.peek(2)), errors="replace") as stream:
            for number, line in lines(stream, _MAX_LINE):
                recognised = recognised or '"prev_hash"' in line
                if not recognised and result.size >= _OPENING:
                    break
                try:
                    prev = _follow(result, number, line, prev)
                except Broken as error:
                    result.fail(Check.LEAF, result.size, f"Line {number} is not a record: {error}.")
                    prev = None
                result.size += 1
    except Broken as error:
        result.fail(Check.LEAF, result.size, f"The log cannot be read further: {error}.")
    if not recognised:
        raise Unreadable("neither an evidence pack (a ZIP file) nor a sidecar log (hash-chained JSON lines)")
    detail = "A sidecar log is not signed: anyone could have cut its end, or rewritten it and every hash."
    result.limit("unsigned", detail)
    return result


def _follow(result: Result, number: int, line: str, prev: str | None) -> str:
    record = parse(line, dict, _DECODER)
    claimed, named = member(record, "hash", str), member(record, "prev_hash", str)
    del record["hash"]
    try:
        body = json.dumps(record, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    except RecursionError:
        raise Broken("it is nested too deeply") from None
    if sha256((named + body).encode("utf-8", "surrogatepass")).hexdigest() != claimed:
        result.fail(Check.CHAIN, result.size, f"The record on line {number} does not match its hash.")
    elif prev is not None and named != prev:
        detail = f"The record on line {number} does not follow the one before"
        result.fail(Check.CHAIN, result.size, f"{detail}: records were removed, changed or moved.")
    return claimed
