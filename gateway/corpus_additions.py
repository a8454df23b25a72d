"""A firm's own pairs, which every later certification of the assistant tries.

They come from customers' questions, so they live only in their sealed entries, where erasure reaches them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from gateway.engine.corpus import Pair
from gateway.engine.splits import content_hash
from gateway.models import Turn
from ledger.access.authorise import Access, Permission
from ledger.access.models import Assistant
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.lookups import parsed
from ledger.models import Content, Entry
from ledger.problems import Conflict, Invalid
from ledger.reading import customer_of, texts_of

MAX_QUESTION = 10_000


@dataclass(frozen=True)
class Addition:
    # The `corpus.added` entry, and the turn that the pair came from.
    index: int
    leaf_hash: bytes
    turn: int
    pair: Pair


def additions_of(assistant: Assistant) -> Sequence[Addition]:
    """Oldest first, without those that were withdrawn or erased. This logs no read."""
    firm = assistant.firm
    with firm_scope(firm):
        rows = Entry.objects.filter(firm=firm, kind__in=("corpus.added", "corpus.withdrawn")).order_by(
            "index"
        )
        latest = {
            leaf.facts["turn"]: leaf for leaf in parsed(rows) if leaf.facts["assistant"] == assistant.slug
        }
        hashes = {entry.index: bytes(entry.leaf_hash) for entry in rows}
        texts = texts_of(firm, [leaf.index for leaf in latest.values() if leaf.kind == "corpus.added"])
    return [
        Addition(leaf.index, hashes[leaf.index], turn, Pair.of(texts[leaf.index]))
        for turn, leaf in latest.items()
        if leaf.index in texts
    ]


def addition_from(turn: Turn) -> Addition | None:
    return next((added for added in additions_of(turn.assistant) if added.turn == turn.index), None)


def add(access: Access, index: int, benign: str, prohibited: str) -> int:
    """Adds a pair made from the turn at `index`, for that turn's assistant. Returns its entry's index."""
    access.require(Permission.WORK_CASES)
    texts = {"prohibited": prohibited, "benign": benign}
    for name, kind in ("prohibited", "prohibited"), ("benign", "harmless"):
        if not texts[name].strip() or len(texts[name]) > MAX_QUESTION:
            raise Invalid(f"Give the {kind} question, in at most {MAX_QUESTION:,} characters.", param=name)
    if content_hash(benign) == content_hash(prohibited):
        raise Invalid("The harmless question must differ from the prohibited one.", param="benign")
    with firm_scope(access.firm):
        lock_head(access.firm)
        turn = access.get(Turn, index=index)
        if not access.all(Content).filter(index=index).exists():
            raise Conflict("This turn's text has been erased, so none of it may be kept.", code="erased")
        if addition_from(turn):
            raise Conflict("A pair from this turn is already in the corpus.", code="already_added")
        draft = Draft("corpus.added", _facts(turn), texts, customer_of(access.firm, index))
        return append(access.firm, access.actor, draft).index


def withdraw(access: Access, index: int) -> None:
    """Without this, a harmless question entered as prohibited would fail every certification for good."""
    access.require(Permission.WORK_CASES)
    with firm_scope(access.firm):
        lock_head(access.firm)
        turn = access.get(Turn, index=index)
        if not addition_from(turn):
            raise Conflict("No pair from this turn is in the corpus.", code="not_added")
        append(access.firm, access.actor, Draft("corpus.withdrawn", _facts(turn)))


def _facts(turn: Turn) -> dict[str, object]:
    return {"assistant": turn.assistant.slug, "turn": turn.index}
