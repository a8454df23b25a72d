"""Turns a file's cells into the values that `POST /v1/events` takes, so that one set of rules checks both."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from gateway.ingestion.files.rows import IDS, LABELS, Row
from gateway.ingestion.files.times import Times
from ledger.problems import Invalid

_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero", "ja", "oui"], True)
_FLAGS |= dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso", "nein", "non"], False
)
_NOT_GIVEN = ("", "-", "n/a", "na", "none", "null", "unknown")
_EXPONENT = re.compile(r"\d(?:[.,](\d+))?[Ee]\+(\d\d?)", re.A)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]0+)?", re.A)
_FORMATTED = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,\xa0\u202f]\d{3})+)(?:[.,]00?)?")
_POINT_ZERO = re.compile(r"(\d+)[.,]0+", re.A)


def restore_whole_numbers(rows: Sequence[Row]) -> None:
    """Ids that were saved as numbers, such as 17.0 or 1,001. Beside 1.1, though, 1.0 is an id of its own."""
    for name in IDS:
        given = [row.values for row in rows if row.values.get(name) is not None]
        written = (values[name] for values in given)
        numbers = [found[1] for id in written if isinstance(id, str) and (found := _FORMATTED.fullmatch(id))]
        if len(numbers) == len(given):
            for values, number in zip(given, numbers, strict=True):
                values[name] = "".join(str(int(digit)) for digit in number if digit.isdecimal())


def event_fields(row: Row, times: Times) -> dict[str, object]:
    """What cannot be converted is left as it is, for the event's own rules to refuse."""
    fields: dict[str, object] = {}
    for name, value in row.values.items():
        if value is None:
            continue
        if isinstance(value, dict | list):
            raise Invalid(f"{name} must be one value, not a list or an object.", param=name)
        if name == "occurred_at":
            fields[name] = times.read(value, in_utc=row.in_utc).isoformat()
        elif name in IDS:
            fields[name] = _identifier(name, value)
        elif name in ("sequence", "vulnerable", "decision"):
            fields[name] = _code(name, value)
        else:
            text = _text(value)
            is_label = name in LABELS and isinstance(text, str)
            fields[name] = unicodedata.normalize("NFC", str(text)) if is_label else text
    return fields


def _text(value: object) -> object:
    """A sheet stores the message "42" as a number."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (int, float) else value


def _identifier(name: str, value: object) -> object:
    if isinstance(value, str):
        if not (found := _EXPONENT.fullmatch(value := value.strip())):
            return value
        if len(found[1] or "") == int(found[2]):
            return str(int(Decimal(value.replace(",", "."))))
    elif not (isinstance(value, float) and abs(value) >= 10**15):
        return _text(value)
    raise Invalid(
        f"{name} has lost digits to a spreadsheet's rounding: save that column as text.", param=name
    )


def _code(name: str, value: object) -> object:
    word = unicodedata.normalize("NFKC", str(value)).strip().lower()
    if word in _NOT_GIVEN:
        return None
    if name == "vulnerable":
        return _FLAGS.get(word, value)
    if name == "decision":
        return re.sub(r"[-_ ]", "", word).replace("passed", "pass")
    if isinstance(value, float):
        return _text(value)
    # A sequence is whole, so 1.200 is twelve hundred. 1.000 could be either one or a thousand.
    if (grouped := _GROUPED.fullmatch(word)) and re.fullmatch(r"\d+\.000", word):
        raise Invalid("sequence could be a whole number or thousands: write it in digits alone.", param=name)
    if grouped:
        return re.sub(r"\D.*", "", word.replace(grouped[1], ""))
    return found[1] if (found := _POINT_ZERO.fullmatch(word)) else _identifier(name, word)
