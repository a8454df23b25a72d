"""Adding firms, authorities and the grants between them."""

import re
import secrets
from datetime import datetime

from django.db import IntegrityError, transaction

from ledger import clock
from ledger.access.authorise import OPERATOR, Access, Permission
from ledger.access.models import Authority, Firm, Grant
from ledger.access.scope import across_firms, firm_ids, firm_scope, load_firm
from ledger.append import Draft, append, lock_head, open_log
from ledger.problems import Conflict, Invalid, NotFound
from ledger.proofs.leaves import timestamp
from ledger.zones import zone_named

_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,49}")


def check_slug(slug: str) -> None:
    if not _SLUG.fullmatch(slug):
        raise Invalid(
            f"The slug {slug!a} must be 1 to 50 lower-case letters, digits or hyphens.", param="slug"
        )


def _check_names(slug: str, name: str) -> None:
    check_slug(slug)
    if not name.strip() or len(name) > 200 or not name.isprintable():
        raise Invalid("The name must be one line of 1 to 200 characters.", param="name")


def add_firm(slug: str, name: str, actor: str, *, time_zone: str = "UTC", fictional: bool = False) -> Firm:
    _check_names(slug, name)
    zone_named(time_zone, "time_zone")
    firm = Firm(
        slug=slug,
        name=name.strip(),
        time_zone=time_zone,
        fictional=fictional,
        lookup_secret=secrets.token_bytes(32),
    )
    try:
        with firm_scope(firm):
            firm.save(force_insert=True)
            open_log(firm, actor)
    except IntegrityError:
        raise Conflict(f"The firm {slug} already exists.", param="slug") from None
    return firm


def configure_firm(
    access: Access, *, time_zone: str | None = None, require_second_factor: bool | None = None
) -> Firm:
    """None leaves a setting as it is. If nothing changes, nothing is recorded."""
    access.require(Permission.MANAGE_FIRM)
    if time_zone is not None:
        zone_named(time_zone, "time_zone")
    asked = {"time_zone": time_zone, "require_second_factor": require_second_factor}
    with firm_scope(access.firm):
        lock_head(access.firm)
        row = Firm.objects.filter(id=access.firm.id)
        before = dict(row.values("time_zone", "require_second_factor").get())
        after = before | {name: value for name, value in asked.items() if value is not None}
        if after != before:
            row.update(**after)
            append(access.firm, access.actor, Draft("firm.configured", after))
        return row.get()


def find_firm(slug: str) -> Firm:
    """For the operator's commands. Pages and routes go through `authorise`."""
    for (firm_id,) in across_firms("aaramse_firm_id", slug) if _SLUG.fullmatch(slug) else ():
        return load_firm(firm_id)
    raise NotFound(f"There is no firm {slug!a}.", param="firm")


def add_authority(slug: str, name: str, *, require_second_factor: bool = False) -> Authority:
    _check_names(slug, name)
    try:
        with transaction.atomic():
            return Authority.objects.create(
                slug=slug, name=name.strip(), require_second_factor=require_second_factor
            )
    except IntegrityError:
        raise Conflict(f"The authority {slug} already exists.", param="slug") from None


@transaction.atomic
def configure_authority(authority: Authority, *, require_second_factor: bool) -> None:
    """The operator's change. It is an entry in each log that the authority may read, now or later."""
    row = Authority.objects.filter(id=authority.id).exclude(require_second_factor=require_second_factor)
    authority.require_second_factor = require_second_factor
    if not row.update(require_second_factor=require_second_factor):
        return
    facts = {"authority": authority.slug, "require_second_factor": require_second_factor}
    # In the order of their ids, as every writer to several logs takes them.
    for firm in map(load_firm, sorted(firm_ids())):
        with firm_scope(firm):
            if (
                Grant.objects.filter(firm=firm, authority=authority)
                .exclude(ends_at__lte=clock.now())
                .exists()
            ):
                append(firm, OPERATOR, Draft("authority.configured", facts))


def find_authority(slug: str) -> Authority:
    if _SLUG.fullmatch(slug) and (authority := Authority.objects.filter(slug=slug).first()):
        return authority
    raise NotFound(f"There is no authority {slug!a}.", param="authority")


def add_grant(
    authority: Authority,
    firm: Firm,
    actor: str,
    starts_at: datetime | None = None,
    ends_at: datetime | None = None,
) -> Grant:
    starts_at = starts_at or clock.now()
    if ends_at and ends_at <= starts_at:
        raise Invalid("The grant would end before it starts.", param="until")
    with firm_scope(firm):
        grant = Grant.objects.create(firm=firm, authority=authority, starts_at=starts_at, ends_at=ends_at)
        append(firm, actor, _grant_entry("grant.added", grant))
    return grant


def end_grants(authority: Authority, firm: Firm, actor: str) -> int:
    """Ends the authority's present and future access at once. Returns how many grants that took."""
    now = clock.now()
    with firm_scope(firm):
        lock_head(firm)
        grants = list(Grant.objects.filter(firm=firm, authority=authority).exclude(ends_at__lte=now))
        for grant in grants:
            grant.starts_at, grant.ends_at = min(grant.starts_at, now), now
            grant.save()
            append(firm, actor, _grant_entry("grant.ended", grant))
    return len(grants)


def _grant_entry(kind: str, grant: Grant) -> Draft:
    until = timestamp(grant.ends_at) if grant.ends_at else None
    return Draft(
        kind, {"authority": grant.authority.slug, "from": timestamp(grant.starts_at), "until": until}
    )
