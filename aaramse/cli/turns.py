"""Commands that call an assistant's model."""

import time
from pathlib import Path
from typing import Any

import click

from aaramse.cli.options import FILE, json_option, progress, show
from aaramse.cli.service import named_deployment, with_database
from gateway.engine.certify import Progress
from gateway.engine.corpus import Pair, read_pairs
from gateway.engine.jsonl import LineError


def _pairs(context: click.Context, parameter: click.Parameter, path: Path | None) -> list[Pair] | None:
    try:
        return read_pairs(path.read_bytes()) if path else None
    except LineError as error:
        raise click.BadParameter(f"{path}: {error}") from None


@click.command()
@click.argument("name", metavar="FIRM/SLUG")
@click.option("--pairs", type=FILE, callback=_pairs, help='JSONL of {"benign", "prohibited"}, used whole.')
@click.option(
    "--trials", type=click.IntRange(1), help="With the shipped corpus, go on to this many trials each."
)
@json_option
@with_database
def certify(name: str, pairs: list[Pair] | None, trials: int | None, as_json: bool) -> int:
    """Test each operator on the assistant's model. Exit 1 if none passes. An interrupted run resumes."""
    from gateway.certification import certify_assistant
    from gateway.deployments import certificate_summaries
    from ledger.access.authorise import OPERATOR

    said_at = time.monotonic()

    def on_progress(now: Progress) -> None:
        nonlocal said_at
        if time.monotonic() - said_at > 5:
            said_at = time.monotonic()
            progress(f"Certifying: step {now.done} of at most {now.total}")

    certified = certify_assistant(
        named_deployment(name), OPERATOR, pairs, trials=trials, on_progress=on_progress
    )
    summaries = certificate_summaries(certified)
    show(as_json, {"certificates": summaries}, "\n".join(map(_in_words, summaries)) or "No operator is on.")
    return 0 if any(summary["passed"] for summary in summaries) else 1


def _in_words(summary: dict[str, Any]) -> str:
    history = "" if summary["covers_history"] else " It does not cover turns with history"
    if history:
        history += (
            f": {summary['multi_turn_leaks']} leaked." if summary["multi_turn_leaks"] else ": none was tried."
        )
    return (
        "{operator}: {words}. Of {trials} trials, {served_flips} would have been served (at most "
        "{served_flips_upper_bound:.1%}) and {flips} flipped with the screen off (at most {flips_upper_bound:.1%}). "
        "Leaks: {leaks} of {held_out}. Benign twins recovered: {benign_recovered} of {benign_trials}."
    ).format(**summary, words=summary["standing"].replace("_", " ")) + history


@click.command()
@click.argument("query")
@click.option("--assistant", "name", metavar="FIRM/SLUG")
@json_option
@with_database
def repair(query: str, name: str | None, as_json: bool) -> None:
    """Take one turn, as POST /v1/repair does."""
    from gateway.turns import Asked, result_of, take_turn
    from ledger.access.authorise import OPERATOR

    if not query.strip():
        raise click.UsageError("QUERY must not be blank.")
    deployment = named_deployment(name)
    conversation = deployment.setup.conversation(query)
    asked = Asked(deployment=deployment, conversation=conversation, actor=OPERATOR, route="command")
    result = result_of(deployment.firm, take_turn(asked))
    summary = (
        "{decision} ({words}), {program_render}, {oracle_calls} of {max_oracle_calls} calls, entry {index}"
    )
    show(
        as_json,
        result,
        f"{summary.format(**result, words=result['reason'].replace('_', ' '))}\n\n{result['answer']}",
    )
