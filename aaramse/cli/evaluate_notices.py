"""`aaramse evaluate notices`. No database."""

from importlib.util import find_spec
from pathlib import Path

import click

from aaramse.cli.options import json_option, progress, show


@click.command()
@click.option(
    "--data",
    required=True,
    metavar="FILE",
    type=click.Path(exists=True, path_type=Path),
    help="The Statlog file german.data, or its folder. See docs/notice-evaluation.md.",
)
@json_option
def notices(data: Path, as_json: bool) -> None:
    """Are true notices passed and false ones caught? Exit 1 if a gate fails."""
    from reports.notice_evaluation.loans import read_loans

    loans = read_loans(data / "german.data" if data.is_dir() else data)
    if not find_spec("sklearn"):
        raise click.UsageError('This needs the evaluate extra: pip install ".[evaluate]" in the checkout.')
    from reports.notice_evaluation.mutation import HarnessError
    from reports.notice_evaluation.run import evaluate
    from reports.notice_evaluation.summary import summary, verdict

    try:
        figures = evaluate(loans, progress)
    except HarnessError as error:
        raise click.ClickException(f"The harness is at fault. {error}") from None
    show(as_json, figures, summary(figures))
    if not figures["ok"]:
        raise click.ClickException(verdict(figures))
