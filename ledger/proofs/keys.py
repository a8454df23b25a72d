"""How a log passes from one key to the next. See "Keys" in docs/ledger-format.md."""

from ledger.proofs.leaves import Leaf
from ledger.proofs.notes import NoteError, SigningKey, VerifierKey

KEY, RESUMED = "log.key", "log.resumed"
KEY_KINDS = (KEY, RESUMED)


def _statement(new: VerifierKey, index: int) -> str:
    return f"aaramse key change v1\n{new}\n{index}\n"


def endorse(old: SigningKey, new: VerifierKey, index: int) -> str:
    return old.sign(_statement(new, index))


def announced_key(leaf: Leaf) -> VerifierKey:
    text = leaf.facts.get("key")
    key = VerifierKey.parse(text if isinstance(text, str) else "")
    if key.name != leaf.log:
        raise NoteError("the key is another log's")
    return key


def is_endorsed(leaf: Leaf, by: VerifierKey) -> bool:
    note = leaf.facts.get("endorsement")
    try:
        return isinstance(note, str) and by.open(note) == _statement(announced_key(leaf), leaf.index)
    except NoteError:
        return False


def key_after(leaf: Leaf, before: VerifierKey | None) -> VerifierKey:
    """The key in force from an entry of `KEY_KINDS` on. Only the first key, or a resumed log's, may be unendorsed."""
    key = announced_key(leaf)
    excused = leaf.facts.get("endorsement") is None and (before is None or leaf.kind == RESUMED)
    if not excused and not (before and is_endorsed(leaf, before)):
        raise NoteError("the key before it did not endorse it")
    return key
