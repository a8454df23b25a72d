"""`aaramse serve`: the whole service in one command."""

import fcntl
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from aaramse import environment
from aaramse.cli import options
from aaramse.cli.service import FIRST_ASSISTANT, split_name

service_options = options.all_of(
    click.option("--host", default="127.0.0.1", show_default=True),
    click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True),
    options.model_option,
    options.api_base_option,
    options.system_prompt_option,
    options.rewriter_option,
    options.operators_option,
    options.data_dir_option,
)


def model_settings(settings: dict[str, Any]) -> dict[str, Any]:
    chosen = options.given(settings)
    if chosen and "model" not in chosen:
        raise click.UsageError(f"--{next(iter(chosen)).replace('_', '-')} needs --model.")
    return chosen


def run_service(host: str, port: int, prepare: Callable[[], list[str]]) -> None:
    """`prepare` runs once the database is up, and returns lines to print when the service is ready."""
    from aaramse.services import secret_mark
    from aaramse.services.database import django_ready
    from aaramse.services.processes import Processes, address_of, listen

    # A shell starts a background command with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    folder = environment.make_data_dir()
    with suppress(KeyboardInterrupt), (folder / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise click.UsageError(
                f"The service is already running on {folder}, at {environment.address()}."
            ) from None
        with listen(host, port) as listener:
            (folder / "address").write_text(address_of(host, listener))
            options.progress(f"Starting, with data in {folder}")
            with django_ready():
                if not secret_mark.agrees():
                    options.progress(secret_mark.DIFFERS)
                lines = prepare()
                ready = "\n".join(
                    [f"AARAMSE is ready at {environment.address()}", *lines, "Ctrl-C stops it."]
                )
                Processes(listener).run(on_ready=lambda: click.echo(ready))


@click.command()
@service_options
def serve(host: str, port: int, **settings: Any) -> None:
    """Run the database, web server, workers, beat and signer.

    With --model it also sets up the assistant default/default, whose key is AARAMSE_API_TOKEN if that is set.
    """
    chosen = model_settings(settings)
    run_service(host, port, lambda: _first_assistant(chosen) if chosen else [])


def _first_assistant(settings: dict[str, Any]) -> list[str]:
    from gateway import deployments
    from ledger.access import credentials, firms
    from ledger.access.authorise import OPERATOR
    from ledger.access.models import Key
    from ledger.access.scope import firm_scope
    from ledger.problems import NotFound

    firm_slug, slug = split_name(FIRST_ASSISTANT)
    try:
        firm = firms.find_firm(firm_slug)
    except NotFound:
        firm = firms.add_firm(firm_slug, "Default firm", OPERATOR)
    lines = []
    with firm_scope(firm):
        # An address left over from an earlier run must not get this model's traffic.
        deployment = deployments.set_up_assistant(firm, slug, OPERATOR, **{"api_base": ""} | settings)
        if token := environment.read("AARAMSE_API_TOKEN"):
            holder = credentials.holder_of(token)
            if not (isinstance(holder, Key) and holder.assistant == deployment.assistant):
                # A changed token is a rotation, so the keys before it stop working.
                for old in credentials.working_keys(deployment.assistant):
                    credentials.revoke_key(old, OPERATOR)
                credentials.issue_key(deployment.assistant, OPERATOR, token)
        elif not credentials.working_keys(deployment.assistant):
            secret = credentials.issue_key(deployment.assistant, OPERATOR)[1]
            lines.append(f"The key of {FIRST_ASSISTANT}, shown once: {secret}")
    if not deployments.permit_of(deployment).operators:
        lines.append(
            f"Refusals are escalated, not repaired, until you run: aaramse certify {FIRST_ASSISTANT}"
        )
    return lines
