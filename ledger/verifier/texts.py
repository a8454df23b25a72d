"""The `seals` and `erasure` checks: each sealed text is given, erased on the record, or openly withheld."""

from collections.abc import Iterator

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from .leaves import Entry
from .pack import Text
from .parsing import items
from .results import Broken, Check, Result, counted, quoted

_NO_TEXT, _GIVEN, _MISSING, _WITHHELD, _ERASED = range(5)
_SHA256 = SHA256()


class Texts:
    def __init__(self, result: Result, lines: Iterator[Text], promised: bool) -> None:
        self._result = result
        self._lines = lines
        self._absent = _MISSING if promised else _WITHHELD
        # One byte an entry: an erasure may name any earlier one.
        self._states = bytearray()
        self._advance()

    def _advance(self) -> None:
        try:
            self._next = next(self._lines, None)
        except Broken as error:
            self._result.fail(Check.PACK, None, str(error))
            self._next, self._absent = None, _WITHHELD

    def add(self, entry: Entry) -> dict[str, bytes] | None:
        """The entry's text, if the pack holds it and it is what was sealed."""
        if entry.kind == "text.erased":
            self._erase(entry)
        text = self._next
        if text is None or text.number != entry.number:
            self._states.append(self._absent if entry.sealed else _NO_TEXT)
            return None
        self._advance()
        self._states.append(_NO_TEXT if not entry.sealed else _WITHHELD if text.fields is None else _GIVEN)
        if text.fields is not None and (fault := _mismatch(entry.sealed, text.salt, text.fields)):
            self._result.fail(Check.SEALS, entry.number, fault)
            return None
        return text.fields

    def _erase(self, entry: Entry) -> None:
        try:
            named = items(entry.facts, "entries", int)
        except Broken as error:
            self._result.fail(Check.ERASURE, entry.number, f"It does not say what was erased: {error}.")
            return
        for index in named:
            if not 0 <= index < entry.number:
                fault = "which is not an earlier entry"
            elif self._states[index] == _NO_TEXT:
                fault = "which never had text"
            elif self._states[index] == _GIVEN:
                fault = "whose text is still in the pack"
            else:
                self._states[index] = _ERASED
                continue
            self._result.fail(Check.ERASURE, entry.number, f"It claims to erase {quoted(index)}, {fault}.")

    def finish(self) -> None:
        result, count = self._result, self._states.count
        if self._next:
            result.fail(
                Check.PACK, None, f"texts.jsonl names {quoted(self._next.number)}, which is no entry."
            )
        if missing := count(_MISSING):
            detail = "Its text is gone, but no entry erases it and the pack does not declare it as withheld."
            result.fail(Check.SEALS, self._states.index(_MISSING), detail, missing)
        if withheld := count(_WITHHELD):
            detail = f"The text of {counted(withheld)} is withheld, so it was not compared with its seals."
            result.limit("withheld", detail, withheld)
        if erased := count(_ERASED):
            detail = f"The text of {counted(erased)} was erased on the record, and cannot be checked."
            result.limit("erased", detail, erased)


def _mismatch(sealed: dict[str, str], salt: bytes, fields: dict[str, bytes]) -> str | None:
    if fields.keys() != sealed.keys():
        name = min(fields.keys() ^ sealed.keys())
        return f"Its text {quoted(name)} is {'missing from the pack' if name in sealed else 'not sealed'}."
    # Setting a key costs more than sealing a text, so it is done once for the entry.
    keyed = HMAC(salt, _SHA256)
    for name, data in fields.items():
        seal = keyed.copy()
        seal.update(data)
        if seal.finalize().hex() != sealed[name]:
            return f"Its text {quoted(name)} does not match its seal."
    return None
