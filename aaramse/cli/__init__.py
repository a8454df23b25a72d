"""The `aaramse` command. Exit 0: done. 1: a check failed. 2: bad input, named in one line."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from aaramse.shadowing import check_not_shadowed

# Each command by the module that holds it. A module is imported only when its command runs.
COMMANDS = {
    "assistant": "assistants",
    "authority": "access",
    "backup": "backups",
    "benchmark": "benchmark",
    "certify": "turns",
    "demo": "demo",
    "evaluate": "evaluate",
    "export": "export",
    "firm": "access",
    "grant": "access",
    "import": "imports",
    "judge": "classify",
    "key": "assistants",
    "log": "log",
    "migrate": "run",
    "repair": "turns",
    "report": "reports",
    "restore": "backups",
    "run": "run",
    "screen": "classify",
    "serve": "serve",
    "train": "evaluate",
    "user": "access",
    "verify": "verify",
    "witness": "witness",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(import_module(f"aaramse.cli.{COMMANDS[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="aaramse")
@click.option("--data-dir", metavar="DIR", help="Where the database, secrets and keys live.")
def cli(data_dir: str | None) -> None:
    """Repair or escalate an assistant's wrong refusals, on a record that a regulator can verify."""
    if data_dir:
        os.environ["AARAMSE_DATA_DIR"] = data_dir
    if click.get_current_context().invoked_subcommand not in ("verify", "witness"):
        from aaramse.environment import load_provider_keys

        for fault in load_provider_keys():
            click.echo(f"aaramse: {fault} That key is not set.", err=True)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        check_not_shadowed()
    except ImportError as error:
        sys.exit(f"aaramse: {error}")
    from ledger.problems import Problem, Unavailable

    # SIGTERM unwinds as Ctrl-C does, so that a command stops the database that it started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As `nohup` leaves it.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        sys.exit(cli.main(arguments, prog_name="aaramse", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        click.echo(f"aaramse: {' '.join(error.format_message().split())}", err=True)
        sys.exit(error.exit_code)
    except Problem as problem:
        click.echo(f"aaramse: {' '.join(str(problem).split())}", err=True)
        sys.exit(1 if isinstance(problem, Unavailable) else 2)
    except click.Abort:
        sys.exit(130)
