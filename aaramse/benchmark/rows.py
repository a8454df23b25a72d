"""The rows by name, each as the module whose `measure(plan)` gives its results."""

from collections.abc import Iterator
from importlib import import_module

from aaramse.benchmark.results import Plan, Result

ROWS = ("batches", "singles", "passthrough", "verify", "pages", "report", "waiting")


def measure(row: str, plan: Plan) -> Iterator[Result]:
    yield from import_module(f"aaramse.benchmark.{row}").measure(plan)
