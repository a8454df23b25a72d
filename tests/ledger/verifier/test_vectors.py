"""Other implementations' notes and trees."""

from hashlib import sha256

import pytest

from ledger.verifier.notes import Checkpoint, Key, Note
from ledger.verifier.results import Broken
from ledger.verifier.tree import Tree, leaf_hash


@pytest.fixture
def example(shared_data):
    folder = shared_data / "vectors" / "signed-note"
    return (folder / "example.note").read_text("utf-8"), (folder / "example.vkey").read_text().strip()


def test_the_signed_note_example_verifies_and_a_changed_one_does_not(example):
    note, vkey = example
    key = Key.parse(vkey)
    assert str(key) == vkey
    assert Note.parse(note).signed_by(key)
    assert not Note.parse(note.replace("an example", "no example")).signed_by(key)


def test_a_key_whose_id_is_of_another_name_is_refused(example):
    with pytest.raises(Broken, match="id does not match"):
        Key.parse(example[1].replace("foo", "bar"))


def test_each_checkpoint_of_the_tessera_log_is_signed_and_has_the_root_of_its_entries(shared_data):
    folder = shared_data / "vectors" / "tessera-log"
    key, tree = Key.parse((folder / "log.vkey").read_text().strip()), Tree()
    bundle = (folder / "tile" / "entries" / "000.p" / "15").read_bytes()
    for size in range(16):
        checkpoint = Checkpoint.parse((folder / f"checkpoint.{size}").read_text("utf-8"))
        assert checkpoint.note.signed_by(key)
        assert (checkpoint.origin, checkpoint.size, checkpoint.root) == (key.name, size, tree.root())
        end = 2 + int.from_bytes(bundle[:2])
        tree.add(leaf_hash(bundle[2:end]))
        bundle = bundle[end:]


def test_the_streamed_root_is_the_recursive_one_at_every_size():
    def root(nodes):
        if len(nodes) == 1:
            return nodes[0]
        half = 1 << (len(nodes) - 1).bit_length() - 1
        return sha256(b"\x01" + root(nodes[:half]) + root(nodes[half:])).digest()

    tree, nodes = Tree(), []
    for number in range(130):
        nodes.append(leaf_hash(b"%d" % number))
        tree.add(nodes[-1])
        assert tree.root() == root(nodes)
