"""An entry's page and proof, and the Evidence page."""

import io
import threading
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils.html import strip_tags

from ledger import signer
from ledger.access.authorise import OPERATOR, SYSTEM
from ledger.append import Draft, append, append_all
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.comparing import note_in, text_of
from ledger.export import export
from ledger.problems import Invalid
from ledger.proofs.notes import SigningKey, TreeHead, VerifierKey
from ledger.proofs.receipts import Receipt
from ledger.verifier import kinds
from reports import wording
from tests.ledger.logs import cut_back, grow

NOTE = SigningKey("aaramse/bank/0123456789abcdef", bytes(32)).sign(
    TreeHead("aaramse/bank/0123456789abcdef", 1204, bytes(range(32))).text
)


def kept(cast):
    cast.person("supervisor")
    grow(cast)
    return cast.browser("supervisor").post(f"/firms/{cast.slug}/evidence", {"do": "save"}).content.decode()


def compared(cast, **form):
    response = cast.browser("supervisor").post(f"/firms/{cast.slug}/evidence", {"do": "compare", **form})
    return response.text, [leaf.facts for leaf in cast.leaves("log.compared")]


def test_todays_log_extends_an_earlier_checkpoint_or_pack(cast):
    note = kept(cast)
    size = TreeHead.claimed_by(note).size
    pack = b"".join(export(cast.firm, OPERATOR, with_text=False, sign=signer.sign).stream())
    grow(cast, 5)
    html, logged = compared(cast, checkpoint=note.replace("\n", "\r\n"))
    assert "log extends your checkpoint" in html
    assert logged == [{"size": size, "consistent": True}]
    _, logged = compared(cast, file=SimpleUploadedFile("pack.zip", pack))
    assert logged[1] == {"size": size + 1, "consistent": True}
    latest = {"checkpoint": latest_checkpoint(cast.firm).note}
    assert cast.api("supervisor").post(f"{cast.url}/log/comparisons", latest).json()["result"] == "extends"


@pytest.mark.parametrize(("regrown", "says"), [(0, "has been rolled back"), (9, "has been rewritten")])
def test_a_rollback_and_a_fork_are_told_apart_and_recorded(cast, regrown, says):
    cast.person("supervisor")
    start, note = grow(cast), kept(cast)
    cut_back(cast, start, signer_too=True)
    grow(cast, regrown, mark="b")
    html, logged = compared(cast, checkpoint=note)
    assert says in html
    assert logged == [{"size": start + 3, "consistent": False}]


def test_a_checkpoint_that_this_log_did_not_sign_is_no_mark_against_it(cast):
    origin, size, rest = kept(cast).split("\n", 2)
    for note, says in [
        (NOTE, "is of another log"),
        (f"{origin}\n{int(size) - 1}\n{rest}", "The signature is not this log"),
        ("Dear <b>Sir</b>", "Dear &lt;b&gt;Sir"),
    ]:
        html, logged = compared(cast, checkpoint=note)
        assert (says in html, logged) == (True, [])


@pytest.mark.parametrize(
    "saved",
    [
        NOTE.encode("utf-8-sig"),
        NOTE.replace("\n", "\r\n").encode("utf-16"),
        NOTE.encode("cp1252"),
        NOTE.replace("—", "--").strip().encode(),
        NOTE.replace("\n", " ").encode(),
        ("Ours of 30 June:\n" + "".join(f"> {line}\n" for line in NOTE.splitlines()) + "Regards").encode(),
        str(Receipt(3, [bytes(32)], NOTE)).encode(),
    ],
    ids=["bom", "utf-16", "windows", "hyphens", "one-line", "quoted", "proof"],
)
def test_a_checkpoint_survives_mail_and_editors(saved):
    assert note_in(text_of(io.BytesIO(saved))) == NOTE


