"""The database's owner switches the triggers off and tampers. Verification must name the entry."""

import json

import pytest

from ledger import signer
from ledger.append import Draft, append
from ledger.models import Entry
from ledger.proofs.merkle import leaf_hash
from ledger.verification import last_verification, verify, verify_and_record
from tests.commands import in_process
from tests.service import aaramse

EDIT = "UPDATE ledger_entry SET leaf = replace(encode(leaf, 'escape'), '\"n\":', '\"m\":')::bytea WHERE index = {}"
REHASH = "UPDATE ledger_entry SET leaf_hash = sha256('\\x00'::bytea || leaf) WHERE index = {}"


@pytest.fixture
def log(cast):
    """Ten signed entries."""
    signer.sign(cast.firm)
    for n in range(2, 10):
        append(cast.firm, "system", Draft("note", {"n": n}, {"query": f"question {n}"}))
    signer.sign(cast.firm)
    return cast


def test_an_honest_log_verifies_and_the_run_is_recorded(log):
    assert last_verification(log.firm) is None

    found = verify_and_record(log.firm, "system")

    assert (found.ok, found.size, found.signed_size) == (True, 10, 10)
    assert last_verification(log.firm) == found


@pytest.mark.parametrize(
    ("statements", "check", "index"),
    [
        ([EDIT.format(5)], "chain", 5),
        ([EDIT.format(9)], "chain", 9),
        ([EDIT.format(5), REHASH.format(5)], None, 5),
        ([EDIT.format(4), REHASH.format(4)], None, 4),
        ([EDIT.format(9), REHASH.format(9)], None, 9),
        (["UPDATE ledger_entry SET leaf = 'junk' WHERE index = 3", REHASH.format(3)], "leaf", 3),
        (["DELETE FROM ledger_entry WHERE index = 4"], "chain", 4),
        (["DELETE FROM ledger_entry WHERE index >= 8"], "chain", 8),
        (["DELETE FROM ledger_entry"], "chain", 0),
        (["UPDATE ledger_entry SET kind = 'turn' WHERE index = 6"], "columns", 6),
        (["UPDATE ledger_entry SET nodes = sha256('x') WHERE index = 5"], "tree", 5),
        (["""UPDATE ledger_content SET body = '{"query":"other"}' WHERE index = 7"""], "seals", 7),
        (["UPDATE ledger_content SET body = 'junk' WHERE index = 7"], "seals", 7),
        (["DELETE FROM ledger_content WHERE index = 2"], "seals", 2),
        (["UPDATE ledger_checkpoint SET note = replace(note, E'\\n10\\n', E'\\n11\\n')"], "signature", 9),
    ],
)
def test_a_change_by_the_owner_is_found_by_index(log, statements, check, index):
    with log.as_owner() as owner:
        for statement in statements:
            assert owner.execute(statement).rowcount

    first = verify(log.firm).findings[0]

    assert (first.index, first.check) == (index, check or first.check)


def test_a_chain_recomputed_by_the_owner_fails_against_its_checkpoint(log):
    from ledger.proofs.merkle import Frontier

    tree, last = Frontier(), bytes(32)
    entries = sorted(log.rows(Entry), key=lambda entry: entry.index)
    with log.as_owner() as owner:
        for entry in entries:
            leaf = bytes(entry.leaf).replace(entry.parsed.prev.encode(), last.hex().encode())
            leaf = leaf.replace(b'"n":5', b'"n":0')
            last = leaf_hash(leaf)
            change = "UPDATE ledger_entry SET leaf = %s, leaf_hash = %s, nodes = %s WHERE index = %s"
            owner.execute(change, [leaf, last, tree.add(last), entry.index])
        owner.execute("UPDATE ledger_log SET last_hash = %s, frontier = %s", [last, tree.packed])

    first = verify(log.firm).findings[0]

    assert (first.check, first.index) == ("checkpoint", 2)
    assert "2 to 9" in first.detail


def test_the_command_names_the_entry_and_exits_1(log):
    assert in_process("log", "check", log.slug).returncode == 0
    with log.as_owner() as owner:
        owner.execute(EDIT.format(5))

    ran = aaramse("log", "check", log.slug, "--json")

    assert (ran.returncode, json.loads(ran.stdout)["findings"][0]["index"]) == (1, 5)
