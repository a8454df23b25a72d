"""The `signature` check: the line of keys, from the pinned one to the one that signed the checkpoint."""

from .leaves import Entry
from .notes import Checkpoint, Key, Note
from .parsing import member
from .results import Broken, Check, Result, counted

ANNOUNCING = ("log.key", "log.resumed")


class Keys:
    def __init__(self, result: Result, pinned: Key | None) -> None:
        self._result = result
        self._pinned = pinned
        self.announced: list[Key] = []
        self._vouched = False
        self._vouched_until: int | None = None

    def add(self, entry: Entry) -> None:
        try:
            key = Key.parse(member(entry.facts, "key", str))
            if key.name != entry.log:
                raise Broken("it is named for another log")
        except Broken as error:
            self._result.fail(
                Check.SIGNATURE, entry.number, f"The key that it announces is unusable: {error}."
            )
            return
        endorsed = self._endorsed(entry, key)
        if key == self._pinned:
            self._vouched = True
        elif self._vouched and not endorsed:
            self._vouched, self._vouched_until = False, entry.number
        self.announced.append(key)
        if entry.kind == "log.resumed":
            self._disclose(entry, endorsed)

    def _endorsed(self, entry: Entry, key: Key) -> bool:
        if not self.announced or (entry.kind == "log.resumed" and entry.facts.get("endorsement") is None):
            return False
        try:
            note = Note.parse(member(entry.facts, "endorsement", str))
            if note.text != f"aaramse key change v1\n{key}\n{entry.number}\n":
                raise Broken("the endorsement is for another key or entry")
            if not note.signed_by(self.announced[-1]):
                raise Broken("the key before it did not sign the endorsement")
        except Broken as error:
            self._result.fail(Check.SIGNATURE, entry.number, f"Its new key is not endorsed: {error}.")
            return False
        return True

    def _disclose(self, entry: Entry, endorsed: bool) -> None:
        detail = f"The log was resumed at entry {entry.number}, and entries may have been lost."
        try:
            signed = Checkpoint.parse(member(entry.facts, "checkpoint", str)).size
            detail += f" It discloses an earlier checkpoint of {counted(signed)}."
        except Broken:
            detail += " It discloses no earlier checkpoint."
        self._result.limit("loss", detail if endorsed else f"{detail} No earlier key endorses the new one.")

    def check(self, checkpoint: Checkpoint) -> None:
        result = self._result
        if not self.announced:
            result.fail(Check.SIGNATURE, None, "The log announces no key.")
        elif checkpoint.note.signed_by(self.announced[-1]):
            result.key = str(self.announced[-1])
        else:
            result.fail(Check.SIGNATURE, None, "The checkpoint is not signed by the key in force.")
        if self._pinned is None:
            detail = "No key was pinned, so this shows only that the pack agrees with itself."
            result.limit("no_pinned_key", f"{detail} Anyone could have made it.")
        elif not self._vouched and self._vouched_until is None:
            result.fail(Check.SIGNATURE, None, "The pinned key is not one of this log's keys.")
        elif not self._vouched:
            detail = "The pinned key vouches for nothing from here on: this change of key is not endorsed."
            result.fail(Check.SIGNATURE, self._vouched_until, detail)
