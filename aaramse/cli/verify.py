"""`verify`: check an evidence pack or a sidecar log. No database and no Django."""

import click

from aaramse.cli.options import data_dir_option, json_option
from ledger.verifier import Unreadable
from ledger.verifier.command import KEY_HELP, REPORT_HELP, SINCE_HELP, run


@click.command("verify")
@click.argument("path", metavar="PACK_OR_SIDECAR_LOG")
@click.option("--key", metavar="VKEY", help=KEY_HELP)
@click.option("--since", metavar="CHECKPOINT_FILE", help=SINCE_HELP)
@click.option("--report", metavar="FILE", help=REPORT_HELP)
@json_option
@data_dir_option
def verify(path: str, key: str | None, since: str | None, report: str | None, as_json: bool) -> int:
    """Check an evidence pack, a report on it, or a sidecar log, offline.

    Names the first bad entry, and says what a pass does not prove. Exit 1 if a check fails.
    """
    try:
        return run(path, key, since, as_json, report)
    except Unreadable as error:
        raise click.UsageError(str(error)) from None
