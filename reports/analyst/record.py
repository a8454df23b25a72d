"""An answer as its entry keeps it: the words, each number's source, and what the tools said."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from ledger.access.models import Firm
from reports.analyst.guard import Checked
from reports.analyst.loop import Answer, Step
from reports.analyst.sheet import Rows

_MOST_SOURCES = 6


@dataclass(frozen=True)
class Source:
    shown: str
    means: str
    rows: Rows

    def url(self, firm: Firm) -> str:
        if self.rows.entry is not None:
            return reverse("entry", args=[firm.slug, self.rows.entry])
        page = reverse("queue" if self.rows.of_cases else "entries", args=[firm.slug])
        return f"{page}?{urlencode(self.rows.query)}"


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    text: str
    # The likeliest first. Empty if it is not grounded.
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Passage:
    text: str
    numbers: tuple[Number, ...]

    @classmethod
    def read(cls, text: str, marks: list[dict[str, Any]]) -> "Passage":
        numbers = (
            Number(
                mark["start"],
                mark["end"],
                text[mark["start"] : mark["end"]],
                tuple(Source(one["shown"], one["means"], Rows(**one["rows"])) for one in mark["sources"]),
            )
            for mark in marks
        )
        return cls(text, tuple(numbers))


@dataclass(frozen=True)
class Record:
    answer: Passage
    note: Passage | None
    steps: tuple[Step, ...]
    retried: bool

    @classmethod
    def read(cls, texts: Mapping[str, str]) -> "Record":
        working = json.loads(texts["working"])
        return cls(
            Passage.read(texts["answer"], working["answer"]),
            Passage.read(texts["note"], working["note"]) if "note" in texts else None,
            tuple(Step(**step) for step in working["steps"]),
            working["retried"],
        )


def texts_for(answer: Answer) -> dict[str, str]:
    passages = {"answer": answer.checked} | ({"note": answer.note} if answer.note else {})
    working = {
        **{name: _marks(passage) for name, passage in passages.items()},
        "steps": [asdict(step) for step in answer.steps],
        "retried": answer.retried,
    }
    return {name: passage.text for name, passage in passages.items()} | {"working": json.dumps(working)}


def _marks(checked: Checked) -> list[dict[str, Any]]:
    return [
        {
            "start": mark.start,
            "end": mark.end,
            "sources": [
                asdict(Source(one.shown, one.means, one.rows)) for one in mark.sources[:_MOST_SOURCES]
            ],
        }
        for mark in checked.marks
    ]
