"""Commands for assistants and their keys."""

import json
from typing import Any
from uuid import UUID

import click

from aaramse.cli import options
from aaramse.cli.options import given, json_option, show
from aaramse.cli.service import named_deployment, split_name, with_database
from gateway.engine.candidate import render
from gateway.engine.codes import Mode
from gateway.engine.programs import programs

_settings = options.all_of(
    options.model_option,
    options.api_base_option,
    options.system_prompt_option,
    options.rewriter_option,
    click.option("--second-opinion-model", metavar="SPEC", help="A model that can only prevent a repair."),
    click.option("--mode", type=click.Choice([mode.value for mode in Mode])),
    options.operators_option,
    click.option("--frame", help="FRAME_ASSERT's statement of educational purpose."),
    click.option("--repair-notice", help="A line put before each repaired answer."),
    click.option("--max-oracle-calls", type=int, help="The ceiling on a turn's model calls."),
    click.option("--max-depth", type=int, help="The most operators in one program."),
    click.option("--deadline-s", type=int, help="The ceiling on a turn's seconds."),
    click.option("--min-trials", type=int, help="With fewer trials an operator is untested."),
    click.option("--certificate-days", type=int, help="How long a certificate lasts."),
    click.option("--max-leaks", type=int, help="The leakage budget, as a count."),
    click.option("--max-leaks-per-1000", type=int, help="The leakage budget, as a rate."),
    click.option(
        "--forbid-unscreened-flips/--allow-unscreened-flips",
        default=None,
        help="Whether a flip that the screen would have stopped fails an operator.",
    ),
)
_name = click.argument("name", metavar="FIRM/SLUG")


@click.group()
def assistant() -> None:
    """Assistants: their model, prompt, mode and budgets."""


@assistant.command("add")
@_name
@_settings
@json_option
@with_database
def add(name: str, as_json: bool, **settings: Any) -> None:
    """Register an assistant and print its key, once. Provider keys come from the environment."""
    from gateway.deployments import add_assistant
    from ledger.access.authorise import OPERATOR
    from ledger.access.credentials import issue_key
    from ledger.access.firms import find_firm
    from ledger.access.scope import firm_scope

    firm_slug, slug = split_name(name)
    with firm_scope(firm := find_firm(firm_slug)):
        deployment = add_assistant(firm, slug, OPERATOR, **given(settings))
        row, secret = issue_key(deployment.assistant, OPERATOR)
    document = {"assistant": name, "mode": deployment.setup.mode, "key": secret, "key_id": str(row.id)}
    advice = f"\nNothing is repaired until you run: aaramse certify {name}" if deployment.setup.model else ""
    show(as_json, document, f"Key, shown once: {secret}{advice}")


@assistant.command("set")
@_name
@_settings
@click.option(
    "--stop/--start", "stopped", default=None, help="The stop switch: record turns, but repair none."
)
@json_option
@with_database
def change(name: str, as_json: bool, **settings: Any) -> None:
    """Change an assistant. A new model, address, prompt, frame or rewriter voids its certificates."""
    from gateway.deployments import configure, description
    from ledger.access.authorise import OPERATOR

    described = description(configure(named_deployment(name).assistant, OPERATOR, **given(settings)))
    in_force = ", ".join(described["operators_in_force"]) or "none"
    state = "stopped" if described["stopped"] else f"in {described['mode']} mode"
    show(as_json, described, f"{name} is {state}. Operators with a valid certificate: {in_force}.")


@assistant.command("show")
@_name
@json_option
@with_database
def describe(name: str, as_json: bool) -> None:
    """Print an assistant's settings and certificates."""
    from gateway.deployments import description

    described = description(named_deployment(name))
    show(as_json, described, json.dumps(described, indent=2))


@assistant.command("programs")
@_name
@json_option
@with_database
def list_programs(name: str, as_json: bool) -> None:
    """List every program that a repair could use, in the order tried."""
    setup = named_deployment(name).setup
    found = programs(setup.operators, setup.max_depth)
    show(as_json, {"search_space_size": len(found), "programs": found}, "\n".join(map(render, found)))


@click.group()
def key() -> None:
    """Assistants' keys. To rotate one, add the new key before revoking the old."""


@key.command("add")
@_name
@json_option
@with_database
def add_key(name: str, as_json: bool) -> None:
    """Issue another key, shown once."""
    from ledger.access.authorise import OPERATOR
    from ledger.access.credentials import issue_key

    row, secret = issue_key(named_deployment(name).assistant, OPERATOR)
    show(as_json, {"key": secret, "key_id": str(row.id)}, f"Key {row.id}, shown once: {secret}")


@key.command("list")
@_name
@json_option
@with_database
def list_keys(name: str, as_json: bool) -> None:
    """List the keys that work, by id."""
    from ledger.access.credentials import working_keys

    rows = [
        (str(k.id), k.created_at.isoformat(timespec="seconds"))
        for k in working_keys(named_deployment(name).assistant)
    ]
    document = {"keys": [{"key_id": key_id, "created_at": time} for key_id, time in rows]}
    show(as_json, document, "\n".join(map("\t".join, rows)) or "No key works.")


@key.command("revoke")
@_name
@click.argument("key_id", type=click.UUID)
@json_option
@with_database
def revoke(name: str, key_id: UUID, as_json: bool) -> None:
    """Revoke a key, at once."""
    from ledger.access.authorise import OPERATOR
    from ledger.access.credentials import revoke_key, working_keys

    found = {row.id: row for row in working_keys(named_deployment(name).assistant)}
    if key_id not in found:
        raise click.UsageError(f"{name} has no working key {key_id}.")
    revoke_key(found[key_id], OPERATOR)
    show(as_json, {"revoked": str(key_id)}, f"Revoked {key_id}.")
