"""The gateway's question to the rulebook."""

from datetime import datetime

from gateway.context import Context
from gateway.engine.conversation import Conversation
from gateway.engine.outcome import Ruled
from gateway.engine.screen import topic_of
from gateway.policy.mentions import other_topics, ruled_as
from gateway.policy.situations import situation_of
from gateway.rulebook.book import book_of
from ledger.access.models import Firm


def ruling_on(firm: Firm, conversation: Conversation, context: Context, now: datetime) -> Ruled | None:
    """None while the firm has no policy in force."""
    book = book_of(firm)
    at = max(now, book.now)
    own = situation_of({"topic": topic_of(conversation.question), **context.facts})
    others = other_topics(conversation.question, conversation.earlier_questions)
    situation = ruled_as(own, others, at, book.records)
    stance = book.stance(situation, at)
    return Ruled(stance, at, None if situation == own else situation["topic"]) if stance else None
