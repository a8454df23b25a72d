"""Ways to change what was recorded: its entries, its keys and its text."""

import json

from ledger.proofs.keys import endorse
from ledger.proofs.notes import SigningKey
from tests.ledger.verifier.forgery import Forgery, mutator


def _escalation(pack):
    return pack.find("turn", decision="escalated")


def _strangers_key(pack):
    return SigningKey(pack.leaves[-1]["log"], b"s" * 32)


@mutator("pack")
def remove_the_checkpoint(pack):
    del pack.files["checkpoint"]


@mutator("pack")
def add_a_second_checkpoint(pack):
    pack.files["old/checkpoint"] = pack.honest.earlier.encode()


@mutator("pack")
def label_it_as_another_firms(pack):
    pack.files["manifest.json"] = json.dumps(json.loads(pack.files["manifest.json"]) | {"firm": "other"})


@mutator("pack", needs_text=True)
def remove_all_the_text(pack):
    del pack.files["texts.jsonl"]


@mutator("pack", needs_text=True)
def add_text_for_no_entry(pack):
    pack.texts[9999] = pack.texts[_escalation(pack)["index"]] | {"index": 9999}


@mutator("leaf", resign=True)
def give_a_leaf_two_decisions(pack):
    index = _escalation(pack)["index"]
    pack.respelt[index] = lambda leaf: leaf.replace(b'"facts":{', b'"facts":{"decision":"passthrough",')
    return index


@mutator("leaf", resign=True)
def use_another_version(pack):
    pack.leaves[5]["v"] = 2
    return 5


@mutator("leaf", resign=True)
def misspell_a_source_to_escape_its_checks(pack):
    turn = pack.find("turn", decision="repaired")
    turn["facts"] |= {"source": "Gateway", "calls": 500}
    return turn["index"]


@mutator("chain")
def edit_an_entry(pack):
    turn = _escalation(pack)
    turn["facts"]["topic"] = "weather"
    return turn["index"]


@mutator("chain")
def delete_an_entry(pack):
    index = pack.find("case.opened")["index"]
    del pack.leaves[index]
    return index


@mutator("chain")
def reorder_two_entries(pack):
    pack.leaves[20], pack.leaves[21] = pack.leaves[21], pack.leaves[20]
    return 20


@mutator("chain")
def repeat_an_entry(pack):
    pack.leaves.insert(21, pack.leaves[20])
    return 21


@mutator("chain")
def sign_a_broken_chain(pack):
    index = edit_an_entry(pack)
    pack.sign()
    return index


@mutator("chain", resign=True)
def splice_in_an_entry_of_another_firm(pack):
    pack.leaves[20]["log"] = Forgery(pack.other).leaves[0]["log"]
    return 20


@mutator("chain", resign=True)
def open_the_log_for_another_firm(pack):
    pack.leaves[0]["facts"]["firm"] = "other"
    return 0


@mutator("time", resign=True)
def step_time_back(pack):
    pack.leaves[30]["time"] = pack.leaves[0]["time"]
    return 30


@mutator("tree")
def truncate(pack):
    pack.cut(len(pack.leaves) - 2)
    return len(pack.leaves)


@mutator("tree")
def delete_every_entry(pack):
    pack.cut(0)
    return 0


@mutator("tree")
def append_past_the_checkpoint(pack):
    index = pack.append("log.verified", ok=True)["index"]
    pack.rechain()
    return index


@mutator("tree")
def edit_the_last_entry(pack):
    pack.leaves[-1]["actor"] = "system"


@mutator("tree")
def recompute_the_chain(pack):
    edit_an_entry(pack)
    pack.rechain()


@mutator("tree")
def sign_under_another_origin(pack):
    pack.sign(origin=pack.other.keys[-1].name)


@mutator("signature")
def recompute_and_sign_with_a_strangers_key(pack):
    edit_an_entry(pack)
    pack.resign(_strangers_key(pack))


@mutator("signature")
def sign_with_the_retired_key(pack):
    pack.sign(pack.honest.keys[0])


@mutator("signature")
def swap_firms(pack):
    theirs = Forgery(pack.other, with_text="texts.jsonl" in pack.files)
    pack.files, pack.leaves, pack.texts = theirs.files, theirs.leaves, theirs.texts


def _take_over(pack, kind, endorsement):
    key = _strangers_key(pack)
    index = pack.append(kind, key=str(key.verifier), endorsement=endorsement)["index"]
    pack.resign(key)
    return index


@mutator("signature")
def announce_an_unendorsed_key(pack):
    pack.pinned = None
    return _take_over(pack, "log.key", None)


@mutator("signature")
def endorse_a_key_with_itself(pack):
    key = _strangers_key(pack)
    return _take_over(pack, "log.key", endorse(key, key.verifier, len(pack.leaves)))


@mutator("signature")
def replay_an_endorsement_of_another_entry(pack):
    return _take_over(pack, "log.key", endorse(pack.honest.keys[-1], _strangers_key(pack).verifier, 3))


@mutator("signature")
def claim_that_the_key_was_lost(pack):
    return _take_over(pack, "log.resumed", None)


@mutator("signature", resign=True, log="restored")
def strip_the_endorsement_of_a_resumed_log(pack):
    resumed = pack.find("log.resumed")
    resumed["facts"]["endorsement"] = None
    return resumed["index"]


@mutator("since", resign=True)
def rewrite_history_with_the_real_key(pack):
    pack.since = pack.honest.earlier
    edit_an_entry(pack)


@mutator("since")
def roll_back_with_the_real_key(pack):
    pack.since = pack.honest.earlier
    pack.cut(_escalation(pack)["index"])
    pack.sign(pack.honest.keys[0])
    return len(pack.leaves)


@mutator("since")
def swap_firms_for_one_who_pinned_no_key(pack):
    pack.pinned, pack.since = None, pack.honest.earlier
    swap_firms(pack)


@mutator("seals", needs_text=True)
def hide_a_text(pack):
    index = _escalation(pack)["index"]
    del pack.texts[index]
    return index


@mutator("seals", needs_text=True)
def hide_one_field(pack):
    index = _escalation(pack)["index"]
    del pack.texts[index]["texts"]["response"]
    return index


@mutator("seals", needs_text=True)
def alter_a_text(pack):
    turn = _escalation(pack)
    pack.rewrite(turn, "query", pack.text(turn, "query") + " ", seal=False)
    return turn["index"]


@mutator("seals", needs_text=True)
def alter_a_text_and_call_the_text_withheld(pack):
    pack.files["manifest.json"] = pack.files["manifest.json"].replace(b"included", b"withheld")
    return alter_a_text(pack)


@mutator("seals", resign=True, needs_text=True)
def erase_more_than_is_recorded(pack):
    return pack.find("text.erased")["facts"]["entries"].pop()


def _erasure(pack, *entries):
    return pack.append("text.erased", entries=list(entries), basis="request")["index"]


@mutator("erasure", resign=True, needs_text=True)
def forge_an_erasure_of_text_that_is_kept(pack):
    return _erasure(pack, _escalation(pack)["index"])


@mutator("erasure", resign=True)
def erase_an_entry_that_has_no_text(pack):
    return _erasure(pack, 0)


@mutator("erasure", resign=True)
def erase_in_advance(pack):
    return _erasure(pack, len(pack.leaves) + 1)
