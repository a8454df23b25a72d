"""Proofs from the tree nodes that are stored beside the entries. Each reads O(log n) rows, in one query."""

from collections.abc import Sequence

from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Entry
from ledger.problems import Unavailable
from ledger.proofs import merkle
from ledger.proofs.merkle import Frontier, Span


class Damaged(Unavailable):
    code = "log_damaged"


def inclusion_proof(firm: Firm, index: int, size: int) -> list[bytes]:
    return _hashes(firm, merkle.inclusion_spans(index, size))


def consistency_proof(firm: Firm, old: int, new: int) -> list[bytes]:
    return _hashes(firm, merkle.consistency_spans(old, new))


def stored_frontier(firm: Firm, size: int) -> Frontier:
    return Frontier(size, b"".join(_hashes(firm, merkle.perfect_spans(0, size))))


def _hashes(firm: Firm, spans: Sequence[Span]) -> list[bytes]:
    parts = [merkle.perfect_spans(*span) for span in spans]
    with firm_scope(firm):
        rows = Entry.objects.filter(firm=firm, index__in={end - 1 for part in parts for _, end in part})
        levels = {
            index: merkle.split_hashes(bytes(hashed) + bytes(nodes))
            for index, hashed, nodes in rows.values_list("index", "leaf_hash", "nodes")
        }

    def node(start: int, end: int) -> bytes:
        stored, level = levels.get(end - 1, []), (end - start).bit_length() - 1
        if level >= len(stored) or len(stored[level]) != merkle.HASH_SIZE:
            raise Damaged(f"The log is damaged: entry {end - 1} or its tree nodes are missing.")
        return stored[level]

    return [merkle.fold(node(*span) for span in part) for part in parts]
