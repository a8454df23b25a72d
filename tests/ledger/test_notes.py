"""Leaves, signed notes, endorsements and cosignatures, with no database."""

import hashlib
from base64 import b64decode
from dataclasses import asdict, replace

import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from hypothesis import given
from hypothesis import strategies as st

from ledger.proofs.cosignatures import WitnessKey, cosign, witness_key
from ledger.proofs.keys import endorse, key_after
from ledger.proofs.leaves import Leaf
from ledger.proofs.notes import NoteError, SigningKey, TreeHead, VerifierKey

LOG, NEXT = SigningKey("log.example/a", bytes(32)), SigningKey("log.example/a", b"n" * 32)
WITNESS = SigningKey("witness.example/w1", b"w" * 32)
HEAD = TreeHead(LOG.name, 5, bytes(32))
NOTE = LOG.sign(HEAD.text)
LEAF = Leaf(log=LOG.name, index=7, prev="", time="", kind="log.key", actor="", facts={}, sealed={})

names = st.text(st.characters(codec="ascii"), max_size=6)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(names, inner, max_size=4),
    max_leaves=12,
)


@given(st.dictionaries(names, values, max_size=5))
def test_the_leaf_encoder_gives_the_bytes_of_rfc_8785(facts):
    leaf = replace(LEAF, facts=facts)
    assert leaf.encode() == rfc8785.dumps(asdict(leaf))
    assert Leaf.decode(leaf.encode()) == leaf


def test_every_character_is_escaped_as_rfc_8785_escapes_it():
    leaf = replace(LEAF, facts={"all": "".join(map(chr, [*range(0x2100), 0xFEFF, 0xFFFF, 0x1F600]))})
    assert leaf.encode() == rfc8785.dumps(asdict(leaf))


@given(st.binary(min_size=32, max_size=32), st.integers(0, 2**63 - 1), st.binary(min_size=32, max_size=32))
def test_a_key_read_back_from_text_opens_its_checkpoint(seed, size, root):
    key, head = SigningKey(LOG.name, seed), TreeHead(LOG.name, size, root)
    assert TreeHead.parse(VerifierKey.parse(str(key.verifier)).open(key.sign(head.text))) == head


def test_no_change_to_one_character_of_a_note_gives_another_text():
    for at in range(len(NOTE)):
        for other in ("", "A", "\n", "\x00", "\ud83d"):
            changed = NOTE[:at] + other + NOTE[at + 1 :]
            assert not LOG.verifier.has_signed(changed) or LOG.verifier.open(changed) == HEAD.text
    assert not NEXT.verifier.has_signed(NOTE)


@pytest.mark.parametrize(
    "text", ["", "a+b", str(LOG.verifier)[:-4], f"x{LOG.verifier}", str(witness_key(LOG)), "\ud83d+0+AA=="]
)
def test_a_malformed_key_is_refused(text):
    with pytest.raises(NoteError):
        VerifierKey.parse(text)


def test_a_cosignature_is_laid_out_as_c2sp_says_and_leaves_the_note_readable():
    note, public = cosign(WITNESS, NOTE, 1679315147), WITNESS.verifier.public
    dash, name, encoded = note.splitlines()[-1].split(" ")
    raw = b64decode(encoded)
    assert (dash, name, len(raw)) == ("\u2014", WITNESS.name, 76)
    assert raw[:4] == hashlib.sha256(b"witness.example/w1\n\x04" + public).digest()[:4]
    assert raw[4:12].hex() == "00000000641850cb"
    message = f"cosignature/v1\ntime 1679315147\n{HEAD.text}"
    Ed25519PublicKey.from_public_bytes(public).verify(raw[12:], message.encode())
    assert WitnessKey.parse(str(witness_key(WITNESS))).cosignature_on(note)[0] == 1679315147
    assert LOG.verifier.open(note) == HEAD.text


@pytest.mark.parametrize(
    ("kind", "endorsement", "accepted"),
    [
        ("log.key", endorse(LOG, NEXT.verifier, 7), True),
        ("log.key", endorse(LOG, NEXT.verifier, 8), False),
        ("log.key", endorse(LOG, LOG.verifier, 7), False),
        ("log.key", endorse(NEXT, NEXT.verifier, 7), False),
        ("log.key", None, False),
        ("log.resumed", None, True),
        ("log.resumed", endorse(NEXT, NEXT.verifier, 7), False),
        ("log.resumed", 17, False),
    ],
)
def test_a_new_key_needs_the_old_keys_word_for_that_key_and_place(kind, endorsement, accepted):
    leaf = replace(LEAF, kind=kind, facts={"key": str(NEXT.verifier), "endorsement": endorsement})
    if accepted:
        assert key_after(leaf, LOG.verifier) == NEXT.verifier
    else:
        with pytest.raises(NoteError):
            key_after(leaf, LOG.verifier)
