import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from ledger import clock
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, append_all
from ledger.models import Content, Entry
from ledger.proofs.leaves import LeafError
from ledger.verification import verify


def test_twenty_concurrent_writers_leave_one_chain(cast):
    together = threading.Barrier(20)

    def write(writer):
        together.wait()
        try:
            return [append(cast.firm, "system", Draft("note", {"writer": writer})).index for _ in range(10)]
        finally:
            connection.close()

    with ThreadPoolExecutor(20) as pool:
        indexes = sorted(index for written in pool.map(write, range(20)) for index in written)

    leaves = cast.leaves()
    assert indexes == list(range(1, 201))
    assert len({leaf.prev for leaf in leaves}) == len(leaves) == 201
    assert verify(cast.firm).ok


@pytest.mark.parametrize(
    "text", ["", " a\x00b ", "\ud83d", "\ud83d" + "\ude00", "£5 😀 年金\r\n", '["query"]']
)
def test_text_comes_back_exactly(cast, text):
    entry = append(cast.firm, "system", Draft("note", {}, {"query": text, "rewritten": text, "other": "x"}))

    assert cast.texts(entry.index) == {"query": text, "rewritten": text, "other": "x"}
    assert verify(cast.firm).ok


def test_equal_text_seals_equally_within_an_entry_and_never_across_entries(cast):
    append_all(cast.firm, "system", [Draft("note", {}, {"query": "a secret", "rewritten": "a secret"})] * 2)

    first, second = cast.leaves("note")
    assert first.sealed["query"] == first.sealed["rewritten"] != second.sealed["query"]
    assert all(b"a secret" not in bytes(entry.leaf) for entry in cast.rows(Entry))


def test_time_does_not_follow_a_clock_that_steps_back(cast):
    with clock.stopped_at(clock.now() - timedelta(hours=1)):
        append(cast.firm, "system", Draft("note", {}))

    opened, note = cast.leaves()
    assert note.time == opened.time


@pytest.mark.parametrize("facts", [{"rate": 0.5}, {"é": 1}, {"n": [2**53]}, {"long": "x" * 65_536}])
def test_a_draft_that_is_no_leaf_writes_nothing(cast, facts):
    with pytest.raises(LeafError):
        append_all(cast.firm, "system", [Draft("note", {}, {"query": "fine"}), Draft("note", facts)])

    assert (len(cast.leaves()), cast.rows(Content)) == (1, [])


def test_an_entry_is_rolled_back_with_the_change_that_it_records(cast):
    def change():
        with firm_scope(cast.firm):
            append(cast.firm, "system", Draft("note", {}))
            raise KeyError

    with pytest.raises(KeyError):
        change()

    assert append(cast.firm, "system", Draft("note", {})).index == 1
