"""The gateway's question to the rulebook."""

from datetime import datetime

from gateway.context import Context
from gateway.engine.outcome import Ruled
from gateway.engine.screen import topic_of
from gateway.policy.situations import situation_of
from gateway.rulebook.book import book_of
from ledger.access.models import Firm


def ruling_on(firm: Firm, question: str, context: Context, now: datetime) -> Ruled | None:
    """None while the firm has no policy in force."""
    book = book_of(firm)
    at = max(now, book.now)
    stance = book.stance(situation_of({"topic": topic_of(question), **context.facts}), at)
    return Ruled(stance, at) if stance else None
