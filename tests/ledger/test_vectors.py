"""Other projects' published vectors: transparency-dev/merkle, Tessera, C2SP and json-canonicalization."""

import json
from base64 import b64decode

import pytest
import rfc8785

from ledger.proofs import merkle
from ledger.proofs.leaves import Leaf, LeafError
from ledger.proofs.notes import TreeHead, VerifierKey


@pytest.fixture
def vectors(shared_data):
    if not (shared_data / "vectors").is_dir():
        pytest.skip("the vectors are not beside this checkout")
    return shared_data / "vectors"


def raw(encoded):
    return b64decode(encoded or "")


def misjudged(folder, proves):
    cases = {path.relative_to(folder): json.loads(path.read_bytes()) for path in folder.rglob("*.json")}
    assert {case["wantErr"] for case in cases.values()} == {True, False}
    return [name for name, c in cases.items() if proves(c, [*map(raw, c["proof"] or [])]) == c["wantErr"]]


def test_each_inclusion_vector_is_judged_rightly(vectors):
    def proves(c, proof):
        return merkle.proves_inclusion(raw(c["leafHash"]), c["leafIdx"], c["treeSize"], proof, raw(c["root"]))

    assert misjudged(vectors / "merkle" / "inclusion", proves) == []


def test_each_consistency_vector_is_judged_rightly(vectors):
    def proves(c, proof):
        return merkle.proves_consistency(c["size1"], raw(c["root1"]), c["size2"], raw(c["root2"]), proof)

    assert misjudged(vectors / "merkle" / "consistency", proves) == []


def test_the_example_note_opens(vectors):
    key = VerifierKey.parse((vectors / "signed-note" / "example.vkey").read_text())
    note = (vectors / "signed-note" / "example.note").read_text("utf-8")
    assert key.open(note) == "This is an example message.\n"
    assert not key.has_signed(note.replace("an example m", "another m"))


def test_tesseras_entries_give_its_tiles_and_each_checkpoint_that_it_signed(vectors):
    log = vectors / "tessera-log"
    key, bundle = (
        VerifierKey.parse((log / "log.vkey").read_text()),
        (log / "tile/entries/000.p/15").read_bytes(),
    )
    hashes = []
    while bundle:
        end = 2 + int.from_bytes(bundle[:2])
        hashes.append(merkle.leaf_hash(bundle[2:end]))
        bundle = bundle[end:]
    assert b"".join(hashes) == (log / "tile/0/000.p/15").read_bytes()

    def root(start, end):
        tree = merkle.Frontier()
        for hashed in hashes[start:end]:
            tree.add(hashed)
        return tree.root

    heads = [TreeHead.parse(key.open((log / f"checkpoint.{n}").read_text("utf-8"))) for n in range(16)]
    assert [(head.size, head.root) for head in heads] == [(n, root(0, n)) for n in range(16)]
    for new in heads:
        for old in heads[1 : new.size + 1]:
            proof = [root(*span) for span in merkle.consistency_spans(old.size, new.size)]
            assert merkle.proves_consistency(old.size, old.root, new.size, new.root, proof)


@pytest.mark.parametrize(
    ("name", "fits_a_leaf"),
    [("arrays", True), ("unicode", True), *((n, False) for n in ("french", "structures", "values", "weird"))],
)
def test_a_jcs_vector_is_encoded_exactly_or_refused(vectors, name, fits_a_leaf):
    value = json.loads((vectors / "jcs" / "input" / f"{name}.json").read_bytes())
    expected = (vectors / "jcs" / "output" / f"{name}.json").read_bytes()
    assert rfc8785.dumps(value) == expected
    leaf = Leaf(log="", index=0, prev="", time="", kind="", actor="", facts={"x": value}, sealed={})
    if fits_a_leaf:
        assert b'"facts":{"x":' + expected + b"}," in leaf.encode()
    else:
        with pytest.raises(LeafError):
            leaf.encode()
