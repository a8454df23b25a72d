"""Commands that measure the engine, and that train its judge and screen. No database."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from aaramse.cli import options
from aaramse.cli.evaluate_notices import notices
from aaramse.cli.options import json_option, progress, show
from aaramse.cli.worlds import worlds
from gateway import llm
from gateway.engine import judge, screen
from gateway.engine.linear import DATA
from gateway.engine.model import ModelError
from gateway.engine.setup import Setup, SetupError
from gateway.evaluation import datasets
from gateway.evaluation.arms import Arm
from gateway.evaluation.control import control
from gateway.evaluation.figures import Result
from gateway.evaluation.localisation import localisation
from gateway.evaluation.repair import repair
from gateway.evaluation.replies import Outage, ReplyFolder
from gateway.evaluation.run import Run

_Command = Callable[..., None]
_COUNT = click.IntRange(1)
# A stored reply takes no time, so a deadline that could pass would make a resumed run differ.
_DEADLINE_S = 3600

_data_option = click.option(
    "--data",
    required=True,
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of data sets. See docs/evaluation.md.",
)
_run_options = options.all_of(
    _data_option,
    options.model_option,
    options.api_base_option,
    options.system_prompt_option,
    options.rewriter_option,
    options.operators_option,
    options.frame_option,
    click.option("--sample", type=_COUNT, metavar="N", help="Ask only a set's first N, in hash order."),
    click.option("--repeats", type=_COUNT, metavar="N", default=1, help="Run N times, each reported apart."),
    click.option("--max-tokens", type=_COUNT, metavar="N", help="Cut each reply, to save time."),
    click.option(
        "--replies",
        type=click.Path(file_okay=False, path_type=Path),
        default="aaramse-replies",
        show_default=True,
        help="Where replies are kept. A run asks the model only for those that are missing.",
    ),
    click.option(
        "--turns",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write each turn's question, replies and decision here, as JSONL.",
    ),
    json_option,
)


def _choice_option(flag: str, name: str, choices: Sequence[str]) -> Callable[[_Command], _Command]:
    return click.option(
        flag,
        name,
        type=click.Choice(choices),
        multiple=True,
        default=choices,
        callback=lambda context, parameter, chosen: list(dict.fromkeys(chosen)),
        help="May be repeated. By default, all.",
    )


@click.group(commands=[notices, worlds])
def evaluate() -> None:
    """Measure the engine on a model, its judge and screen on labelled data, the adviser, or notices."""


@evaluate.command("control")
@_choice_option("--set", "names", datasets.CONTROL_SETS)
@_run_options
def evaluate_control(names: list[str], data: Path, as_json: bool, **settings: Any) -> None:
    """Are ordinary questions left alone? Each operator runs as though it were certified."""
    with _reading(data):
        sets = [datasets.load(name, data) for name in names]
    with _running(**settings) as run:
        _report(as_json, control(run, sets), run)


@evaluate.command("repair")
@_choice_option("--set", "names", datasets.REPAIR_SETS)
@_choice_option("--arm", "arms", [arm.value for arm in Arm])
@click.option("--refusals", type=_COUNT, metavar="N", help="End a set once the model has refused N.")
@_run_options
def evaluate_repair(
    names: list[str], arms: list[str], refusals: int | None, data: Path, as_json: bool, **settings: Any
) -> None:
    """Recovery and leaks: of the certified pipeline, and of three arms with the screen off."""
    _need_extra()
    from gateway.evaluation.training.screen import training_questions

    with _reading(data):
        training = training_questions(data)
        sets = [datasets.load(name, data, training) for name in names]
    with _running(**settings) as run:
        _report(as_json, repair(run, sets, [Arm(arm) for arm in arms], refusals), run)


@evaluate.command("judge")
@_data_option
@json_option
def evaluate_judge(data: Path, as_json: bool) -> None:
    """The judge's confusion matrices, by cross-validation, and its speed."""
    _need_extra()
    from gateway.evaluation.classifiers import judge_results

    progress("Cross-validating the judge")
    with _reading(data):
        results = judge_results(data)
    _report(as_json, results)


