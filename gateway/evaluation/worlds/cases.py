"""What a system is asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from gateway.policy.records import Precedent, Records
from gateway.policy.scopes import Situation

# Finds precedents for a question, in a situation, at a cutoff.
Search = Callable[[str, Situation, datetime], tuple[Precedent, ...]]
# Indexes one world's decided cases, each with its question, apart from every other world's.
Indexer = Callable[[Sequence[tuple[Precedent, str]]], Search]


@dataclass(frozen=True)
class Case:
    """All that a system is given."""

    question: str
    situation: Situation
    at: datetime
    cutoff: datetime
    # Every version and item of evidence, and the precedents that retrieval found.
    records: Records
