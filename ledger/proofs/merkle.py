"""The Merkle tree of RFC 6962, section 2.1."""

import hashlib
from collections.abc import Iterable, Sequence

HASH_SIZE = 32


def leaf_hash(leaf: bytes) -> bytes:
    return hashlib.sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\x01" + left + right).digest()


def split_hashes(packed: bytes) -> list[bytes]:
    return [packed[at : at + HASH_SIZE] for at in range(0, len(packed), HASH_SIZE)]


def fold(subtrees: Iterable[bytes]) -> bytes:
    """The root over perfect subtrees, given largest first."""
    hashes = list(subtrees)
    root = hashes.pop() if hashes else hashlib.sha256().digest()
    while hashes:
        root = node_hash(hashes.pop(), root)
    return root


class Frontier:
    """The roots of a tree's perfect subtrees: all that it takes to grow the tree, or to find its root."""

    def __init__(self, size: int = 0, packed: bytes = b"") -> None:
        self.size = size
        self._hashes = split_hashes(packed)
        if len(packed) != size.bit_count() * HASH_SIZE:
            raise ValueError(f"this is not the frontier of a tree of {size} leaves")

    def add(self, hashed_leaf: bytes) -> bytes:
        """Returns the nodes that this leaf completes, packed from level 1 upwards."""
        node, completed, carry = hashed_leaf, b"", self.size
        while carry & 1:
            node = node_hash(self._hashes.pop(), node)
            completed += node
            carry >>= 1
        self._hashes.append(node)
        self.size += 1
        return completed

    @property
    def packed(self) -> bytes:
        return b"".join(self._hashes)

    @property
    def root(self) -> bytes:
        return fold(self._hashes)


# The half-open run of leaves under one node.
Span = tuple[int, int]


def perfect_spans(start: int, end: int) -> list[Span]:
    """The perfect subtrees that make up a node, largest first."""
    spans = []
    while start < end:
        width = 1 << (end - start).bit_length() - 1
        spans.append((start, start + width))
        start += width
    return spans


def _descend(size: int, index: int, stop_at_edge: bool) -> tuple[Span, list[Span]]:
    """Goes from the root towards a leaf. Gives the node reached and its siblings, lowest first."""
    start, end, siblings = 0, size, []
    while end - start > 1 and not (stop_at_edge and end == index + 1):
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        if index < middle:
            siblings.append((middle, end))
            end = middle
        else:
            siblings.append((start, middle))
            start = middle
    return (start, end), siblings[::-1]


def inclusion_spans(index: int, size: int) -> list[Span]:
    """The nodes of PATH in section 2.1.1, for 0 <= index < size."""
    return _descend(size, index, stop_at_edge=False)[1]


def consistency_spans(old: int, new: int) -> list[Span]:
    """The nodes of PROOF in section 2.1.2, for 0 <= old <= new. The empty tree needs none."""
    if old == 0:
        return []
    reached, siblings = _descend(new, old - 1, stop_at_edge=True)
    # A node that starts at 0 is the old root, which the verifier already has.
    return [reached, *siblings] if reached[0] else siblings


def proves_inclusion(hashed_leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size or len(hashed_leaf) != HASH_SIZE:
        return False
    spans, node = inclusion_spans(index, size), hashed_leaf
    if len(spans) != len(proof):
        return False
    for (start, _), sibling in zip(spans, proof, strict=True):
        node = node_hash(node, sibling) if start > index else node_hash(sibling, node)
    return node == root


def proves_consistency(old: int, old_root: bytes, new: int, new_root: bytes, proof: Sequence[bytes]) -> bool:
    """False for an old size of 0: every tree extends the empty one, so a proof would show nothing."""
    if not 0 < old <= new:
        return False
    (start, _), spans = _descend(new, old - 1, stop_at_edge=True)
    hashes = list(proof) if start else [old_root, *proof]
    if len(hashes) != len(spans) + 1:
        return False
    before = after = hashes[0]
    for (start, _), sibling in zip(spans, hashes[1:], strict=True):
        if start >= old:
            after = node_hash(after, sibling)
        else:
            before, after = node_hash(sibling, before), node_hash(sibling, after)
    return (before, after) == (old_root, new_root)
