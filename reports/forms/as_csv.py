"""The full tables that a PDF carries, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from reports.excerpts import legible
from reports.figures.facts import Json

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?")
_TURN = (
    *("index", "late", "occurred_at", "recorded_at", "assistant", "model", "source", "verdict", "reason"),
    *("topic", "product", "vulnerable", "erased", "excerpts.query", "excerpts.answer"),
)
_CASE = ("id", "state", "due_at", "overdue", "verdict", "closed_at", "closed_late", "reply")
_GROUP = ("by", "group", "turns", "passthrough", "repaired", "escalated", "refused", "wrongly_refused")


def tables(report: Json) -> dict[str, bytes]:
    figures = report["figures"]
    return {
        "escalations.csv": _table(
            [*_TURN, *(f"case.{name}" for name in _CASE)], report["late_escalations"] + report["escalations"]
        ),
        "figures.csv": _table(["figure", "value"], [{"figure": k, "value": v} for k, v in _flat(figures)]),
        "outcomes.csv": _table(_GROUP, [group for cut in figures["outcomes"] for group in cut["groups"]]),
        "repairs.csv": _table(
            [*_TURN, "excerpts.rewritten", "program", "calls", "budget"],
            report["late_repairs"] + report["repairs"],
        ),
    }


def _flat(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for name, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(member, f"{path}.{name}" if path else str(name))
    else:
        yield path, value


def _table(columns: Sequence[str], rows: Sequence[Json]) -> bytes:
    # Without the mark, Excel reads UTF-8 as a legacy code page.
    out = io.TextIOWrapper(io.BytesIO(), "utf-8-sig", newline="")
    writer, paths = csv.writer(out), [column.partition(".") for column in columns]
    writer.writerow(columns)
    writer.writerows([_cell(row[a] and row[a][b] if b else row[a]) for a, _, b in paths] for row in rows)
    return out.detach().getvalue()


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    text = legible(" ".join(value) if isinstance(value, list) else str(value))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
