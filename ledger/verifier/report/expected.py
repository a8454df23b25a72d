"""The report as it should be."""

from collections.abc import Callable, Collection, Iterable, Mapping

from .claims import Claim
from .counting import count
from .entries import Entry, Json, Leaves, below
from .excerpts import could_be_excerpt, differs_by_unicode_version, excerpt
from .form import CAVEATS
from .sections.base import Item, Log

# Gives the index and the fields of each of these entries whose text is to hand.
Texts = Callable[[Collection[int]], Iterable[tuple[int, Mapping[str, str]]]]


class Expected:
    """Only what cannot be recomputed is taken from the claim."""

    def __init__(self, claim: Claim, predecessor: Entry | None, leaves: Leaves, texts: Texts) -> None:
        self._claim = claim
        figures, lists = count(below(leaves(), claim.size), Log(claim.period, claim.zone, predecessor))
        items = {item.index: item for listed in lists.values() for item in listed}
        self._own = {index: self._quoted(items[index], fields) for index, fields in texts(items.keys())}
        self._faulty = {fault["index"] for fault in claim.faults if fault["check"] != "signer"}
        self.compared = self.not_checkable = 0
        self.shown_as_erased: set[int] = set()
        self.json: Json = {
            **claim.members(),
            "caveats": CAVEATS,
            "figures": figures,
            **{name: [self._item(item) for item in listed] for name, listed in lists.items()},
        }

    def _quoted(self, item: Item, fields: Mapping[str, str]) -> dict[str, str]:
        """Where the report says the same, its copy serves for both."""
        own = {name: excerpt(fields, name) for name in item.quotes}
        said = self._claim.excerpts.get(item.index)
        return said if said == own else own

    def _item(self, item: Item) -> Json:
        excerpts = self._excerpts(item)
        return item.members | {
            "index": item.index,
            "faulty": item.index in self._faulty,
            "erased": excerpts is None,
            "excerpts": excerpts or dict.fromkeys(item.quotes),
        }

    def _excerpts(self, item: Item) -> dict[str, str] | None:
        own, said = self._own.get(item.index), self._claim.excerpts.get(item.index)
        fits = {name: text for name, text in (said or {}).items() if could_be_excerpt(text)}
        if own is not None:
            doubtful = {n: fits[n] for n in own if n in fits and differs_by_unicode_version(fits[n], own[n])}
            self.not_checkable += len(doubtful)
            self.compared += len(own) - len(doubtful)
            return own | doubtful
        if not item.has_text and self._claim.sound:
            return None
        if said is None:
            if item.index in self._claim.excerpts:
                self.shown_as_erased.add(item.index)
            return None
        self.not_checkable += len(item.quotes)
        return {name: fits.get(name, "") for name in item.quotes}
