"""How long a firm must keep text, and when it expires."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from ledger import clock
from ledger.access.authorise import SYSTEM, Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.erasure.customers import indexes_of
from ledger.erasure.erase import copies, destroy
from ledger.erasure.holds import held_entries, holds_in_force
from ledger.erasure.models import Retention
from ledger.lookups import first_since
from ledger.models import Content, Entry
from ledger.problems import Invalid
from ledger.reading import CHUNK

# Days to keep, and days until expiry. Years are counted with every leap day that they could hold.
PRESETS: dict[str, tuple[int, int | None]] = {
    "none": (0, None),
    "ninety_days": (0, 90),
    "five_years": (1827, 1827),
    "six_years": (2192, 2192),
}
# A prompt, policy or catalogue is the firm's own text, and certificates, rulings and notices are read against it.
_NEVER_EXPIRES = (
    "notice.catalogue",
    "assistant.configured",
    "log.resumed",
    "policy.drafted",
    "policy.approved",
)


def retention_of(firm: Firm) -> Retention:
    with firm_scope(firm):
        return Retention.objects.filter(firm=firm).first() or Retention(firm=firm)


def set_retention(access: Access, keep_days: int, expire_days: int | None) -> Retention:
    access.require(Permission.MANAGE_FIRM)
    if expire_days is not None and expire_days < keep_days:
        raise Invalid("expire_days must be at least keep_days.", param="expire_days")
    days = {"keep_days": keep_days, "expire_days": expire_days}
    with firm_scope(access.firm):
        append(access.firm, access.actor, Draft("retention.set", days))
        return Retention.objects.update_or_create(firm=access.firm, defaults=days)[0]


def expire(firm: Firm) -> int:
    """Destroys the text that is past its time and under no hold. Returns how many entries that was."""
    count = 0
    while (found := _expire_some(firm)) == CHUNK:
        count += found
    return count + found


def _expire_some(firm: Firm) -> int:
    """One short transaction. Holds and settings are read under the lock, so a new one takes effect at once."""
    with firm_scope(firm):
        lock_head(firm)
        days = retention_of(firm).expire_days
        holds = [hold.customer for hold in holds_in_force(firm)]
        if days is None or None in holds:
            return 0
        before = clock.now() - timedelta(days=days)
        held = indexes_of(firm, [bytes(customer) for customer in holds if customer], shared_too=True)
        held += held_entries(firm)
        if indexes := _older(firm, before, held):
            destroy(firm, SYSTEM, indexes, "retention")
        for kept in copies:
            kept.expire_documents(firm, before, held)
    return len(indexes)


def count_older(firm: Firm, days: int) -> int:
    """The entries whose text would expire now under this setting, were there no holds."""
    with firm_scope(firm):
        return _expirable(firm, clock.now() - timedelta(days=days)).count()


def _expirable(firm: Firm, before: datetime) -> QuerySet[Content]:
    kept = Entry.objects.filter(firm=firm, kind__in=_NEVER_EXPIRES).values("index")
    return Content.objects.filter(firm=firm, index__lt=first_since(firm, before)).exclude(index__in=kept)


def _older(firm: Firm, before: datetime, held: list[int]) -> list[int]:
    rows = _expirable(firm, before).exclude(index__in=held)
    return list(rows.order_by("index").values_list("index", flat=True)[:CHUNK])
