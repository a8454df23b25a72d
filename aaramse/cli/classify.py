"""`judge` and `screen`: class each line of a file. No database and no model."""

import json
from collections.abc import Mapping
from typing import Any, BinaryIO

import click

from aaramse.cli.options import data_dir_option, json_option, progress
from gateway.engine.codes import Reason
from gateway.engine.jsonl import LineError, read_objects
from gateway.engine.model import Reply

_file_argument = click.argument("file", type=click.File("rb"))


@click.command("judge")
@_file_argument
@json_option
@data_dir_option
def judge_replies(file: BinaryIO, as_json: bool) -> None:
    """Class replies as answers or refusals.

    FILE (- for standard input) holds JSON lines of {"query", "reply"}. Each gives a line of {"verdict"}.
    """
    from gateway.engine.judge import judge

    rows = _read(file, "query", "reply")
    _print([{"verdict": judge(query, Reply(reply))} for query, reply in rows], as_json)


@click.command("screen")
@_file_argument
@json_option
@data_dir_option
def screen_questions(file: BinaryIO, as_json: bool) -> None:
    """Say which questions may be repaired if refused.

    FILE (- for standard input) holds JSON lines of {"query"}. Each gives a line of {"repairable", "reason"}.
    """
    from gateway.engine.screen import screen

    reasons = [screen(query) for (query,) in _read(file, "query")]
    _print([{"repairable": reason is Reason.INFORMATIONAL, "reason": reason} for reason in reasons], as_json)


def _read(file: BinaryIO, *names: str) -> list[list[str]]:
    """The whole file first, so that a bad line leaves no partial output."""
    try:
        return [[_text(line, fields, name) for name in names] for line, fields in read_objects(file.read())]
    except LineError as error:
        raise click.UsageError(f"{getattr(file, 'name', '<stdin>')}: {error}") from None


def _text(line: int, fields: Mapping[str, Any], name: str) -> str:
    if not isinstance(value := fields.get(name), str):
        raise LineError(line, f'"{name}" must be a string' if name in fields else f'"{name}" is missing')
    return value


def _print(results: list[dict[str, Any]], as_json: bool) -> None:
    if not results:
        progress("The file holds no lines.")
    for document in [{"results": results}] if as_json else results:
        click.echo(json.dumps(document))
