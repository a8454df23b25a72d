import threading
import time
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from ledger import proofs_api, signer
from ledger.access.authorise import OPERATOR
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.cosigning import latest_cosignature
from ledger.handover import rotate_key
from ledger.models import Entry
from ledger.proofs.cosignatures import cosign, witness_key
from ledger.proofs.leaves import Leaf
from ledger.proofs.merkle import proves_consistency
from ledger.proofs.notes import SigningKey, TreeHead, VerifierKey
from ledger.proofs.receipts import Receipt
from ledger.tree import inclusion_proof
from ledger.verification import verify
from tests.ledger.logs import grow

WITNESS = SigningKey("witness.example/w1", b"w" * 32)


def receipt(api, cast, index, query=""):
    response = api.get(f"{cast.url}/log/entries/{index}/proof{query}")
    assert response.status_code == 200, response.text
    return Receipt.parse(response.text)


def proves(cast, found):
    [entry] = cast.rows(Entry, index=found.index)
    return found.proves(bytes(entry.leaf), VerifierKey.parse(head_of(cast.firm).verifier_key))


def in_thread(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    return run


def test_an_assistant_gets_a_tlog_proof_of_each_entry(cast):
    api, size = cast.api(), grow(cast, 9)
    assert all(proves(cast, receipt(api, cast, index)) for index in range(size))
    lines = api.get(f"{cast.url}/log/entries/0/proof").text.split("\n", 2)
    assert lines[:2] == ["c2sp.org/tlog-proof@v1", "index 0"]
    assert lines[2].endswith(f"=\n\n{latest_checkpoint(cast.firm).note}")
    assert not receipt(api, cast, 0).proves(b"other", VerifierKey.parse(head_of(cast.firm).verifier_key))


def test_a_proof_can_be_had_against_an_earlier_checkpoint(cast):
    api, size = cast.api(), grow(cast)
    grow(cast)
    found = receipt(api, cast, 1, f"?size={size}")
    assert TreeHead.claimed_by(found.checkpoint).size == size
    assert proves(cast, found)


def test_a_proof_fetched_during_appends_is_of_its_checkpoints_size(cast):
    api, stop, sizes = cast.api(), threading.Event(), set()
    grow(cast)

    def write():
        while not stop.is_set():
            grow(cast, 1)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(in_thread(write))
        try:
            while len(sizes) < 15 and not writing.done():
                found = receipt(api, cast, head_of(cast.firm).size - 1)
                assert proves(cast, found)
                sizes.add(TreeHead.claimed_by(found.checkpoint).size)
        finally:
            stop.set()
        writing.result()


def test_a_proof_of_a_new_entry_waits_for_the_signer_and_says_when_there_is_none(cast, monkeypatch):
    api = cast.api()
    grow(cast)
    index = grow(cast, sign=False) - 1
    with monkeypatch.context() as patch:
        patch.setattr(proofs_api, "SIGNER_WAIT_S", 0.1)
        response = api.get(f"{cast.url}/log/entries/{index}/proof")
    assert (response.status_code, response.json()["error"]["code"]) == (503, "no_checkpoint")
    late = threading.Timer(0.3, in_thread(lambda: signer.sign(cast.firm)))
    late.start()
    assert proves(cast, receipt(api, cast, index))
    late.join()


def test_a_proof_reads_its_nodes_in_one_query(cast):
    size = grow(cast, 1000)
    with CaptureQueriesContext(connection) as queries:
        inclusion_proof(cast.firm, 3, size)
    [read] = [query["sql"] for query in queries if "ledger_entry" in query["sql"]]
    assert read.split(" IN ")[1].count(",") < 2 * size.bit_length()


def test_consistency_joins_every_pair_of_checkpoints_across_a_rotation(cast):
    api, heads = cast.api(), []
    for count in (1, 2, 0, 5, 8):
        grow(cast, count) if count else rotate_key(cast.firm, OPERATOR)
        heads.append(TreeHead.claimed_by(latest_checkpoint(cast.firm).note))
    for at, old in enumerate(heads):
        for new in heads[at:]:
            hashes = api.get(f"{cast.url}/log/consistency?old={old.size}&new={new.size}").json()["hashes"]
            assert proves_consistency(old.size, old.root, new.size, new.root, [*map(b64decode, hashes)])
    assert api.get(f"{cast.url}/log/consistency?old=0&new=3").json() == {"hashes": []}
    listed = [
        Leaf.decode(b64decode(row["leaf"])) for row in api.get(f"{cast.url}/log/keys").json()["results"]
    ]
    assert listed == cast.leaves("log.key")


def test_bad_requests_name_their_field(cast, outsider):
    api = cast.api()
    grow(cast)
    for route, status, param in [
        ("consistency?new=2", 400, "old"),
        ("consistency?old=2", 400, "new"),
        ("consistency?old=3&new=2", 400, "old"),
        ("consistency?old=-1&new=2", 400, "old"),
        ("consistency?old=1&new=999", 400, "new"),
        ("consistency?old=1&new=two", 400, "new"),
        ("entries/999/proof", 404, None),
        (f"entries/{10**30}/proof", 404, None),
        ("entries/2/proof?size=2", 400, "size"),
        ("entries/0/proof?size=2", 404, "size"),
    ]:
        response = api.get(f"{cast.url}/log/{route}")
        assert (response.status_code, response.json()["error"]["param"]) == (status, param), route
    for route in ("entries/0/proof", "consistency?old=1&new=1", "keys", "cosignatures", "timestamps"):
        assert api.get(f"{outsider.url}/log/{route}").status_code == 404


def test_a_missing_node_is_named_rather_than_served_as_a_proof(cast):
    api = cast.api()
    grow(cast)
    with cast.as_owner() as owner:
        owner.execute("DELETE FROM ledger_entry WHERE index = 1")
    response = api.get(f"{cast.url}/log/entries/0/proof")
    assert (response.status_code, response.json()["error"]["code"]) == (503, "log_damaged")


def cosigned(cast, key=WITNESS, lead_s=0):
    signer.sign(cast.firm)
    note = cosign(key, latest_checkpoint(cast.firm).note, int(time.time()) + lead_s)
    return {"key": str(witness_key(key)), "checkpoint": note}


def test_a_supervisors_cosignature_is_an_entry_and_is_listed(cast):
    api, url = cast.api("supervisor"), f"{cast.url}/log/cosignatures"
    assert latest_cosignature(cast.firm) is None
    body = cosigned(cast)
    response = api.post(url, body)
    [leaf], latest = cast.leaves("log.cosigned"), latest_cosignature(cast.firm)
    assert (response.status_code, leaf.actor) == (201, cast.person("supervisor").actor)
    assert (latest.size, latest.authority, latest.checkpoint) == (
        leaf.index,
        cast.authority.slug,
        body["checkpoint"],
    )
    assert cast.api().get(url).json()["results"] == [response.json()]
    assert verify(cast.firm).ok


def test_witnesses_do_not_keep_a_log_growing_by_cosigning_cosignatures(cast):
    api, url = cast.api("supervisor"), f"{cast.url}/log/cosignatures"
    keys = [WITNESS, SigningKey("witness.example/w2", b"2" * 32)]
    assert [api.post(url, cosigned(cast, key)).status_code for key in keys * 3] == [201] * 2 + [200] * 4
    grow(cast, 1)
    assert [api.post(url, cosigned(cast, key)).status_code for key in keys * 2] == [201] * 2 + [200] * 2
    assert len(cast.leaves("log.cosigned")) == 4


@pytest.mark.parametrize("role", ["assistant", "admin", "officer", "engineer"])
def test_only_a_supervisor_may_post_a_cosignature(cast, role):
    assert cast.api(role).post(f"{cast.url}/log/cosignatures", cosigned(cast)).status_code == 403


def test_a_cosignature_that_does_not_hold_is_refused(cast, outsider):
    api, good = cast.api("supervisor"), cosigned(cast)
    size = TreeHead.claimed_by(good["checkpoint"]).size
    for body, status, param in [
        ({}, 400, "key"),
        (good | {"key": head_of(cast.firm).verifier_key}, 400, "key"),
        (cosigned(cast, SigningKey("someone@example.com", bytes(32))), 400, "key"),
        (good | {"key": str(witness_key(SigningKey(WITNESS.name, bytes(32))))}, 400, "checkpoint"),
        (good | {"checkpoint": good["checkpoint"].replace(f"\n{size}\n", "\n1\n")}, 400, "checkpoint"),
        (good | {"checkpoint": "\x00\ud83d" + good["checkpoint"]}, 400, "checkpoint"),
        (cosigned(cast, lead_s=3600), 400, "checkpoint"),
        (cosigned(cast, lead_s=2**63), 400, "checkpoint"),
        (cosigned(outsider), 409, "checkpoint"),
    ]:
        response = api.post(f"{cast.url}/log/cosignatures", body)
        assert (response.status_code, response.json()["error"]["param"]) == (status, param), body
    assert cast.leaves("log.cosigned") == []


def test_the_firms_page_shows_the_latest_cosignature_and_outlives_damage_to_it(cast):
    api, browser, page = (
        cast.api("supervisor"),
        cast.browser("supervisor"),
        reverse("overview", args=[cast.slug]),
    )
    assert "cosigned the first" not in browser.get(page).text
    size = api.post(f"{cast.url}/log/cosignatures", cosigned(cast)).json()["size"]
    assert f"{cast.authority.slug} cosigned the first {size} entries" in browser.get(page).text
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_entry SET leaf = '{}' WHERE kind = 'log.cosigned'")
    assert browser.get(page).status_code == 200
    assert api.get(f"{cast.url}/log/cosignatures").json()["error"]["code"] == "log_damaged"
