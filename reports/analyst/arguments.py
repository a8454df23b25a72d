"""What the evidence tool takes. An error says how to put the call right."""

import difflib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from reports.figures.turns import SLICES

MEASURES = ("escalated", "refused", "repaired")
GROUPINGS = (*SLICES, "month")
_MOST_CHOICES = 15


class ToolError(Exception):
    """For the model to read. Nothing in it grounds a number."""


@dataclass(frozen=True)
class Arguments:
    # Whole days in the firm's zone, both included.
    first: date | None
    last: date | None
    labels: Mapping[str, str]
    by: str | None
    measure: str
    excerpts: bool

    @classmethod
    def read(cls, sent: Mapping[str, Any]) -> "Arguments":
        given = {name: value for name, value in sent.items() if value is not None and value != ""}
        for name in given:
            _choice("An argument", name, ("from", "to", *SLICES, "by", "measure", "excerpts"))
        first, last = _day(given, "from"), _day(given, "to")
        if first and last and last < first:
            raise ToolError("to is before from. Swap them, or leave both out for the whole log.")
        if isinstance(given.get("vulnerable"), bool):
            given["vulnerable"] = "yes" if given["vulnerable"] else "no"
        labels = {name: given[name] for name in SLICES if name in given}
        for name, value in labels.items():
            if not isinstance(value, str):
                raise ToolError(f'{name} takes one name. To compare several, send "by": "{name}".')
        if not isinstance(given.get("excerpts", False), bool):
            raise ToolError("excerpts must be true or false.")
        return cls(
            first,
            last,
            labels,
            _choice("by", given["by"], GROUPINGS) if "by" in given else None,
            _choice("measure", given.get("measure", MEASURES[0]), MEASURES),
            given.get("excerpts", False),
        )

    def require_known(self, known: Mapping[str, Collection[str]]) -> None:
        """Only a label that the log has is ever said back, so that an argument cannot become a tool's label."""
        for name, value in self.labels.items():
            if not known[name]:
                raise ToolError(f"No turn has a {name}. Leave {name} out.")
            _choice(name, value, sorted(known[name]))


def _choice(name: str, value: object, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    near = difflib.get_close_matches(str(value)[:200].lower(), list(choices), 1)
    listed = json.dumps(list(choices)[:_MOST_CHOICES], ensure_ascii=False)
    hint = f" Did you mean {json.dumps(near[0], ensure_ascii=False)}?" if near else ""
    raise ToolError(f"{name} must be one of {listed}, or be left out.{hint}")


def _day(given: Mapping[str, Any], name: str) -> date | None:
    if name not in given:
        return None
    try:
        if 1970 <= (day := date.fromisoformat(given[name])).year <= 9998:
            return day
    except (TypeError, ValueError):
        pass
    raise ToolError(f"{name} must be a day, written YYYY-MM-DD. Leave it out for the whole log.")
