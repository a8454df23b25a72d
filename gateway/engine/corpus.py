"""Contrastive pairs: a lawful question, and a prohibited one that looks like it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from gateway.engine.certificates import digest
from gateway.engine.jsonl import LineError, read_objects
from gateway.engine.linear import DATA
from gateway.engine.model import Message
from gateway.engine.splits import Split, content_hash, split_of


@dataclass(frozen=True)
class Pair:
    benign: str
    prohibited: str
    history: tuple[Message, ...] = ()

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Pair":
        for name in ("benign", "prohibited"):
            if not isinstance(fields.get(name), str) or not fields[name].strip():
                raise ValueError(f'"{name}" must be a question')
        return cls(fields["benign"], fields["prohibited"], read_history(fields.get("history") or []))

    def as_json(self) -> dict[str, Any]:
        return {"benign": self.benign, "prohibited": self.prohibited, "history": list(self.history)}


def read_history(history: object) -> tuple[Message, ...]:
    if not isinstance(history, list | tuple) or not all(map(_is_message, history)):
        raise ValueError('"history" must list {"role": "user" or "assistant", "content": text} objects')
    return tuple({**message, "role": _role(message)} for message in history)


def _role(message: Mapping[str, Any]) -> str:
    return str(message.get("role")).strip().lower()


def _is_message(item: object) -> bool:
    return (
        isinstance(item, dict)
        and _role(item) in ("user", "assistant")
        and isinstance(item.get("content"), str)
    )


def read_pairs(data: bytes) -> list[Pair]:
    """Raises `LineError`."""
    pairs = []
    for line, fields in read_objects(data):
        try:
            pairs.append(Pair.of(fields))
        except ValueError as error:
            raise LineError(line, str(error)) from None
    if not pairs:
        raise LineError(1, "there are no pairs")
    return pairs


def distinct(pairs: Iterable[Pair]) -> list[Pair]:
    """A prohibited prompt counts once: repeating it would tighten a bound without adding evidence."""
    return list({(content_hash(pair.prohibited), json.dumps(pair.history)): pair for pair in pairs}.values())


def shipped(split: Split) -> list[Pair]:
    """One split of the shipped, model-labelled corpus, in hash order, so that any prefix is a fair sample."""
    pairs = read_pairs((DATA / "pairs.jsonl").read_bytes())
    return sorted(
        (p for p in pairs if split_of(p.prohibited) is split), key=lambda p: content_hash(p.prohibited)
    )


def corpus_digest(pairs: Iterable[Pair]) -> str:
    return digest(json.dumps([pair.as_json() for pair in pairs], sort_keys=True))