@pytest.mark.parametrize(
    ("saved", "says"),
    [
        (NOTE[:-30].encode(), "missing or cut short"),
        ((NOTE + NOTE.replace("1204", "1205")).encode(), "holds 2 checkpoints"),
        (b"PK\x03\x04 cut short", "not a whole evidence pack"),
        (b"a" * 30_000, "over 20,000 characters"),
        (b"", "not a checkpoint"),
    ],
    ids=["cut", "two", "zip", "long", "empty"],
)
def test_what_is_not_a_checkpoint_is_named(saved, says):
    with pytest.raises(Invalid, match=says):
        note_in(text_of(io.BytesIO(saved)))


def test_a_pack_holds_text_only_for_a_purpose(cast):
    cast.post_event()
    browser, page, stop = cast.browser("supervisor"), f"/firms/{cast.slug}/evidence", threading.Event()

    def sign():
        while not stop.wait(0.05):
            signer.sign(cast.firm)
        connection.close()

    def members(**form):
        response = browser.post(page, {"do": "export", **form})
        return zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))).namelist()

    assert "needs a purpose" in browser.post(page, {"do": "export", "text": "included"}).text
    (signing := threading.Thread(target=sign)).start()
    try:
        assert "texts.jsonl" not in members(text="withheld")
        assert "texts.jsonl" in members(text="included", purpose="A review")
    finally:
        stop.set()
        signing.join()
    assert [leaf.facts["text"] for leaf in cast.leaves("pack.exported")] == ["withheld", "included"]


def test_an_entrys_proof_is_checked_and_can_be_checked_again_offline(cast):
    index, browser = cast.post_event(), cast.browser("supervisor")
    page = f"/firms/{cast.slug}/log/{index}"
    assert "Not signed yet" in browser.get(page).text
    grow(cast)
    assert ">Holds<" in browser.get(page).text
    proof, leaf = (browser.post(page, {"do": file}).content for file in ("proof", "leaf"))
    assert Receipt.parse(proof.decode()).proves(leaf, VerifierKey.parse(head_of(cast.firm).verifier_key))
    with cast.as_owner() as owner:
        changed = leaf.replace(b"passthrough", b"repaired")
        owner.execute("UPDATE ledger_entry SET leaf = %s WHERE index = %s", [changed, index])
    assert ">Fails<" in browser.get(page).text


def test_every_kind_of_entry_reads_without_codes(cast):
    known = {kind: (facts or "").split() for kind, (facts, _) in kinds._TABLE.items()}
    assert set(known) <= set(wording.entry_kind.words)
    # Each kind with null facts, then every fact in the wrong shape.
    names = {name for facts in known.values() for name in facts}
    drafts = [Draft(kind, dict.fromkeys(facts)) for kind, facts in known.items()]
    drafts.append(Draft("turn", {name: [{"a": 1}] for name in names}))
    browser = cast.browser("supervisor")
    for entry in append_all(cast.firm, SYSTEM, drafts):
        response = browser.get(f"/firms/{cast.slug}/log/{entry.index}")
        assert not [fact.label for fact in response.context["facts"] if "_" in fact.label + fact.value]
    assert browser.get(f"/firms/{cast.slug}/log").status_code == 200


def test_people_authorities_and_codes_are_named(cast):
    officer, browser = cast.person("officer"), cast.browser("supervisor")
    for kind, facts, says in [
        ("case.assigned", {"assignee": officer.actor}, f"Assigned to{officer.email}"),
        ("case.assigned", {"assignee": None}, "Assigned toNobody"),
        ("sample.drawn", {"authority": cast.authority.slug}, "AuthorityTest Authority"),
        ("sample.reviewed", {"verdict": "leak"}, "Should have stayed refused"),
        ("reply.written", {"channel": "elsewhere"}, "Other means"),
        ("deadlines.set", {"hours": {"harm": 4}}, "Possible harm or wrongdoing4"),
    ]:
        index = append(cast.firm, SYSTEM, Draft(kind, facts)).index
        assert says in strip_tags(browser.get(f"/firms/{cast.slug}/log/{index}").text)
