"""`aaramse backup` and `aaramse restore`."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aaramse.cli.options import FILE, data_dir_option, json_option, progress, show
from aaramse.cli.output import whole_file

if TYPE_CHECKING:
    from aaramse.backups.recovery import Recovered


@click.command()
@click.option("--database", metavar="FILE", help="Write the database here. It holds customers' text.")
@click.option(
    "--keys", metavar="FILE", help="Write the signer's files, and the data folder's secret key, here."
)
@data_dir_option
def backup(database: str | None, keys: str | None) -> None:
    """Copy the database, the keys or both, while the service runs. Keep the two files apart."""
    from aaramse.backups import dumps
    from aaramse.backups.keys import gather
    from aaramse.services.database import as_reader

    if not (database or keys):
        raise click.UsageError("Give --database FILE, --keys FILE or both.")
    if database and keys and Path(database).resolve() == Path(keys).resolve():
        raise click.UsageError("--database and --keys must be different files.")
    with ExitStack() as files:
        for_keys = files.enter_context(whole_file(keys)) if keys else None
        if for_keys:
            gather()  # So that the wrong machine is named before a long dump.
        if database:
            with as_reader() as conninfo, whole_file(database) as file:
                dumps.dump(conninfo, file)
            progress(f"Wrote the database to {database}.")
        # After the database, so that they hold every key that it names.
        if for_keys:
            for_keys.write(gather().packed)
    if keys:
        progress(f"Wrote the keys to {keys}.")


@click.command()
@click.argument("archive", metavar="DATABASE_FILE", type=FILE)
@click.option("--keys", "keys_file", type=FILE, help="For the logs whose file the signer no longer has.")
@click.option(
    "--reason", help="What happened. Each log that may have lost entries is resumed, and discloses it."
)
@click.option(
    "--nothing-lost", is_flag=True, help="The service was stopped for the backup, and has not run since."
)
@click.option("--drill", is_flag=True, help="Restore into a scratch database, verify it, and throw it away.")
@json_option
@data_dir_option
def restore(
    archive: Path, keys_file: Path | None, reason: str | None, nothing_lost: bool, drill: bool, as_json: bool
) -> int:
    """Load a backup into an empty database, and verify every log. Run it where the signer is to run."""
    from aaramse.backups import dumps
    from aaramse.backups.keys import Keys, held_firm_ids, install_secret_key
    from aaramse.services import secret_mark
    from aaramse.services.database import as_owner, django_ready
    from aaramse.services.scratch import scratch_folder
    from ledger.resuming import check_reason

    if (reason is not None) + nothing_lost + drill > 1 or (drill and keys_file):
        raise click.UsageError(
            "Give only one of --reason, --nothing-lost and --drill, which takes no --keys."
        )
    if reason is not None:
        check_reason(reason)
    keys = Keys.read(keys_file) if keys_file else Keys()
    if keys.firm_ids - held_firm_ids() and not (reason or nothing_lost):
        raise click.UsageError(
            "Keys from a backup cannot tell what was signed after it. Give --reason TEXT to disclose the restore "
            "in each log, or --nothing-lost if the service has not run since the backup."
        )
    if not (drill or reason or keys_file or held_firm_ids()):
        raise click.UsageError(
            "The signer's folder holds no keys. Run this where it does, or give --keys FILE. "
            "If the keys are lost, --reason TEXT goes on with new ones."
        )
    with ExitStack() as stack:
        if drill:
            stack.enter_context(scratch_folder())
        install_secret_key(keys)
        dumps.load(stack.enter_context(as_owner()), archive.resolve())
        progress("Loaded the database. Verifying each log.")
        stack.enter_context(django_ready())
        from aaramse.backups.recovery import Recovered, recover
        from ledger.access.scope import firm_ids, load_firm
        from ledger.verification import verify

        logs = [
            Recovered(firm, verify(firm)) if drill else recover(firm, keys, reason)
            for firm in map(load_firm, firm_ids())
        ]
        is_same_secret = drill or secret_mark.agrees()
    ok = is_same_secret and all(log.found.ok for log in logs)
    lines = [*map(_line, logs), *([] if is_same_secret else [secret_mark.DIFFERS])]
    lines.append(f"{sum(log.found.ok for log in logs)} of {len(logs)} logs verify.")
    result = {"ok": ok, "logs": list(map(_as_json, logs)), "secret_key_differs": not is_same_secret}
    show(as_json, result, "\n".join(lines))
    return 0 if ok else 1


def _as_json(log: "Recovered") -> dict[str, Any]:
    return {
        "firm": log.firm.slug,
        "ok": log.found.ok,
        "size": log.found.size,
        "findings": list(map(asdict, log.found.findings)),
        "resumed": log.resumed and asdict(log.resumed),
    }


def _line(log: "Recovered") -> str:
    if not log.found.ok:
        first = log.found.findings[0]
        way_on = " Restore a newer backup, or this one with --reason." if first.check == "signer" else ""
        return f"{log.firm.slug}: entry {first.index}: {first.detail}{way_on}"
    line = f"{log.firm.slug}: all {log.found.size:,} entries verify."
    if log.resumed:
        line += f" Entry {log.resumed.index} discloses the restore."
        line += "" if log.resumed.endorsed else f" Supervisors must pin the new key: {log.resumed.key}"
    return line
