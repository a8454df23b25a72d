"""Holds the tree code to RFC 6962's definitions, written out here as the RFC gives them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.proofs import merkle
from ledger.proofs.merkle import Frontier, leaf_hash, node_hash, proves_consistency, proves_inclusion

LEAVES = [leaf_hash(str(n).encode()) for n in range(300)]


def split_point(n):
    k = 1
    while k * 2 < n:
        k *= 2
    return k


def mth(d):
    k = split_point(len(d))
    return d[0] if len(d) == 1 else node_hash(mth(d[:k]), mth(d[k:]))


def path(m, d):
    k = split_point(len(d))
    if len(d) == 1:
        return []
    return [*path(m, d[:k]), mth(d[k:])] if m < k else [*path(m - k, d[k:]), mth(d[:k])]


def subproof(m, d, whole=True):
    k = split_point(len(d))
    if m == len(d):
        return [] if whole else [mth(d)]
    return (
        [*subproof(m, d[:k], whole), mth(d[k:])] if m <= k else [*subproof(m - k, d[k:], False), mth(d[:k])]
    )


def hashes(spans):
    return [merkle.fold(mth(LEAVES[a:b]) for a, b in merkle.perfect_spans(*span)) for span in spans]


def spoilt(proof):
    other = leaf_hash(b"other")
    yield from ([*proof[:at], other, *proof[at + 1 :]] for at in range(len(proof)))
    yield from ([*proof[:at], *proof[at + 1 :]] for at in range(len(proof)))
    yield from ([*proof, other], [other, *proof])


places = st.integers(1, len(LEAVES)).flatmap(lambda size: st.tuples(st.integers(0, size - 1), st.just(size)))


def test_a_frontier_that_is_packed_and_reopened_at_each_leaf_has_the_rfcs_root():
    tree = Frontier()
    for size, hashed in enumerate(LEAVES[:70], 1):
        tree.add(hashed)
        tree = Frontier(size, tree.packed)
        assert tree.root == mth(LEAVES[:size])


@pytest.mark.parametrize("size", [*range(1, 19), 31, 32, 33])
def test_every_proof_in_a_small_tree_is_the_rfcs(size):
    for index in range(size):
        assert hashes(merkle.inclusion_spans(index, size)) == path(index, LEAVES[:size])
        assert hashes(merkle.consistency_spans(index + 1, size)) == subproof(index + 1, LEAVES[:size])


@given(places)
def test_an_inclusion_proof_holds_for_its_leaf_and_place_only(place):
    index, size = place
    proof, root = path(index, LEAVES[:size]), mth(LEAVES[:size])
    assert proves_inclusion(LEAVES[index], index, size, proof, root)
    assert not proves_inclusion(LEAVES[index - 1], index, size, proof, root)
    assert not proves_inclusion(LEAVES[index], index ^ 1, size, proof, root)
    assert not any(proves_inclusion(LEAVES[index], index, size, bad, root) for bad in spoilt(proof))


@given(places, st.data())
def test_no_proof_joins_a_tree_to_one_in_which_an_old_leaf_differs(place, data):
    old, new = place[0] + 1, place[1]
    old_root, new_root, proof = mth(LEAVES[:old]), mth(LEAVES[:new]), subproof(old, LEAVES[:new])
    assert proves_consistency(old, old_root, new, new_root, proof)
    assert not any(proves_consistency(old, old_root, new, new_root, bad) for bad in spoilt(proof))
    forked = LEAVES[:new]
    forked[data.draw(st.integers(0, old - 1))] = leaf_hash(b"other")
    for offered in (proof, subproof(old, forked)):
        assert not proves_consistency(old, old_root, new, mth(forked), offered)


@given(st.integers(1, 2**53), st.integers(0, 2**53))
def test_a_proof_needs_a_logarithmic_number_of_stored_nodes(size, seed):
    index = seed % size
    for spans in (merkle.inclusion_spans(index, size), merkle.consistency_spans(index + 1, size)):
        assert sum(len(merkle.perfect_spans(*span)) for span in spans) <= 2 * size.bit_length()
