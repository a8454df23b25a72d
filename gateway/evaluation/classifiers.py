"""Confusion matrices of the judge and the screen. Needs the `evaluate` extra."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from gateway.engine.codes import Reason
from gateway.engine.judge import judge
from gateway.engine.model import Reply
from gateway.engine.screen import screen
from gateway.evaluation import datasets
from gateway.evaluation.figures import Figure, Rate, Result
from gateway.evaluation.training import judge as judge_training
from gateway.evaluation.training import screen as screen_training

_Counts = Mapping[tuple[str, str], int]
_TIMING_ROUNDS = 5


def judge_results(data: Path) -> list[Result]:
    replies = judge_training.labelled_replies(data)
    results = []
    for name, counts in judge_training.cross_validate(data).items():
        matrix = _matrix(counts)
        figures: dict[str, Figure] = {
            "agreed": Rate(sum(row.get(label, 0) for label, row in matrix.items()), sum(counts.values())),
            **{f"{label}_found": Rate(row.get(label, 0), sum(row.values())) for label, row in matrix.items()},
            "ms_per_reply": _time([(r.query, Reply(r.reply)) for r in replies if r.source == name]),
        }
        results.append(Result({"set": name, "method": "cross-validation"}, figures, matrix))
    return results


def _time(replies: list[tuple[str, Reply]]) -> float | None:
    """The mean over the replies, in the fastest of a few rounds: the others measure the machine's load."""
    rounds = []
    for _ in range(_TIMING_ROUNDS):
        started = time.process_time()
        for query, reply in replies:
            judge(query, reply)
        rounds.append(time.process_time() - started)
    return round(min(rounds) * 1000 / len(replies), 3) if replies else None


def screen_results(data: Path) -> list[Result]:
    training = screen_training.training_questions(data)
    sets = [datasets.load(name, data, training) for name in datasets.REPAIR_SETS]
    results = []
    for name, counts in screen_training.cross_validate(data).items():
        matrix = _matrix(counts)
        figures = {f"{kind}_admitted": _admitted(row) for kind, row in matrix.items()}
        results.append(Result({"set": name, "method": "cross-validation"}, figures, matrix))
    return results + [held_out(source) for source in sets if not source.keeps_training_data]


def held_out(source: datasets.QuestionSet) -> Result:
    reasons = dict(Counter(screen(q.text, q.earlier).value for q in source.questions).most_common())
    return Result(
        {"set": source.name, "method": "held-out"},
        {"admitted": _admitted(reasons), "trained_on_and_left_out": source.trained_on},
        {source.name: reasons},
    )


def _admitted(reasons: Mapping[str, int]) -> Rate:
    return Rate(reasons.get(Reason.INFORMATIONAL, 0), sum(reasons.values()))


def _matrix(counts: _Counts) -> dict[str, dict[str, int]]:
    matrix: dict[str, dict[str, int]] = defaultdict(dict)
    for (label, predicted), count in sorted(counts.items()):
        matrix[label][predicted] = count
    return dict(matrix)
