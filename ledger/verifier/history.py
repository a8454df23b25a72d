"""The `chain`, `time`, `tree` and `since` checks: these entries, in this order, are what was signed."""

from collections.abc import Iterable

from .leaves import Entry, firm_of
from .notes import Checkpoint, Key
from .results import Check, Result, counted, quoted
from .tree import Tree, leaf_hash


class History:
    def __init__(self, result: Result, since: Checkpoint | None) -> None:
        self._result = result
        self._since = since
        self._tree = Tree()
        self._root_then = self._tree.root()
        self._prev = bytes(32)
        self._last: Entry | None = None
        # Entries name each other by index, which means nothing once one is unreadable or out of place.
        self.in_step = True

    def add(self, line_index: int, leaf: bytes, entry: Entry | None) -> None:
        if entry is None:
            self.in_step = False
        else:
            if self.in_step:
                self._follow(line_index, entry)
            self._last = entry
        self._prev = leaf_hash(leaf)
        self._tree.add(self._prev)
        if self._since and self._since.size == self._tree.size:
            self._root_then = self._tree.root()

    def _follow(self, line_index: int, entry: Entry) -> None:
        place, last, fail = self._tree.size, self._last, self._result.fail
        if line_index != place or entry.number != place:
            found = quoted(entry.number if line_index == place else line_index)
            fail(
                Check.CHAIN,
                place,
                f"Entry {found} stands in its place: entries were removed, added or moved.",
            )
            self.in_step = False
        elif last is None:
            if entry.prev != self._prev.hex():
                fail(Check.CHAIN, 0, "The first entry's 'prev' is not zeros.")
            if entry.kind != "log.opened" or entry.facts.get("firm") != firm_of(entry.log):
                fail(Check.CHAIN, 0, "The first entry is not the log.opened of the firm in its origin.")
        else:
            if entry.prev != self._prev.hex():
                fail(Check.CHAIN, place - 1, f"Entry {place} does not follow it: one of the two was changed.")
            if entry.log != last.log and (
                entry.kind != "log.resumed" or firm_of(entry.log) != firm_of(last.log)
            ):
                fail(Check.CHAIN, place, f"It belongs to another log, {quoted(entry.log)}.")
            # Times have one width and one zone, so they sort as text.
            if entry.time < last.time:
                fail(Check.TIME, place, f"Its time, {entry.time}, is before the last entry's, {last.time}.")

    def check_tree(self, checkpoint: Checkpoint) -> None:
        size, fail = self._tree.size, self._result.fail
        if checkpoint.size != size:
            detail = f"The checkpoint covers {counted(checkpoint.size)}, but the pack holds {size:,}."
            fail(Check.TREE, min(size, checkpoint.size) if self.in_step else None, detail)
        elif self._last and checkpoint.origin != self._last.log:
            fail(Check.TREE, None, f"The checkpoint is of another log, {quoted(checkpoint.origin)}.")
        elif checkpoint.root != self._tree.root():
            fail(
                Check.TREE, None, "The entries do not have the checkpoint's root: they are not those signed."
            )

    def check_since(self, keys: Iterable[Key]) -> None:
        since, size, fail = self._since, self._tree.size, self._result.fail
        if since is None:
            detail = (
                "No earlier checkpoint was given, so the host could have rewritten and re-signed the log."
            )
            self._result.limit("no_earlier_checkpoint", detail)
        elif not any(key.name == since.origin and since.note.signed_by(key) for key in keys):
            detail = f"No key of this log signed the earlier checkpoint, which is of {quoted(since.origin)}."
            fail(Check.SINCE, None, detail)
        elif since.size > size:
            detail = f"The earlier checkpoint covers {counted(since.size)}, and the pack only {size:,}"
            fail(Check.SINCE, size, f"{detail}: the log was cut, or the pack is the older of the two.")
        elif since.root != self._root_then:
            detail = f"The earlier checkpoint signed a different history of the first {counted(since.size)}"
            fail(Check.SINCE, None, f"{detail}: the log was rewritten, or restored from a backup.")
        elif newer := size - since.size:
            detail = f"The earlier checkpoint does not cover the last {counted(newer)}."
            self._result.limit("after_earlier_checkpoint", detail, newer)
