"""`aaramse benchmark`."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from aaramse import environment
from aaramse.benchmark import machine
from aaramse.benchmark.results import Plan, Result
from aaramse.benchmark.rows import ROWS, measure
from aaramse.cli import options

_POSITIVE = click.FloatRange(0, min_open=True)


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice(ROWS), metavar="[ROW]...")
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
@click.option("--seconds", type=_POSITIVE, default=4, show_default=True, help="The length of a round.")
@click.option("--turns", type=click.IntRange(100), default=10**6, show_default=True, help="In the large log.")
@click.option("--waiting", type=click.IntRange(1), default=200, show_default=True, help="Turns held at once.")
@click.option("--model-s", type=_POSITIVE, default=10, show_default=True, help="How long each is held.")
@click.option(
    "--litellm-proxy",
    type=click.Path(exists=True, dir_okay=False, executable=True, path_type=Path),
    help="The `litellm` command of an environment that has litellm[proxy]: the passthrough row's baseline.",
)
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the filled logs in this folder, and use those already there.",
)
@options.json_option
def benchmark(rows: tuple[str, ...], keep: Path | None, as_json: bool, **sizes: Any) -> None:
    """Measure speed beside each baseline, on databases of its own. Exit 1 if a target is missed.

    The rows are batches, singles, passthrough, verify, pages, report and waiting. By default, all run.
    """
    if "passthrough" in (rows or ROWS) and not sizes["litellm_proxy"]:
        raise click.UsageError(
            "The passthrough row needs its baseline: install litellm[proxy] in an environment of its own and "
            "give its `litellm` command as --litellm-proxy, or name the other rows."
        )
    results: list[tuple[str, Result]] = []
    with _folder(keep) as folder:
        plan = Plan(folder=folder, say=options.progress, **sizes)
        for row in dict.fromkeys(rows or ROWS):
            options.progress(f"Measuring {row}")
            for result in measure(row, plan):
                options.progress(_words(result))
                results.append((row, result))
    hardware = machine.describe()
    met = all(target.met for _, result in results for target in result.targets)
    document = {"ok": met, "machine": hardware, "results": [_document(*pair) for pair in results]}
    options.show(as_json, document, "\n".join([machine.words(hardware), *(_words(r) for _, r in results)]))
    if not met:
        raise click.exceptions.Exit(1)


@contextmanager
def _folder(keep: Path | None) -> Iterator[Path]:
    if keep:
        try:
            keep.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise click.UsageError(f"Cannot make {keep}: {error.strerror}.") from None
        yield keep.resolve()
        return
    # /tmp is often held in memory, where fsync costs nothing.
    with tempfile.TemporaryDirectory(prefix="aaramse-benchmark-", dir="/var/tmp") as name:
        if environment.is_root():
            Path(name).chmod(0o711)  # For the `postgres` user.
        yield Path(name)


def _document(row: str, result: Result) -> dict[str, Any]:
    return {"row": row, **asdict(result), "targets": [asdict(t) | {"met": t.met} for t in result.targets]}


def _words(result: Result) -> str:
    unit = result.unit
    lines = [f"{result.work}: {_number(result.measured)} {unit}, baseline {_number(result.baseline)} {unit}"]
    for target in result.targets:
        its_unit = target.unit if target.unit == "x" else f" {target.unit}"
        lines.append(
            f"  {'met   ' if target.met else 'MISSED'} {target.name}: {_number(target.value)}{its_unit}"
            f" ({target.sense} {target.limit:,g}{its_unit})"
        )
    return "\n".join(lines)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
