"""Who may read this log, and who has lately read customers' text."""

from django.http import HttpRequest, HttpResponseBase

from ledger.access import readers
from ledger.access.authorise import Access, Permission, authorised
from ledger.models import Entry
from supervisors.views.facts import Reader, leaf_of
from supervisors.views.pages import page

RECENT = 15


@authorised(Permission.MANAGE_FIRM)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    members = readers.described(access, list(readers.people_of(access)))
    latest = access.all(Entry).filter(kind="text.revealed").order_by("-index")[:RECENT]
    leaves = [(entry, leaf) for entry in latest if (leaf := leaf_of(entry))]
    reader = Reader.of(access.firm, (leaf for _, leaf in leaves))
    context = {
        "members": [member for member in members if member.reads_log],
        "grants": readers.grants_of(access),
        "reveals": [
            (entry, reader.actor(leaf), reader.headline(leaf), "purpose" in leaf.sealed)
            for entry, leaf in leaves
        ],
    }
    return page(request, "readers", context)
