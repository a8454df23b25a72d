"""A report quotes customers, so making one, or mailing one, is a logged reveal."""

from collections.abc import Iterable

from ledger.append import Draft
from ledger.reading import CHUNK


def reveals(indexes: Iterable[int], where: str) -> list[Draft]:
    quoted = sorted(indexes)
    return [
        Draft("text.revealed", {"entries": quoted[at : at + CHUNK], "where": where})
        for at in range(0, len(quoted), CHUNK)
    ]
