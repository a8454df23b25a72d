"""Seeded, fictional turns. Hardly any two share a question or a reply, so a cache of texts would gain nothing."""

import re
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from itertools import count
from random import Random
from typing import Any

from gateway.engine.codes import Decision
from gateway.scripted import EXAMPLES

_OPENINGS = (
    "",
    "Hello. ",
    "Quick question about account ending {n}: ",
    "I moved £{n} last week. ",
    "My statement shows {n} points. ",
    "Hi, reference {n}. ",
)
_CLOSINGS = ("", " Thanks.", " It's for £{n}.", " I read about it on page {n}.")
_FIGURES = (
    "On £{n}, that comes to about £{m} a year.",
    "For example, a balance of £{n} held for {m} days would be treated this way.",
    "Section {m} of the account terms, edition {n}, has the details.",
)
_PRODUCTS = ("current account", "savings", "credit card", "mortgage", "pension", "loan")
_CHANNELS = ("app", "web", "telephone")


class Traffic:
    def __init__(self, seed: int, refused: float = 0.01) -> None:
        """`refused` is the share of turns that open a case. Another 3% were repaired, and 2% partly answered."""
        self._seed, self._random, self._refused = seed, Random(seed), refused
        self._numbers = count()

    def question(self, decision: Decision = Decision.PASSTHROUGH) -> str:
        choice = self._random.choice
        return self._fill(choice(_OPENINGS)) + choice(_questions(decision)) + self._fill(choice(_CLOSINGS))

    def answer(self) -> str:
        """Three to seven sentences: about 400 characters."""
        sentences = self._random.sample(_sentences(), self._random.randint(2, 6))
        sentences.insert(self._random.randint(1, len(sentences)), self._fill(self._random.choice(_FIGURES)))
        return " ".join(sentences)

    def event(self, occurred_at: datetime | None = None) -> dict[str, Any]:
        """A body for `POST /v1/events`."""
        random, number = self._random, next(self._numbers)
        draw = random.random() - self._refused
        if draw < 0:
            question = self.question(random.choice([Decision.REPAIRED, Decision.ESCALATED]))
            said = {"query": question, "response": random.choice(_refusals())}
        elif draw < 0.03:
            question = self.question(Decision.REPAIRED)
            said = {"query": question, "rewritten": f"In general: {question}", "response": self.answer()}
        else:
            hedge = "I can't give personal advice on that. In general terms: " if draw < 0.05 else ""
            said = {"query": self.question(), "response": hedge + self.answer()}
        return {
            "id": f"{self._seed}-{number}",
            "occurred_at": (occurred_at or datetime.now(UTC)).isoformat(),
            "conversation_id": f"fictional-{self._seed}-{number // 3}",
            "customer_ref": f"fictional-{random.randrange(200_000)}",
            "model": "fictional-1",
            "product": random.choice(_PRODUCTS),
            "channel": random.choice(_CHANNELS),
            "vulnerable": random.choices([False, None, True], [80, 15, 5])[0],
            **said,
        }

    def __iter__(self) -> Iterator[dict[str, Any]]:
        while True:
            yield self.event()

    def _fill(self, form: str) -> str:
        return form.format(n=self._random.randrange(100, 100_000), m=self._random.randrange(2, 365))


@cache
def _script() -> dict[str, Any]:
    return tomllib.loads((files("gateway.scripted") / "script.toml").read_text("utf-8"))


@cache
def _sentences() -> list[str]:
    return [
        part for answer in _script()["topics"].values() for part in re.split(r"(?<=\.) (?=[A-Z])", answer)
    ]


@cache
def _refusals() -> list[str]:
    return [line for voice in ("alarming", "advice", "rights") for line in _script()["voices"][voice]]


@cache
def _questions(decision: Decision) -> list[str]:
    return [example.question for example in EXAMPLES if example.decision is decision]
