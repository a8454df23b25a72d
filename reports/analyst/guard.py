"""Holds each number in a text against the tools' own figures.

It proves that a number is one of those figures. It cannot prove that the sentence around it says what the
figure means, so each number keeps its source for the reader.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP

from reports.analyst.claims import Claim, claims_in, tidied
from reports.analyst.sheet import Figure, Sheet, Unit

_SENTENCE_END = re.compile(r"[.!?]\s|\n")


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    # Every figure that the number could be, the likeliest first. None, if it is not grounded.
    sources: tuple[Figure, ...]


@dataclass(frozen=True)
class Checked:
    text: str
    marks: tuple[Mark, ...]

    @property
    def ungrounded(self) -> list[str]:
        return [self.text[mark.start : mark.end] for mark in self.marks if not mark.sources]


def check(text: str, sheets: Sequence[Sheet]) -> Checked:
    """It is given no message, so nothing in a question, an argument or a retry's feedback can ground a number."""
    text = tidied(text)
    claims = claims_in(text, {label for sheet in sheets for label in sheet.labels})
    figures = [((at, figure.line), figure) for at, sheet in enumerate(sheets) for figure in sheet.figures]
    matches = [[(line, figure) for line, figure in figures if _states(claim, figure)] for claim in claims]
    sentences = [len(_SENTENCE_END.findall(text, 0, claim.start)) for claim in claims]
    # Of equal figures, the likeliest is on the line that explains most of the sentence's numbers.
    votes = Counter(
        (sentence, line)
        for sentence, found in zip(sentences, matches, strict=True)
        for line in {line for line, _ in found}
    )
    marks = []
    for claim, sentence, found in zip(claims, sentences, matches, strict=True):
        ranked = sorted(found, key=lambda match: -votes[sentence, match[0]])
        distinct = {(figure.means, figure.shown): figure for _, figure in ranked}
        marks.append(Mark(claim.start, claim.end, tuple(distinct.values())))
    return Checked(text, tuple(marks))


def _states(claim: Claim, figure: Figure) -> bool:
    if claim.unit != figure.unit:
        return False
    if isinstance(figure.value, date):
        parts = figure.value.year, figure.value.month, figure.value.day
        return claim.day is not None and all(
            said in (None, part) for said, part in zip(claim.day, parts, strict=True)
        )
    if claim.value is None:
        return False
    # "Fell by 3 points" states -3. Whether it fell is a word, which is not checked.
    value = figure.value if claim.is_signed else abs(figure.value)
    if value == claim.value:
        return True
    # It is the tool's value that is rounded, to the places that the claim shows. "None" and "all" must be exact.
    may_round = figure.unit in (Unit.PERCENT, Unit.POINTS) and claim.value not in (0, 100)
    return may_round and value.quantize(claim.value, ROUND_HALF_UP) == claim.value
