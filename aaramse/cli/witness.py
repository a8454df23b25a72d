"""The command that a supervisor runs on their own machine. It needs no database, and no Django."""

import time
from itertools import count
from pathlib import Path

import click

from aaramse import environment
from aaramse.cli.options import json_option, printable, progress, show
from ledger.problems import Invalid
from ledger.proofs.keys import RESUMED
from ledger.proofs.notes import NoteError, VerifierKey
from ledger.witness.client import Client, NoAnswer
from ledger.witness.folder import opened
from ledger.witness.watch import Contradiction, Seen, Witness

TOKEN = "AARAMSE_WITNESS_TOKEN"
ONCE_TRIES = 3


def _url(context: click.Context, parameter: click.Parameter, url: str) -> str:
    if environment.is_http_url(url) and not set(url) & set("?#"):
        return url
    raise click.BadParameter("it must be the service's address, such as https://aaramse.example.")


def _key(context: click.Context, parameter: click.Parameter, key: str) -> VerifierKey:
    try:
        return VerifierKey.parse(Path(key).read_text("utf-8-sig") if Path(key).is_file() else key)
    except (OSError, UnicodeError):
        raise click.BadParameter("it is neither a verifier key nor a readable file that holds one.") from None
    except NoteError as error:
        raise click.BadParameter(f"{error}.") from None


@click.command("witness")
@click.argument("url", callback=_url)
@click.argument("firm")
@click.option(
    "--key",
    required=True,
    metavar="VKEY",
    callback=_key,
    help="The log's verifier key, or a file that holds it. Get it by another channel.",
)
@click.option(
    "--state",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the witness keeps its key, checkpoints and evidence. One for each firm.",
)
@click.option("--once", is_flag=True, help="Look once, then exit.")
@click.option(
    "--interval",
    type=click.IntRange(1, 86_400),
    default=60,
    metavar="SECONDS",
    help="Between looks. Default: 60.",
)
@json_option
def witness(
    url: str, firm: str, key: VerifierKey, state: Path, once: bool, interval: int, as_json: bool
) -> int:
    """Watch a firm's log, keep its checkpoints, and cosign those that extend the last.

    Your supervisor's token is read from AARAMSE_WITNESS_TOKEN. Exit 1 means a fork, a rollback or an
    unendorsed key, and names the evidence file.
    """
    token = environment.read(TOKEN)
    if not (token.isascii() and token.isprintable() and token):
        raise Invalid(f"Put your supervisor's token in {TOKEN}.")
    with opened(state) as folder:
        watcher = Witness(Client(url, firm, token), folder, firm, key)
        progress(f"This witness's key is {watcher.key}")
        try:
            seen = _watch(watcher, once, interval)
        except Contradiction as found:
            document = {
                "ok": False,
                "kind": found.kind,
                "detail": str(found),
                "evidence": str(found.evidence),
            }
            show(as_json, document, f"{found} The evidence is in {found.evidence}")
            return 1
    document = {"ok": True, "size": seen.size, "key": seen.key, "witness": watcher.key}
    show(as_json, document, f"The checkpoint of {seen.size} entries extends all that this witness has seen.")
    return 0


def _watch(watcher: Witness, once: bool, interval: int) -> Seen:
    for attempt in count(1):
        try:
            _tell(seen := watcher.look())
            watcher.post()
        except NoAnswer as error:
            if once and attempt == ONCE_TRIES:
                # Not exit 1, which always means evidence.
                raise Invalid(f"The witness gave up after {attempt} tries: {printable(str(error))}") from None
            progress(f"Trying again: {printable(str(error))}")
        else:
            if once:
                break
        time.sleep(1 if once else interval)
    return seen


def _tell(seen: Seen) -> None:
    for leaf in seen.changes:
        what = (
            "was resumed, with nothing lost that this witness saw," if leaf.kind == RESUMED else "changed key"
        )
        progress(f"The log {what} at entry {leaf.index}.")
    if seen.is_new:
        progress(f"Kept the checkpoint of {seen.size} entries.")
