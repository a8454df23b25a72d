"""Commands on a firm's stored log."""

from dataclasses import asdict

import click

from aaramse.cli.options import json_option, show
from aaramse.cli.service import with_database


@click.group()
def log() -> None:
    """A firm's log, in the database."""


@log.command("check")
@click.argument("slug", metavar="FIRM")
@json_option
@with_database
def check(slug: str, as_json: bool) -> int:
    """Verify the stored log, and record the result in it. Exit 1 names the first bad entry."""
    from ledger import signer
    from ledger.access.authorise import OPERATOR
    from ledger.access.firms import find_firm
    from ledger.verification import verify_and_record

    firm = find_firm(slug)
    signer.sign(firm)
    found = verify_and_record(firm, OPERATOR)
    lines = [f"Entry {finding.index}: {finding.detail}" for finding in found.findings]
    sound = f"All {found.size} entries verify, and a checkpoint covers {found.signed_size} of them."
    show(as_json, {"ok": found.ok, **asdict(found)}, "\n".join(lines) or sound)
    return 0 if found.ok else 1
