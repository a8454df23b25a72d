"""Reads the fields of a JSON object or a query string.

Serializers are not used for input: they trim text, and refuse NUL and lone surrogates, all of which a
customer may send and the ledger must keep exactly.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, NoReturn, TypeVar

from ledger.problems import Invalid

C = TypeVar("C", bound=str)

MAX_TEXT = 1_000_000
MAX_ID = 512
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)", re.ASCII)
_PERSONAL = re.compile(r"\S@\S+\.[a-z]{2,}\b|\d{12}|(?:\d{4}[ -]){3}\d{4}|\d\d-\d\d-\d\d \d{8}", re.I)


class Fields:
    """An absent field and a null one are the same."""

    def __init__(self, source: object, within: str = "") -> None:
        if not isinstance(source, Mapping):
            raise Invalid(f"{within or 'The body'} must be a JSON object.", param=within or None)
        self.source: Mapping[str, Any] = source
        self._prefix = f"{within}." if within else ""

    def refuse(self, name: str, problem: str) -> NoReturn:
        raise Invalid(f"{self._prefix}{name} {problem}.", param=self._prefix + name)

    def require(self, *names: str) -> None:
        for name in names:
            if self.source.get(name) is None:
                self.refuse(name, "is required")

    def only(self, names: Collection[str]) -> None:
        for name, value in self.source.items():
            if name not in names and value is not None:
                self.refuse(ascii(name[:64])[1:-1], "is not supported")

    def nested(self, name: str) -> "Fields":
        value = self.source.get(name)
        return Fields({} if value is None else value, self._prefix + name)

    def text(self, name: str, limit: int = MAX_TEXT) -> str:
        """Exactly as sent; empty when absent."""
        value = self.source.get(name)
        if value is None:
            return ""
        if not isinstance(value, str):
            self.refuse(name, "must be a string")
        if len(value) > limit:
            self.refuse(name, f"is over {limit} characters")
        return value

    def words(self, name: str, limit: int = MAX_TEXT) -> str:
        """Text that must say something."""
        self.require(name)
        if not (value := self.text(name, limit)).strip():
            self.refuse(name, "must not be blank")
        return value

    def identifier(self, name: str) -> str:
        """A sender's own id. 17 and "17" are the same one."""
        value = self.source.get(name)
        return str(value) if type(value) is int and abs(value) < 10**100 else self.text(name, MAX_ID)

    def label(self, name: str) -> str:
        """A short name, such as a product's. It goes into facts, where nothing can be erased."""
        value = self.text(name, 128).strip()
        if not value.isprintable() or _PERSONAL.search(value):
            self.refuse(name, "must be a short label, with no address or account number in it")
        return value

    def model(self, name: str) -> str:
        """A model's name as a label. Of an ARN, the account number is left out."""
        return Fields({name: re.sub(r"^arn:[^/]*/", "", self.text(name, MAX_ID))}).label(name)

    def flag(self, name: str) -> bool | None:
        value = self.source.get(name)
        if value is not None and not isinstance(value, bool):
            self.refuse(name, "must be true or false")
        return value

    def integer(self, name: str, low: int = 0, high: int = 2**53 - 1) -> int | None:
        value = self.source.get(name)
        if value is None or value == "":
            return None
        if isinstance(value, str) and re.fullmatch(r"-?\d{1,19}", value, re.ASCII):
            value = int(value)
        if type(value) is not int or not low <= value <= high:
            self.refuse(name, f"must be a whole number from {low} to {high}")
        return value

    def choice(self, name: str, choices: Iterable[C]) -> C | None:
        value, known = self.text(name, MAX_ID), {str(choice): choice for choice in choices}
        if value and value not in known:
            self.refuse(name, f"must be one of {', '.join(known)}")
        return known.get(value)

    def time(self, name: str) -> datetime:
        value = self.words(name, 64)
        try:
            if _RFC_3339.fullmatch(value):
                # Python has no leap second.
                plain = value[:17] + "59" + value[19:] if value[17:19] == "60" else value
                moment = datetime.fromisoformat(plain.upper()).astimezone(UTC)
                if 1970 <= moment.year <= 9998:
                    return moment
        except (OverflowError, ValueError):
            pass
        return self.refuse(name, "must be an RFC 3339 time with its offset, such as 2026-05-01T09:30:00Z")
