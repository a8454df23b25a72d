"""Strict reading of nested JSON. Only a field that is read here can reach LiteLLM, which gives many a meaning."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ledger.rest.fields import Fields

_MAX_DEPTH = 64


class Strict(Fields):
    def within(self, name: str, names: Collection[str]) -> "Strict":
        self.require(name)
        inner = Strict(self.source[name], self._prefix + name)
        inner.only(names)
        return inner

    def each(self, name: str) -> list["Strict"]:
        items = self.source.get(name)
        if not isinstance(items, list | None):
            self.refuse(name, "must be a list")
        return [Strict(item, f"{self._prefix}{name}[{at}]") for at, item in enumerate(items or ())]

    def kind(self, name: str, choices: Collection[str]) -> str:
        """A choice that must be made."""
        return self.choice(name, choices) or self.refuse(name, f"must be one of {', '.join(choices)}")

    def said(self, name: str) -> str:
        """Text that must be there, though it may be empty."""
        self.require(name)
        return self.text(name)

    def like(self, name: str, pattern: str, what: str) -> str:
        value = self.source.get(name)
        if not isinstance(value, str) or not re.fullmatch(pattern, value, re.ASCII):
            self.refuse(name, f"must be {what}")
        return value

    def number(self, name: str, low: int, high: int) -> float:
        value = self.source.get(name)
        if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
            self.refuse(name, f"must be a number from {low} to {high}")
        return value

    def schema(self, name: str) -> Mapping[str, Any] | None:
        value = self.source.get(name)
        if value is not None and not (isinstance(value, Mapping) and _is_plain([value], _MAX_DEPTH)):
            self.refuse(
                name, f"must be a JSON schema, at most {_MAX_DEPTH} levels deep and with finite numbers"
            )
        return value


def _is_plain(values: Iterable[object], depth: int) -> bool:
    for value in values:
        if isinstance(value, float) and not math.isfinite(value):
            return False
        if isinstance(value, dict | list) and not (
            depth and _is_plain(value.values() if isinstance(value, dict) else value, depth - 1)
        ):
            return False
    return True


def present(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
