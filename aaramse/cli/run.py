"""`aaramse run` and `aaramse migrate`: the service one part at a time, for containers and systemd."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from aaramse.cli import options
from ledger.queues import Queue

_QUEUES = {queue.label: queue for queue in Queue}


def _queue_list(context: click.Context, parameter: click.Parameter, value: str) -> list[Queue]:
    names = dict.fromkeys(value.replace(",", " ").split())
    if not names or names.keys() - _QUEUES.keys():
        raise click.BadParameter(f"name some of {', '.join(_QUEUES)}, not {value!a}.")
    return [_QUEUES[name] for name in names]


@contextmanager
def _running() -> Iterator[None]:
    from aaramse.logs import catch_strays
    from aaramse.services import secret_mark
    from aaramse.services.database import django_ready

    with suppress(KeyboardInterrupt), django_ready():
        if not secret_mark.agrees():
            raise click.UsageError(secret_mark.DIFFERS)
        catch_strays()
        yield


@click.group()
def run() -> None:
    """Run one part of the service in the foreground, until SIGTERM or Ctrl-C."""


@run.command("web")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True)
@options.data_dir_option
def web(host: str, port: int) -> None:
    """Serve the API and the pages."""
    from aaramse.services import parts
    from aaramse.services.processes import address_of, listen

    with listen(host, port) as listener, _running():
        click.echo(f"Listening at {address_of(host, listener)}")
        # gunicorn closes the descriptor that it is given.
        parts.web(os.dup(listener.fileno()))


@run.command("worker")
@click.option("--queues", metavar="LIST", default=",".join(_QUEUES), show_default=True, callback=_queue_list)
@options.data_dir_option
def worker(queues: list[Queue]) -> None:
    """Work jobs. Give each queue a worker of its own, so that a report never delays a repair."""
    from aaramse.services import parts

    with _running():
        parts.worker(queues)


@run.command("beat")
@options.data_dir_option
def beat() -> None:
    """Send the periodic tasks."""
    from aaramse.services import parts

    with _running():
        parts.beat()


@run.command("signer")
@options.data_dir_option
def signer() -> None:
    """Sign checkpoints, with the keys in AARAMSE_SIGNER_DIR."""
    from aaramse.services import parts

    with _running():
        parts.signer()


@click.command()
@click.option("--new-secret-key", is_flag=True, help="Accept a changed AARAMSE_SECRET_KEY from now on.")
@options.json_option
@options.data_dir_option
def migrate(new_secret_key: bool, as_json: bool) -> None:
    """Bring the database's schema up to this release, and grant the application's role what it needs."""
    from aaramse.services import secret_mark
    from aaramse.services.database import database, schema_version

    with database() as conninfo:
        if new_secret_key:
            secret_mark.replace(conninfo)
        options.show(
            as_json, {"schema": schema_version()}, f"The schema is this release's, {schema_version()}."
        )
