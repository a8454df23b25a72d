"""The `report_attachments` check: a PDF's tables and checkpoint are those of the report."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ..results import Broken, Result, quoted
from .entries import Json
from .excerpts import legible
from .form import follow
from .results import ReportCheck

_DECIMAL = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_FORMULA = tuple("=+-@＝＋－＠")


def check_attachments(result: Result, attachments: dict[str, bytes], report: Json) -> None:
    # The column that says what a row is about, and the rows.
    tables = {
        "escalations.csv": ("index", report["late_escalations"] + report["escalations"]),
        "repairs.csv": ("index", report["late_repairs"] + report["repairs"]),
        "outcomes.csv": ("group", [row for part in report["figures"]["outcomes"] for row in part["groups"]]),
        "figures.csv": ("figure", list(_flattened("", report["figures"]))),
    }
    checkpoint = report["integrity"]["checkpoint"]
    names = {"report.json", "report.md", *tables, *([] if checkpoint is None else ["checkpoint.txt"])}
    for name in sorted(names | attachments.keys()):
        try:
            if name not in names or name not in attachments:
                raise Broken("is missing" if name in names else "is not one that a report has")
            if name == "checkpoint.txt" and attachments[name] != checkpoint.encode(errors="replace"):
                raise Broken("is not the report's checkpoint")
            if name in tables:
                _check_table(attachments[name], *tables[name])
        except Broken as error:
            result.fail(ReportCheck.ATTACHMENTS, None, f"The attachment {quoted(name)} {error}.")


def _check_table(body: bytes, key: str, items: list[Json]) -> None:
    """It holds one row at a time."""
    rows: Iterator[list[str]] = csv.reader(io.TextIOWrapper(io.BytesIO(body), "utf-8-sig", newline=""))
    count, wrong = 0, None
    try:
        head = next(rows)
        wanted: Iterator[list[str]] = ([_cell(follow(item, path)) for path in head] for item in items)
        # The members of an object come in any order, and so do the figures.
        if key == "figure":
            rows, wanted = iter(sorted(rows)), iter(sorted(wanted))
        for row, right in zip_longest(rows, wanted):
            count += row is not None
            if row != right and wrong is None:
                wrong = right
    except (StopIteration, ValueError, LookupError, TypeError, csv.Error):
        raise Broken("is not CSV whose columns are members of the report") from None
    if key not in head:
        raise Broken(f"has no column {quoted(key)}")
    if count != len(items):
        raise Broken(f"has {count:,} rows, and should have {len(items):,}")
    if wrong is not None:
        raise Broken(f"has a wrong row for the {key} {quoted(wrong[head.index(key)])}")


def _flattened(path: str, value: Any) -> Iterator[Json]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{path}.{name}", inner)
    else:
        yield {"figure": path[1:], "value": value}


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    text = legible(" ".join(value) if isinstance(value, list) else str(value))
    return f"'{text}" if text.lstrip().startswith(_FORMULA) and not _DECIMAL.fullmatch(text) else text
