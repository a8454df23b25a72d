"""`aaramse demo`: the service, with fictional firms and a history."""

import os
from typing import Any

import click

from aaramse import environment
from aaramse.cli import options
from aaramse.cli.serve import model_settings, run_service, service_options


@click.command()
@service_options
def demo(host: str, port: int, **settings: Any) -> None:
    """Run the service with two fictional firms, a regulator, some weeks of history and a login per role.

    The model is scripted unless you name one. A named model is certified in the background, by default
    for FRAME_ASSERT alone.
    """
    chosen = model_settings(settings)
    # A ledger cannot be cleaned, so the demo stays out of the real one unless it is given a folder on purpose.
    if environment.read("DATABASE_URL") and not environment.read("AARAMSE_DATA_DIR"):
        raise click.UsageError(
            "DATABASE_URL is set, and demo data can never be taken out of a ledger. Unset it, or give --data-dir "
            "to confirm that the database is for the demo."
        )
    os.environ["AARAMSE_DATA_DIR"] = str(environment.data_dir("aaramse-demo"))
    os.environ["AARAMSE_DEMO"] = "1"
    run_service(host, port, lambda: _prepare(chosen))


def _prepare(settings: dict[str, Any]) -> list[str]:
    from aaramse.demo.seed import seed
    from gateway.deployments import permit_of

    seeded = seed(settings, options.progress)
    assistant = seeded.assistant
    if not settings:
        model = "The model is scripted: it follows keywords, and needs no network."
    elif permit_of(assistant).operators:
        model = f"The assistant `live` is on {assistant.setup.model}, and is certified."
    else:
        model = f"The assistant `live` is on {assistant.setup.model}. The console shows its certification's progress."
    return [
        "",
        f"The firms and their customers are fictional. {model}",
        "",
        *(f"  {role:<11}{email:<36}{seeded.password}" for role, email in seeded.logins.items()),
        "",
        f"Key of {assistant.firm.slug}/{assistant.assistant.slug}: {seeded.key}",
        f"Other commands reach this demo with: --data-dir {environment.data_dir()}",
    ]
