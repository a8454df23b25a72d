"""Issuing a report from the command line."""

from pathlib import Path

import click

from aaramse.cli.options import progress
from aaramse.cli.output import whole_file
from aaramse.cli.service import with_database

_FORMATS = ("md", "pdf", "json")


@click.command()
@click.argument("slug", metavar="FIRM")
@click.option("--from", "start", metavar="DATE", help="The first day, in the report's time zone.")
@click.option("--to", "end", metavar="DATE", help="The last day, which is included.")
@click.option("--zone", metavar="ZONE", help="Such as America/Chicago. By default the firm's.")
@click.option("--format", type=click.Choice(_FORMATS), help="By default that of the file's name, or else md.")
@click.option(
    "-o", "--output", metavar="FILE", required=True, help="Where to write it; - for standard output."
)
@with_database
def report(
    slug: str, start: str | None, end: str | None, zone: str | None, format: str | None, output: str
) -> int:
    """Issue a report, by default on the whole log. Exit 1: it was written, but the chain does not verify."""
    from ledger.access.authorise import OPERATOR
    from ledger.access.firms import find_firm
    from ledger.periods import boundary
    from ledger.zones import zone_named
    from reports.issuing import issue_now

    firm = find_firm(slug)
    local = zone_named(zone or firm.time_zone, "--zone")
    period = boundary("--from", start, local), boundary("--to", end, local, is_end=True)
    suffix = Path(output).suffix[1:].lower()
    # Opened first, so that an unwritable path is refused before anything is issued.
    with whole_file(output) as file:
        issued, files = issue_now(firm, OPERATOR, *period, local.key)
        file.write(files[format or (suffix if suffix in _FORMATS else "md")])
    chain = "verifies" if issued.verified else "does not verify"
    progress(f"Issued report {issued.id} on {issued.size} entries. The chain {chain}.")
    return 0 if issued.verified else 1
