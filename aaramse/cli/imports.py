"""Imports a file of transcripts, or a sidecar log."""

import time
from typing import IO, TYPE_CHECKING

import click

from aaramse.cli.options import json_option, progress, show
from aaramse.cli.service import named_deployment, with_database

if TYPE_CHECKING:
    from gateway.ingestion.imports import Result

_LISTED = 20


@click.command("import")
@click.argument("name", metavar="FIRM/SLUG")
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Say what would happen, and record nothing.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
    help="How to read a date such as 01/02/2026, where no other row settles it.",
)
@click.option("--time-zone", metavar="NAME", help="For times with no offset. By default, the firm's.")
@click.option("--encoding", metavar="NAME", help="For text that is not Unicode or Windows-1252.")
@json_option
@with_database
def import_(name: str, file: IO[bytes], dry_run: bool, as_json: bool, **asked: str | None) -> int:
    """Record the turns in a CSV, XLSX, JSON or JSONL file, or a sidecar log. Safe to repeat.

    Exit 1 if every row is rejected.
    """
    from django.conf import settings

    from gateway.ingestion.imports import import_file, read_options
    from ledger.access.authorise import OPERATOR
    from ledger.rest.fields import Fields

    said_at = time.monotonic()

    def on_progress(now: "Result") -> None:
        nonlocal said_at
        if time.monotonic() - said_at > 2:
            said_at = time.monotonic()
            progress(f"Importing: {now.done:,} of {now.rows:,} rows")

    assistant = named_deployment(name).assistant
    options = read_options(assistant.firm, Fields(asked))
    data = file.read(settings.MAX_IMPORT_BYTES + 1)
    result = import_file(assistant, OPERATOR, data, options, dry_run=dry_run, on_progress=on_progress)
    show(as_json, result.as_json(), _in_words(result))
    if as_json and result.rejected:
        first = result.rejected[0]
        progress(
            f"aaramse: {len(result.rejected):,} of {result.rows:,} rejected. Row {first.row}: {first.cause}"
        )
    return 1 if result.rejected and len(result.rejected) == result.rows else 0


def _in_words(result: "Result") -> str:
    rejected = result.rejected
    lines = [
        f"{'Would be recorded' if result.dry_run else 'Recorded'}: {result.recorded:,}. "
        f"Duplicates: {result.duplicates:,}. Rejected: {len(rejected):,}.",
        *result.transcript.notes,
        *(f"Row {rejection.row}: {rejection.cause}" for rejection in rejected[:_LISTED]),
    ]
    if rejected[_LISTED:]:
        lines.append(f"--json lists the other {len(rejected) - _LISTED:,}.")
    return "\n".join(lines)
