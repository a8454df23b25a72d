"""Holds stored text to its seals, and missing text to the erasures that account for it."""

from collections.abc import Iterator

from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import conversation_digest, customer_digest
from ledger.findings import Finding
from ledger.models import Content, Entry
from ledger.proofs import seals
from ledger.proofs.leaves import Leaf, LeafError

ERASED = "text.erased"
_BATCH = 100


class TextChecks:
    """For entries `start` to `end` - 1, a run at a time. It keeps one bit for each."""

    def __init__(self, firm: Firm, start: int, end: int) -> None:
        self._firm, self._start, self._end = firm, start, end
        self._erased = bytearray(max(end - start, 0) // 8 + 1)
        self._read_up_to = start
        self._contents: dict[int, Content] = {}
        self._outlived: set[int] = set()

    def load(self, first: int, last: int) -> None:
        # An erasure and its entry commit together. So text that is read after its erasure has outlived it,
        # and text that is found gone has its entry in the log by then, if it has one at all.
        with firm_scope(self._firm):
            self._read_erasures()
            rows = Content.objects.filter(firm=self._firm, index__range=(first, last))
            self._contents = {row.index: row for row in rows}
            self._outlived = set(filter(self._is_erased, self._contents))
            self._read_erasures()

    def check(self, index: int, leaf: Leaf) -> Iterator[Finding]:
        if (content := self._contents.get(index)) is None:
            if leaf.sealed and not self._is_erased(index):
                yield Finding("seals", index, "The entry's text is gone, and no erasure accounts for it.")
            return
        try:
            texts = seals.unpack(bytes(content.body))
        except ValueError:
            texts = None
        if texts is None or seals.seal(bytes(content.salt), texts) != leaf.sealed:
            yield Finding("seals", index, "The entry's text was changed: it no longer matches its seal.")
        elif index in self._outlived:
            yield Finding(
                "erasure", index, "The log says that the entry's text was erased, but it is stored."
            )
        elif leaf.kind == "turn" and not self._is_filed_rightly(content, texts):
            yield Finding(
                "columns", index, "The entry's text is filed under another customer or conversation."
            )

    def _is_filed_rightly(self, content: Content, texts: dict[str, str]) -> bool:
        """Exports and erasures find a customer's text by these digests."""
        return [digest and bytes(digest) for digest in (content.customer, content.conversation)] == [
            customer_digest(self._firm, texts.get("customer_ref")),
            conversation_digest(self._firm, texts.get("conversation_id")),
        ]

    def _is_erased(self, index: int) -> bool:
        byte, bit = divmod(index - self._start, 8)
        return bool(self._erased[byte] >> bit & 1)

    def _read_erasures(self) -> None:
        erasures = Entry.objects.filter(firm=self._firm, kind=ERASED).order_by("index")
        while batch := list(erasures.filter(index__gte=self._read_up_to)[:_BATCH]):
            self._read_up_to = batch[-1].index + 1
            for entry in batch:
                for index in _named_by(entry):
                    if type(index) is int and self._start <= index < min(entry.index, self._end):
                        byte, bit = divmod(index - self._start, 8)
                        self._erased[byte] |= 1 << bit


def _named_by(entry: Entry) -> list[object]:
    try:
        leaf = entry.parsed
    except LeafError:
        return []
    named = leaf.facts.get("entries")
    return named if leaf.kind == ERASED and isinstance(named, list) else []
