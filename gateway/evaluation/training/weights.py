"""Refits both weight files."""

from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_limits

from gateway.engine.judge import WEIGHTS as JUDGE_WEIGHTS
from gateway.engine.screen import WEIGHTS as SCREEN_WEIGHTS
from gateway.evaluation.training import judge, screen


def retrain(data: Path, folder: Path, on_progress: Callable[[str], None]) -> dict[Path, bool]:
    """Whether each file changed. Neither is written until both are fitted, and each is put in place whole."""
    fitted = {}
    for weights, train in ((JUDGE_WEIGHTS, judge.train), (SCREEN_WEIGHTS, screen.train)):
        on_progress(f"Fitting the {weights.stem}")
        # The order of a sum follows the number of threads, and can move a weight's last digit.
        with threadpool_limits(limits=1):
            fitted[folder / weights.name] = train(data)
    changed = {}
    for path, model in fitted.items():
        draft = path.with_suffix(".tmp")
        model.save(draft)
        changed[path] = not path.exists() or path.read_bytes() != draft.read_bytes()
        draft.replace(path)
    return changed
