"""The Merkle tree of RFC 6962, section 2.1."""

import hashlib
from collections.abc import Iterable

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
