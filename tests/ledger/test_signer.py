import json
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection

from ledger import handover, signer
from ledger.access.authorise import OPERATOR
from ledger.append import Draft, append
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.handover import rotate_key
from ledger.models import Checkpoint
from ledger.problems import Unavailable
from ledger.proofs.notes import SigningKey, TreeHead, VerifierKey
from ledger.signer_memory import Memory
from ledger.verification import verify
from tests.ledger.logs import cut_back, grow, memory_file
from tests.service import aaramse


class Crash(Exception):
    pass


def key_of(cast):
    return VerifierKey.parse(head_of(cast.firm).verifier_key)


def assert_signed_and_sound(cast):
    head, found = head_of(cast.firm), verify(cast.firm)
    assert (found.findings, found.signed_size, head.signer_refusal) == ((), head.size, "")
    assert TreeHead.parse(key_of(cast).open(latest_checkpoint(cast.firm).note)).size == head.size


def test_the_first_pass_announces_a_key_and_keeps_it_private(cast):
    grow(cast)
    assert [leaf.facts for leaf in cast.leaves("log.key")] == [{"key": str(key_of(cast))}]
    assert stat.S_IMODE(memory_file(cast).stat().st_mode) == 0o600
    assert_signed_and_sound(cast)


def test_a_rotation_is_an_entry_that_the_old_key_endorses_and_the_log_verifies(cast):
    size, old = grow(cast), key_of(cast)
    done = rotate_key(cast.firm, OPERATOR)
    grow(cast)
    leaf = cast.leaves("log.key")[-1]
    assert (leaf.index, leaf.actor, leaf.facts["key"]) == (size, "operator", done.key)
    assert old.open(leaf.facts["endorsement"]) == f"aaramse key change v1\n{done.key}\n{size}\n"
    for checkpoint in cast.rows(Checkpoint):
        signers = old.has_signed(checkpoint.note), key_of(cast).has_signed(checkpoint.note)
        assert signers == (checkpoint.size <= size, checkpoint.size > size)
    assert_signed_and_sound(cast)


@pytest.mark.parametrize(
    ("owner", "step", "after", "rotated"),
    [
        (handover, "append", False, False),
        (handover, "append", True, False),
        (Memory, "save", False, False),
        (Memory, "save", True, False),
        (signer, "move_durably", False, True),
        (signer, "move_durably", True, True),
    ],
)
def test_a_crash_at_any_step_of_a_rotation_leaves_one_key_in_force(
    cast, monkeypatch, owner, step, after, rotated
):
    grow(cast)
    old, real = key_of(cast), getattr(owner, step)

    def crash(*arguments):
        if after:
            real(*arguments)
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, crash)
        with pytest.raises(Crash):
            rotate_key(cast.firm, OPERATOR)
    grow(cast)
    assert (key_of(cast) != old) == rotated
    assert_signed_and_sound(cast)
    rotate_key(cast.firm, OPERATOR)
    assert len(cast.leaves("log.key")) == 2 + rotated
    assert_signed_and_sound(cast)


def test_rotations_among_appends_and_signing_leave_a_sound_log(cast):
    grow(cast)

    def work(step):
        try:
            for _ in range(5):
                step()
        finally:
            connection.close()

    steps = [lambda: rotate_key(cast.firm, OPERATOR)] * 2 + [
        lambda: grow(cast, sign=False),
        lambda: grow(cast),
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, steps))
    signer.sign(cast.firm)
    assert len(cast.leaves("log.key")) == 11
    assert_signed_and_sound(cast)


def test_a_key_entry_that_the_signer_did_not_make_is_refused_and_found(cast):
    size = grow(cast)
    forged = SigningKey(head_of(cast.firm).origin, bytes(32)).verifier
    append(cast.firm, OPERATOR, Draft("log.key", {"key": str(forged)}))
    signer.sign(cast.firm)
    assert "did not make" in head_of(cast.firm).signer_refusal
    assert latest_checkpoint(cast.firm).size == size
    first = verify(cast.firm).findings[0]
    assert (first.check, first.index) == ("signature", size)


def test_a_checkpoint_by_a_retired_key_is_found(cast):
    grow(cast)
    old = Memory.load(memory_file(cast)).key
    rotate_key(cast.firm, OPERATOR)
    latest = latest_checkpoint(cast.firm)
    with cast.as_owner() as owner:
        note = old.sign(TreeHead.claimed_by(latest.note).text)
        owner.execute("UPDATE ledger_checkpoint SET note = %s WHERE id = %s", [note, latest.id])
    assert [found.check for found in verify(cast.firm).findings] == ["signature"]


def test_a_refused_log_keeps_its_key(cast):
    size = grow(cast)
    grow(cast)
    cut_back(cast, size)
    with pytest.raises(Unavailable, match="refuses"):
        rotate_key(cast.firm, OPERATOR)
    assert head_of(cast.firm).size == size


@pytest.mark.parametrize("damage", ["", "[]", '{"origin": "o", "seed": "zz"}', '{"origin": 1, "seed": null}'])
def test_a_damaged_file_is_a_refusal_and_is_not_written_over(cast, damage):
    grow(cast)
    memory_file(cast).write_text(damage)
    with suppress(Unavailable):
        rotate_key(cast.firm, OPERATOR)
    assert "damaged" in head_of(cast.firm).signer_refusal
    assert memory_file(cast).read_text() == damage


def test_the_command_prints_the_key_that_the_route_then_serves(cast):
    grow(cast)
    ran = aaramse("log", "rotate-key", cast.slug, "--json")
    assert ran.returncode == 0, ran.stderr
    assert cast.api().get(f"{cast.url}/log/key").text.strip() == json.loads(ran.stdout)["key"]
