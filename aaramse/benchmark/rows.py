"""The rows by name. A row's module is imported only when it runs."""

from collections.abc import Iterator
from pkgutil import resolve_name

from aaramse.benchmark.results import Plan, Result

ROWS = {
    "batches": "ingestion:batches",
    "singles": "ingestion:singles",
    "passthrough": "passthrough:measure",
    "verify": "verify:measure",
    "pages": "pages:measure",
    "report": "report:measure",
    "waiting": "waiting:measure",
}


def measure(row: str, plan: Plan) -> Iterator[Result]:
    yield from resolve_name(f"aaramse.benchmark.{ROWS[row]}")(plan)
