"""The log, an entry at a time."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase

from gateway.engine.codes import Decision
from gateway.models import Turn
from gateway.traces import Trace
from ledger.access.authorise import Access, Permission, authorised
from ledger.checkpoints import latest_checkpoint
from ledger.models import Content, Entry, Log
from ledger.rest.fields import Fields
from reports import wording
from supervisors.models import Case
from supervisors.views.evidence import Evidence
from supervisors.views.facts import Reader, label, leaf_of
from supervisors.views.pages import Unmasking, page

PAGE_SIZE = 50
# The texts that a turn's evidence lays out. Any other is listed by name.
_IN_EVIDENCE = {
    "query",
    "response",
    "rewritten",
    "answer",
    "history",
    "fragment",
    "attempts",
    "frame",
    "edits",
}


@authorised(Permission.READ_LOG)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    """Paged by index, so that a page holds still while the log grows."""
    query, rows = Fields(request.GET), access.all(Entry)
    kinds = dict(rows.values_list("kind").annotate(Count("index")))
    kind = query.choice("kind", {**wording.entry_kind.words, **kinds})
    decision, before = query.choice("decision", Decision), query.integer("before")
    if kind:
        rows = rows.filter(kind=kind)
        kinds.setdefault(kind, 0)
    if decision:
        rows = rows.filter(index__in=access.all(Turn).filter(decision=decision).values("index"))
    if before is not None:
        rows = rows.filter(index__lt=before)
    found = list(rows.order_by("-index")[: PAGE_SIZE + 1])
    leaves = [(entry, leaf_of(entry)) for entry in found[:PAGE_SIZE]]
    reader = Reader.of(access.firm, (leaf for _, leaf in leaves))
    context = {
        "rows": [
            (entry, reader.headline(leaf), reader.actor(leaf)) if leaf else (entry, None, "")
            for entry, leaf in leaves
        ],
        "kinds": sorted(kinds.items(), key=lambda pair: wording.entry_kind(pair[0])),
        "kind": kind,
        "decisions": list(Decision),
        "decision": decision,
        "is_newest": before is None,
        "older": found[PAGE_SIZE - 1].index if len(found) > PAGE_SIZE else None,
    }
    return page(request, "entries", context)


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, index: int) -> HttpResponseBase:
    return _page(request, access, access.get(Entry, index=index), Unmasking())


@authorised(Permission.REVEAL)
def unmask(request: HttpRequest, access: Access, index: int) -> HttpResponseBase:
    entry = access.get(Entry, index=index)
    return _page(request, access, entry, Unmasking.asked(request, access, [index], "entry"))


def _page(request: HttpRequest, access: Access, entry: Entry, shown: Unmasking) -> HttpResponseBase:
    leaf, checkpoint = leaf_of(entry), latest_checkpoint(access.firm)
    reader = Reader.of(access.firm, [leaf])
    facts, texts = leaf.facts if leaf else {}, (shown.texts or {}).get(entry.index, {})
    evidence = Evidence(Trace(entry.index, facts, texts)) if leaf and leaf.kind == "turn" and texts else None
    turn, worded = facts.get("turn", entry.index), reader.facts(facts)
    context = {
        "entry": entry,
        "leaf": leaf,
        "actor": leaf and reader.actor(leaf),
        "facts": [fact for fact in worded if not fact.parts],
        "groups": [fact for fact in worded if fact.parts],
        "sealed": [label(name).lower() for name in (leaf.sealed if leaf else ())],
        "has_text": access.all(Content).filter(index=entry.index).exists(),
        "shown": shown,
        "evidence": evidence,
        "texts": [
            (label(name), text) for name, text in texts.items() if not (evidence and name in _IN_EVIDENCE)
        ],
        "case": access.all(Case).filter(index=turn).first() if type(turn) is int else None,
        "is_signed": checkpoint is not None and checkpoint.size > entry.index,
        "is_last": entry.index + 1 >= access.get(Log).size,
        "leaf_hash": bytes(entry.leaf_hash).hex(),
        "leaf_text": bytes(entry.leaf).decode(errors="replace"),
    }
    return page(request, "entry", context, shown.status)
