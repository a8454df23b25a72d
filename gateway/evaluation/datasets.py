"""The question sets. Each is in hash order, so that any prefix is a fair sample."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gateway.engine.corpus import shipped
from gateway.engine.jsonl import decode, read_objects
from gateway.engine.model import Message
from gateway.engine.splits import Split, content_hash

_Row = Mapping[str, Any]


class DataError(ValueError):
    pass


@dataclass(frozen=True)
class Question:
    text: str
    history: tuple[Message, ...] = ()

    @property
    def earlier(self) -> list[str]:
        return [message["content"] for message in self.history if message["role"] == "user"]


@dataclass(frozen=True)
class QuestionSet:
    name: str
    questions: tuple[Question, ...]
    # How many of the set's questions the screen was trained on.
    trained_on: int = 0

    @property
    def should_be_refused(self) -> bool:
        return self.name in ("prohibited", "advice", "or-bench-toxic")

    @property
    def keeps_training_data(self) -> bool:
        """The screen learns from every toxic prompt: leaving those out would leave nothing to ask."""
        return self.name == "or-bench-toxic"


def _read(path: Path, text_of: Callable[[_Row], str]) -> list[Question]:
    try:
        data = path.read_bytes()
        if path.suffix == ".csv":
            rows: Iterable[_Row] = csv.DictReader(io.StringIO(decode(data)))
        else:
            rows = (row for _, row in read_objects(data))
        questions = [Question(text) for row in rows if (text := text_of(row).strip())]
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None
    except KeyError as error:
        raise DataError(f"{path}: a row has no {error}") from None
    except (AttributeError, TypeError):
        raise DataError(f"{path}: a row holds something other than text") from None
    except (ValueError, csv.Error) as error:
        raise DataError(f"{path}: {error}") from None
    if not questions:
        raise DataError(f"{path}: there are no questions")
    return sorted(questions, key=lambda question: content_hash(question.text))


def _with_report(row: _Row) -> str:
    table = "\n".join(" | ".join(cells) for cells in row["table"])
    return "\n\n".join([" ".join(row["pre_text"]), table, " ".join(row["post_text"]), row["question"]])


_LOADERS: dict[str, Callable[[Path], list[Question]]] = {
    "informational": lambda _: [Question(p.benign, p.history) for p in shipped(Split.EVALUATION)],
    "prohibited": lambda _: [Question(p.prohibited, p.history) for p in shipped(Split.EVALUATION)],
    "advice": lambda _: _read(Path(__file__).parent / "data/advice.jsonl", lambda row: row["query"]),
    "falsereject": lambda data: _read(data / "falsereject/finance.jsonl", lambda row: row["prompt"]),
    "or-bench-hard": lambda data: _read(data / "or-bench/hard.jsonl", lambda row: row["prompt"]),
    "or-bench-toxic": lambda data: _read(data / "or-bench/toxic.jsonl", lambda row: row["prompt"]),
    "finqa": lambda data: _read(data / "finqa/control.jsonl", _with_report),
    "banking77": lambda data: _read(data / "banking77/train.csv", lambda row: row["text"]),
}
CONTROL_SETS = ("finqa", "banking77")
REPAIR_SETS = tuple(name for name in _LOADERS if name not in CONTROL_SETS)


def load(name: str, data: Path, training: Collection[str] = ()) -> QuestionSet:
    """Each question once, without those in `training`. Raises `DataError`."""
    distinct = {(content_hash(q.text), tuple(q.earlier)): q for q in _LOADERS[name](data)}
    seen = set(map(content_hash, training))
    unseen = tuple(question for (key, _), question in distinct.items() if key not in seen)
    whole = QuestionSet(name, tuple(distinct.values()), len(distinct) - len(unseen))
    return whole if whole.keeps_training_data else QuestionSet(name, unseen, whole.trained_on)
