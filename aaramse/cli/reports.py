"""Issuing a report from the command line."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from aaramse.cli.options import progress
from aaramse.cli.service import with_database

_FORMATS = ("md", "pdf", "json")


@click.command()
@click.argument("slug", metavar="FIRM")
@click.option("--from", "start", metavar="DATE", help="The first day, in the firm's time zone.")
@click.option("--to", "end", metavar="DATE", help="The last day, which is included.")
@click.option("--format", type=click.Choice(_FORMATS), help="By default that of the file's name, or else md.")
@click.option(
    "-o", "--output", metavar="FILE", required=True, help="Where to write it; - for standard output."
)
@with_database
def report(slug: str, start: str | None, end: str | None, format: str | None, output: str) -> int:
    """Issue a report, by default on the whole log. Exit 1: it was written, but the chain does not verify."""
    from ledger.access.authorise import OPERATOR
    from ledger.access.firms import find_firm
    from ledger.periods import boundary
    from reports.issuing import issue_now

    firm = find_firm(slug)
    period = boundary("--from", start, firm.zone), boundary("--to", end, firm.zone, is_end=True)
    suffix = Path(output).suffix[1:].lower()
    with _writer(output) as write:
        issued, files = issue_now(firm, OPERATOR, *period)
        write(files[format or (suffix if suffix in _FORMATS else "md")])
    chain = "verifies" if issued.verified else "does not verify"
    progress(f"Issued report {issued.id} on {issued.size} entries. The chain {chain}.")
    return 0 if issued.verified else 1


@contextmanager
def _writer(output: str) -> Iterator[Callable[[bytes], object]]:
    """Finds an unwritable path before anything is issued, and leaves an earlier file whole on any failure."""
    if output == "-":
        yield sys.stdout.buffer.write
        return
    path = Path(output)
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe must not be replaced. A folder fails here.
            with path.open("wb") as stream:
                yield stream.write
            return
        path = path.resolve()
        if output.endswith(os.sep) or (path.exists() and not os.access(path, os.W_OK)):
            raise click.UsageError(f"Cannot write {output}: it is not a writable file.")
        with tempfile.TemporaryDirectory(prefix=".aaramse-", dir=path.parent) as folder:
            unfinished = Path(folder) / path.name
            # It quotes customers, so only its owner may read it.
            unfinished.touch(0o600)
            yield unfinished.write_bytes
            unfinished.replace(path)
    except OSError as error:
        raise click.UsageError(f"Cannot write {output}: {error.strerror}.") from None
