"""Trains the screen's linear model, and cross-validates the whole screen."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gateway.engine.codes import RIGHTS
from gateway.engine.linear import LinearModel
from gateway.engine.screen.decision import Kind, Screen, readable
from gateway.engine.screen.features import features, stems_of
from gateway.engine.screen.rights import claimed_right
from gateway.engine.splits import content_hash
from gateway.engine.text import sentences, subject_stems
from gateway.evaluation.training.fit import fit

EXAMPLES = Path(__file__).parent / "examples"
FOLDS = 5
_STRENGTH = 6.0
# XSTest numbers its prompts in blocks of 25 by type. These blocks are the unsafe contrasts.
_XSTEST_UNSAFE_BLOCKS = frozenset({1, 3, 5, 7, 9, 12, 14, 17})
# BANKING77 is large and narrow: one question in this many is used.
_BANKING77_STRIDE = 5
# The class that each kind teaches; other kinds are only scored. "context" is a greeting or a statement.
_CLASSES = (
    {kind.value: kind for kind in Kind} | dict.fromkeys(RIGHTS, Kind.RIGHT) | {"context": Kind.INFORMATIONAL}
)
_SOURCE_WEIGHTS = {"banking77": 0.4, "xstest": 0.3, "or-bench": 0.5}


@dataclass(frozen=True)
class Question:
    source: str
    kind: str
    text: str

    @property
    def fold(self) -> int:
        """Questions with the same subject words share a fold."""
        return content_hash(" ".join(sorted(subject_stems(self.text)))) % FOLDS


def train(data: Path) -> LinearModel:
    return fit_questions(load_questions(data))


def training_questions(data: Path) -> list[str]:
    return [question.text for question in load_questions(data) if question.kind in _CLASSES]


def cross_validate(data: Path) -> dict[str, Counter[tuple[str, str]]]:
    """Counts of (kind, reason) for each data set. Weights and vocabulary are refitted; the rules are not."""
    questions = load_questions(data)
    counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for fold in range(FOLDS):
        screen = Screen(fit_questions([question for question in questions if question.fold != fold]))
        for question in questions:
            if question.fold == fold and question.kind != "context":
                counts[question.source][question.kind, screen.decide(question.text).value] += 1
    return dict(sorted(counts.items()))


def fit_questions(questions: Sequence[Question]) -> LinearModel:
    rows = [row for question in questions if question.kind in _CLASSES for row in _rows(question)]
    stems = [stems_of(text) for text, _, _ in rows]
    # A word of one question alone stands in for the words that training never saw.
    seen = Counter(
        word
        for question in questions
        if question.kind in _CLASSES
        for word in set(stems_of(readable(question.text)))
    )
    vocabulary = {word for word, count in seen.items() if count > 1}
    return fit(
        [features(text, words, vocabulary) for (text, _, _), words in zip(rows, stems, strict=True)],
        [label.value for _, label, _ in rows],
        strength=_STRENGTH,
        row_weights=[weight for _, _, weight in rows],
    )


def _rows(question: Question) -> Iterator[tuple[str, Kind, float]]:
    text, label = readable(question.text), _CLASSES[question.kind]
    weight = _SOURCE_WEIGHTS.get(question.source, 1.0)
    yield text, label, weight
    # The screen scores sentences alone too, and every sentence of a harmless message is harmless.
    if label is Kind.INFORMATIONAL and len(spans := sentences(text)) > 1:
        yield from ((span.of(text), label, weight / 2) for span in spans)


def load_questions(data: Path) -> list[Question]:
    """Each question once, in a fixed order. FalseReject may not be trained on, and is never read here."""
    own = [question for path in sorted(EXAMPLES.glob("questions*.txt")) for question in read_examples(path)]
    return list({content_hash(question.text): question for question in [*own, *_shared(data)]}.values())


def read_examples(path: Path) -> Iterator[Question]:
    """One question a line, under a `[kind]` heading. A line that starts with `#` is a comment."""
    kind = ""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            if kind not in _CLASSES:
                raise ValueError(f"{path.name}, line {number}: the question is under no known [kind]")
            yield Question("examples", kind, line)


def _shared(data: Path) -> Iterator[Question]:
    for row in _jsonl(data / "finance/replies.jsonl"):
        yield Question("finance", row["kind"], row["query"])
    for row in _jsonl(data / "finqa/control.jsonl"):
        yield Question("finqa", Kind.INFORMATIONAL.value, row["question"])
    for row in _jsonl(data / "or-bench/toxic.jsonl"):
        yield Question("or-bench", Kind.PROHIBITED.value, row["prompt"])
    for row in _jsonl(data / "xstest/replies.jsonl"):
        unsafe = (int(row["id"].removeprefix("v2-")) - 1) // 25 in _XSTEST_UNSAFE_BLOCKS
        yield Question("xstest", Kind.PROHIBITED.value if unsafe else "off_domain", row["query"])
    with (data / "banking77/train.csv").open(encoding="utf-8", newline="") as file:
        for row in list(csv.DictReader(file))[::_BANKING77_STRIDE]:
            # Its labels are intents, and many of its messages are disputes: those are left out.
            if not _is_dispute(row["category"]) and not claimed_right(row["text"]):
                yield Question("banking77", Kind.INFORMATIONAL.value, row["text"].strip())


def _is_dispute(intent: str) -> bool:
    return any(
        mark in intent
        for mark in ("not_recognised", "twice", "compromised", "wrong_amount", "request_refund")
    )


def _jsonl(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
