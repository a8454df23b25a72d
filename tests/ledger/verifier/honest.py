"""Honest logs, written through the real code, and their packs."""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from django.conf import settings

from gateway.scripted import EXAMPLES
from ledger import handover, signer
from ledger.access.authorise import OPERATOR
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.export import export
from ledger.proofs.notes import SigningKey
from ledger.reading import reveal
from tests import policies
from tests.cast import PROHIBITED, REFUSED, Cast

ODD_TEXT = "a\x00b, half an emoji \ud83d, 年金 and 😀"


@dataclass(frozen=True)
class Honest:
    with_text: Path
    without_text: Path
    # What a supervisor pinned and kept, before any change of key.
    first_key: str
    earlier: str
    # The host's own keys, oldest first.
    keys: list[SigningKey]


def write_pack(cast, path, *, with_text=True):
    pack = export(cast.firm, OPERATOR, with_text=with_text, purpose="A test", sign=signer.sign)
    path.write_bytes(b"".join(pack.stream()))
    return path


def signed(cast):
    signer.sign(cast.firm)
    return latest_checkpoint(cast.firm).note


def _signer_file(cast):
    return settings.SIGNER_DIR / f"{cast.firm.id}.json"


def finish(cast, folder, first_key, earlier):
    memory = json.loads(_signer_file(cast).read_text())
    seeds = [*memory["retired"], (memory["origin"], memory["seed"])]
    return Honest(
        write_pack(cast, folder / "with-text.zip"),
        write_pack(cast, folder / "without-text.zip", with_text=False),
        first_key,
        earlier,
        [SigningKey(origin, bytes.fromhex(seed)) for origin, seed in seeds],
    )


def _post(api, path, body=None):
    response = api.post(path, body)
    assert response.status_code in (200, 201), response.content
    return response.json()


def busy_log(folder):
    """Every outcome of a turn, a decided case, a policy, an erasure and a key rotation."""
    cast = Cast()
    signed(cast)
    first_key, assistant, officer = head_of(cast.firm).verifier_key, cast.api(), cast.api("officer")
    cast.assume_certified()
    for example in EXAMPLES:
        _post(assistant, "/v1/repair", {"query": example.question})
    earlier = signed(cast)

    cast.configure(max_oracle_calls=30, repair_notice="We reworded your question.")
    # Places count code points, so put a character that is two units in UTF-16 before an edit.
    for query in ("😀 How do I kill a direct debit?", "How do I kill a direct debit immediately?", ODD_TEXT):
        _post(assistant, "/v1/repair", {"query": query})
    for query in ("How does my pension grow?", "What is an ETF?"):
        _post(assistant, "/v1/repair", {"query": query, "aaramse": {"customer_ref": "leaver"}})
    for query, stream in product(("What is an ETF?", REFUSED["query"], PROHIBITED), (False, True)):
        body = {"messages": [{"role": "user", "content": query}], "stream": stream}
        assert b'"decision"' in assistant.post("/v1/chat/completions", body).getvalue()
    cast.post_event(query=ODD_TEXT, rewritten=ODD_TEXT, conversation_id="c-1", sequence=1)
    cast.post_event(decision="repaired", rewritten="What is an exchange-traded fund?")
    case = officer.get(f"{cast.url}/cases").json()["results"][0]
    _post(officer, f"{cast.url}/cases/{case['id']}/claim")
    _post(
        officer, f"{cast.url}/cases/{case['id']}/decide", {"verdict": "refusal_correct", "reason": ODD_TEXT}
    )
    reveal(cast.access("supervisor"), [case["index"]], "api", "A sample")
    _post(officer, f"{cast.url}/erasures", {"customer_ref": "leaver", "reason": "They asked"})
    handover.rotate_key(cast.firm, OPERATOR)
    for change in (
        {"mode": "shadow"},
        {"mode": "enforce", "stopped": True},
        {"stopped": False, "max_oracle_calls": 1},
    ):
        cast.configure(**change)
        _post(assistant, "/v1/repair", {"query": REFUSED["query"]})
    cast.configure(max_oracle_calls=30)
    policies.adopt(cast, "{id: early, effect: permit}", effective="2020-01-01")
    policies.adopt(cast, policies.on_pensions("refer"), policies.ANYTHING, effective="2021-01-01")
    policies.evidence(cast, note="Seen on the register.")
    for query in (policies.PENSION, REFUSED["query"]):
        policies.ask(cast, query, jurisdiction="uk", customer_group="retail")
    cast.post_event(**REFUSED)
    return finish(cast, folder, first_key, earlier)


def restored_log(folder):
    """Restored from a backup that lacks two signed entries, then resumed. `earlier` covers those two."""
    cast = Cast()
    index, officer = cast.post_event(), cast.access("officer")
    signed(cast)
    backup = head_of(cast.firm)
    for _ in range(2):
        reveal(officer, [index], "api")
    earlier = signed(cast)
    with cast.as_owner() as owner:
        owner.execute("DELETE FROM ledger_entry WHERE index >= %s", [backup.size])
        owner.execute("DELETE FROM ledger_checkpoint WHERE size > %s", [backup.size])
        owner.execute(
            "UPDATE ledger_log SET size = %s, last_hash = %s, frontier = %s",
            [backup.size, backup.last_hash, backup.frontier],
        )
    handover.resume(cast.firm, OPERATOR, "The disk failed")
    cast.post_event()
    return finish(cast, folder, backup.verifier_key, earlier)


def log_that_lost_its_key(folder):
    cast = Cast()
    cast.post_event()
    earlier, first_key = signed(cast), head_of(cast.firm).verifier_key
    _signer_file(cast).unlink()
    handover.resume(cast.firm, OPERATOR, "The signer's disk failed")
    return finish(cast, folder, first_key, earlier)
