"""`aaramse evaluate worlds`: the adviser's benchmark."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from aaramse.cli import options
from aaramse.cli.options import json_option, progress, show
from gateway import llm
from gateway.engine.model import ModelError
from gateway.engine.setup import Setup, SetupError
from gateway.evaluation.replies import Outage, ReplyFolder, remembering
from gateway.evaluation.worlds import benchmark
from gateway.evaluation.worlds.answers import System
from gateway.evaluation.worlds.cases import Indexer
from gateway.evaluation.worlds.manifest import Config, manifest
from gateway.evaluation.worlds.plot import risk_coverage_svg
from gateway.evaluation.worlds.prompted import prompted
from gateway.evaluation.worlds.summary import failures, summary
from gateway.evaluation.worlds.systems import SYSTEMS

_RESULTS, _PLOT = "results.json", "risk-coverage.svg"


@click.command()
@click.option(
    "--seed", type=int, metavar="N", default=0, show_default=True, help="The same seed, the same bytes."
)
@click.option(
    "--worlds",
    type=click.IntRange(1),
    metavar="N",
    default=64,
    show_default=True,
    help="Each has 40 episodes.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="aaramse-worlds",
    show_default=True,
    help="A folder for the manifest, the results, the plot and a model's replies.",
)
@options.model_option
@options.api_base_option
@json_option
def worlds(
    seed: int, worlds: int, output: Path, model: str | None, api_base: str | None, as_json: bool
) -> None:
    """The adviser against baselines and ablations, on synthetic worlds. Exit 1 if a threshold fails."""
    if api_base and not model:
        raise click.UsageError("--api-base needs --model.")
    config = Config(seed=seed, worlds=worlds, model=model)
    try:
        systems = SYSTEMS | ({"model": _model(model, api_base or "", output)} if model else {})
        output.mkdir(parents=True, exist_ok=True)
        # An earlier run's results must not be left beside this run's manifest.
        for name in (_RESULTS, _PLOT):
            (output / name).unlink(missing_ok=True)
        (output / "manifest.json").write_text(json.dumps(manifest(config), indent=2) + "\n")
        with scratch_index() as index:
            results = benchmark.run(config, systems, index, progress)
        (output / _RESULTS).write_text(json.dumps(results) + "\n")
        (output / _PLOT).write_text(risk_coverage_svg(results))
    except SetupError as error:
        raise click.UsageError(str(error)) from None
    except OSError as error:
        raise click.UsageError(f"{error.filename or output}: {error.strerror}") from None
    except Outage as error:
        raise click.ClickException(f"{error}. Run the same command again to resume.") from None
    except ModelError as error:
        raise click.ClickException(f"The model would not take an episode: {error}") from None
    show(as_json, results, summary(results))
    progress(
        "\n".join([*(failures(results) if as_json else []), f"The results and the plot are in {output}."])
    )
    if not results["passed"]:
        raise click.exceptions.Exit(1)


@contextmanager
def scratch_index() -> Iterator[Indexer]:
    from aaramse.services.scratch import scratch_django

    progress("Starting a scratch database")
    with scratch_django():
        from gateway.precedents.synthetic import index_world

        yield index_world


def _model(spec: str, api_base: str, output: Path) -> System:
    setup = Setup(model=spec, api_base=api_base)
    return prompted(remembering(llm.models_for(setup), setup, ReplyFolder(output / "replies")).assistant)
