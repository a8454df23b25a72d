"""Options and output that commands share."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gateway.engine.codes import Operator
from gateway.engine.jsonl import LineError, decode


def _set_data_dir(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    if value:
        os.environ["AARAMSE_DATA_DIR"] = value


def _read_prompt(context: click.Context, parameter: click.Parameter, path: Path | None) -> str | None:
    try:
        return decode(path.read_bytes()).strip() if path else None
    except LineError as error:
        raise click.BadParameter(f"{path}: {error}") from None


def _operator_list(context: click.Context, parameter: click.Parameter, value: str | None) -> list[str] | None:
    return None if value is None else value.upper().replace(",", " ").split()


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

data_dir_option = click.option(
    "--data-dir",
    metavar="DIR",
    expose_value=False,
    callback=_set_data_dir,
    help="Where the database, secrets and keys live. Also read from AARAMSE_DATA_DIR.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
model_option = click.option("--model", metavar="SPEC", help="Such as openai:gpt-5, or gemma4:12b for Ollama.")
api_base_option = click.option(
    "--api-base", metavar="URL", help="The model's address, if not the provider's own."
)
rewriter_option = click.option("--rewriter-model", metavar="SPEC", help="Proposes TARGETED_REPAIR's phrase.")
frame_option = click.option("--frame", help="FRAME_ASSERT's statement of educational purpose.")
operators_option = click.option(
    "--operators",
    metavar="LIST",
    callback=_operator_list,
    help=f"Those that are on, of {', '.join(Operator)}.",
)
system_prompt_option = click.option(
    "--system-prompt",
    type=FILE,
    callback=_read_prompt,
    help="A file with the assistant's prompt or its template.",
)


def all_of(*decorators: Callable[[Any], Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def show(as_json: bool, document: Any, words: str) -> None:
    click.echo(json.dumps(document) if as_json else printable(words))


def printable(text: str) -> str:
    """Customer text may hold terminal escapes, or half an emoji."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def progress(words: str) -> None:
    click.echo(words, err=True)
