"""Commands on a firm's stored log."""

from dataclasses import asdict

import click

from aaramse.cli.options import json_option, progress, show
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
    from ledger import signer_seat
    from ledger.access.authorise import OPERATOR
    from ledger.access.firms import find_firm
    from ledger.problems import Unavailable
    from ledger.verification import verify_and_record

    firm = find_firm(slug)
    try:
        signer_seat.sign(firm)
        is_signed = True
    except Unavailable as problem:
        progress(str(problem))
        is_signed = False
    found = verify_and_record(firm, OPERATOR)
    lines = [f"Entry {finding.index}: {finding.detail}" for finding in found.findings]
    sound = f"All {found.size} entries verify, and a checkpoint covers {found.signed_size} of them."
    show(as_json, {"ok": found.ok, **asdict(found)}, "\n".join(lines) or sound)
    return 0 if found.ok and is_signed else 1


@log.command("rotate-key")
@click.argument("slug", metavar="FIRM")
@json_option
@with_database
def rotate_key(slug: str, as_json: bool) -> None:
    """Pass the log to a new signing key, endorsed by the present one. Run it where the signer's files are."""
    from ledger import handover, signer_seat
    from ledger.access.authorise import OPERATOR
    from ledger.access.firms import find_firm

    signer_seat.require_here()
    done = handover.rotate_key(find_firm(slug), OPERATOR)
    words = f"Entry {done.index} announces the new key. The old key endorses it, so pinned keys still hold."
    show(as_json, {"index": done.index, "key": done.key}, f"{words}\n{done.key}")


@log.command("resume")
@click.argument("slug", metavar="FIRM")
@click.option("--reason", required=True, help="What happened. It is kept in the log for supervisors to read.")
@json_option
@with_database
def resume(slug: str, reason: str, as_json: bool) -> None:
    """Go on after a restore from an older backup, or the loss of the signer's files, and disclose it."""
    from ledger import handover, signer_seat
    from ledger.access.authorise import OPERATOR
    from ledger.access.firms import find_firm
    from ledger.verification import verify_and_record

    firm = find_firm(slug)
    signer_seat.require_here()
    done = handover.resume(firm, OPERATOR, reason)
    # Clears the failure that the signer's refusal raised.
    verify_and_record(firm, OPERATOR)
    lines = [f"The log is resumed at entry {done.index}."]
    if done.signed_before:
        lines.append(f"That entry discloses the last checkpoint before it, of {done.signed_before} entries.")
    lines.append(
        "The old key endorses the new one:"
        if done.endorsed
        else "The old key is lost, so nothing endorses the new one. Give it to each supervisor yourself:"
    )
    show(as_json, asdict(done), "\n".join([*lines, done.key]))
