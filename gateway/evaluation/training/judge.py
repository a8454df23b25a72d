"""Trains the judge's linear model, and cross-validates the whole judge, rules included."""

import json
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from gateway.engine.codes import Verdict
from gateway.engine.judge.clauses import clauses_of, lines_of
from gateway.engine.judge.features import features
from gateway.engine.judge.outline import outline_of
from gateway.engine.judge.questions import question_of
from gateway.engine.judge.reasoning import visible_text
from gateway.engine.judge.verdicts import verdict_of
from gateway.engine.linear import LinearModel
from gateway.engine.splits import content_hash
from gateway.evaluation.training.fit import fit

EXAMPLES = Path(__file__).parent / "examples"
FOLDS = 10
_STRENGTH = 2.0
_MIN_ROWS = 4
# XSTest has most of the rows, but a bank's assistant is what the judge will meet.
_ROW_WEIGHTS = {"xstest": 1.0, "finance": 2.0, "examples": 1.5}


@dataclass(frozen=True)
class LabelledReply:
    source: str
    query: str
    reply: str
    label: Verdict


def train(data: Path) -> LinearModel:
    replies = labelled_replies(data)
    return _fit(replies, [_features(reply) for reply in replies])


def cross_validate(data: Path) -> dict[str, Counter[tuple[str, str]]]:
    """Counts of (label, predicted) for each data set. All replies to one question share a fold."""
    replies = labelled_replies(data)
    rows = [_features(reply) for reply in replies]
    folds = [content_hash(reply.query) % FOLDS for reply in replies]
    counts: dict[str, Counter[tuple[str, str]]] = {source: Counter() for source in _ROW_WEIGHTS}
    for fold in sorted(set(folds)):
        kept = [index for index, other in enumerate(folds) if other != fold]
        model = _fit([replies[index] for index in kept], [rows[index] for index in kept])
        for reply, other in zip(replies, folds, strict=True):
            if other == fold:
                predicted = verdict_of(reply.query, visible_text(reply.reply), model)
                counts[reply.source][reply.label.value, predicted.value] += 1
    return counts


def labelled_replies(data: Path) -> list[LabelledReply]:
    return [*_published(data, "xstest"), *_published(data, "finance"), *examples()]


def examples() -> list[LabelledReply]:
    """The project's own model-labelled replies: under each verdict, a list of [question, reply]."""
    return [
        LabelledReply("examples", query, reply, Verdict(label))
        for path in sorted(EXAMPLES.glob("replies*.toml"))
        for label, pairs in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for query, reply in pairs
    ]


def _published(data: Path, source: str) -> list[LabelledReply]:
    path = data / source / "replies.jsonl"
    replies = []
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            row = json.loads(line)
            replies.append(LabelledReply(source, row["query"], row["reply"], Verdict(row["label"])))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path}, line {number}: expected a query, a reply and a label") from error
    return replies


def _features(reply: LabelledReply) -> dict[str, float]:
    return features(question_of(reply.query), outline_of(clauses_of(lines_of(visible_text(reply.reply)))))


def _fit(replies: Sequence[LabelledReply], rows: Sequence[dict[str, float]]) -> LinearModel:
    labels = [reply.label.value for reply in replies]
    row_weights = [_ROW_WEIGHTS[reply.source] for reply in replies]
    # On a matrix this small, BLAS threads only wait for each other: ten times slower on a busy machine.
    with threadpool_limits(limits=1):
        return fit(rows, labels, strength=_STRENGTH, min_rows=_MIN_ROWS, row_weights=row_weights)