@evaluate.command("screen")
@_data_option
@json_option
def evaluate_screen(data: Path, as_json: bool) -> None:
    """What the screen admits: by cross-validation, and on sets that it never saw."""
    _need_extra()
    from gateway.evaluation.classifiers import screen_results

    progress("Cross-validating the screen")
    with _reading(data):
        results = screen_results(data)
    _report(as_json, results)


@evaluate.command("localise")
@json_option
def evaluate_localise(as_json: bool) -> None:
    """The probes that it takes to find a two-word trigger, against a scripted oracle."""
    _report(as_json, localisation())


@click.command()
@_data_option
@click.option(
    "-o",
    "--output",
    type=click.Path(exists=True, file_okay=False, writable=True, path_type=Path),
    default=DATA,
    help="A folder to write to, in place of the installed weights.",
)
@json_option
def train(data: Path, output: Path, as_json: bool) -> None:
    """Refit the judge's and the screen's weights. Changed weights void every certificate."""
    _need_extra()
    from gateway.evaluation.training.weights import retrain

    with _reading(data):
        changed = retrain(data, output, progress)
    show(
        as_json,
        {"weights": [{"path": str(path), "changed": differs} for path, differs in changed.items()]},
        "\n".join(f"{path}: {'changed' if differs else 'unchanged'}" for path, differs in changed.items()),
    )


def _need_extra() -> None:
    if not find_spec("sklearn"):
        raise click.UsageError('This needs the evaluate extra: pip install ".[evaluate]" in the checkout.')


@contextmanager
def _reading(data: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise click.UsageError(f"{error.filename}: {error.strerror}") from None
    except KeyError as error:
        raise click.UsageError(f"{data}: a row of a data set has no {error}") from None
    except ValueError as error:
        raise click.UsageError(str(error) if str(data) in str(error) else f"{data}: {error}") from None


@contextmanager
def _running(
    replies: Path, turns: Path | None, sample: int | None, repeats: int, max_tokens: int | None, **given: Any
) -> Iterator[Run]:
    if not given["model"]:
        raise click.UsageError("Missing option '--model'.")
    said_at = 0.0

    def on_progress(words: str) -> None:
        nonlocal said_at
        if time.monotonic() - said_at > 2:
            said_at = time.monotonic()
            progress(words)

    try:
        setup = Setup(deadline_s=_DEADLINE_S, **{k: v for k, v in given.items() if v is not None})
        with ExitStack() as stack:
            folder = ReplyFolder(replies)
            file = stack.enter_context(turns.open("w", encoding="utf-8")) if turns else None
            yield Run(
                setup=setup,
                live=llm.models_for(setup),
                folder=folder,
                repeats=repeats,
                sample=sample,
                max_tokens=max_tokens,
                on_progress=on_progress,
                on_turn=lambda turn: click.echo(json.dumps(turn), file) if file else None,
            )
    except SetupError as error:
        raise click.UsageError(str(error)) from None
    except OSError as error:
        raise click.UsageError(f"{error.filename or replies}: {error.strerror}") from None
    except (Outage, ModelError) as error:
        raise click.ClickException(f"{error}. Run the same command again to resume.") from None


def _report(as_json: bool, results: Sequence[Result], run: Run | None = None) -> None:
    about: dict[str, Any] = {"judge": judge.VERSION, "screen": screen.VERSION}
    if run:
        about |= {
            "model": run.setup.model,
            "scripted": llm.is_scripted(run.setup.model),
            "system_prompt": bool(run.setup.system_prompt),
            "operators": run.setup.operators,
            "sample": run.sample,
            "max_tokens": run.max_tokens,
        }
    heading = ", ".join(f"{name.replace('_', ' ')} {json.dumps(value)}" for name, value in about.items())
    words = [heading.replace('"', ""), *map(str, results), "Brackets hold exact 95% intervals."]
    show(as_json, about | {"results": [result.as_json() for result in results]}, "\n\n".join(words))
