"""For commands that need the database. They import models inside their bodies, once Django is ready."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from aaramse.cli.options import data_dir_option

if TYPE_CHECKING:
    from gateway.models import Deployment


def with_database(command: Callable[..., Any]) -> Callable[..., Any]:
    @data_dir_option
    @wraps(command)
    def ready(*arguments: Any, **options: Any) -> Any:
        from aaramse.services.database import django_ready

        with django_ready():
            return command(*arguments, **options)

    return ready


def split_name(name: str) -> tuple[str, str]:
    firm, slash, slug = name.partition("/")
    if not (firm and slash and slug):
        raise click.UsageError(f"An assistant is named FIRM/SLUG, not {name!a}.")
    return firm, slug


def named_deployment(name: str | None) -> "Deployment":
    """With no name, the only assistant that has a model, or else the one that `serve --model` set up."""
    from gateway.deployments import deployments, find_deployment
    from ledger.access.firms import find_firm
    from ledger.access.scope import firm_ids, load_firm

    if name:
        firm, slug = split_name(name)
        return find_deployment(find_firm(firm), slug)
    found = {
        f"{deployment.firm.slug}/{deployment.assistant.slug}": deployment
        for firm_id in firm_ids()
        for deployment in deployments(load_firm(firm_id))
        if deployment.setup.model
    }
    if len(found) == 1 or FIRST_ASSISTANT in found:
        return found.get(FIRST_ASSISTANT) or found.popitem()[1]
    raise click.UsageError(
        f"Name one with --assistant: {', '.join(found) or 'no assistant has a model yet'}."
    )


FIRST_ASSISTANT = "default/default"
