"""The firm's catalogue of approved wordings, a version at a time."""

import hashlib
import json
from dataclasses import dataclass

from django.db.models import QuerySet

from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.problems import Conflict
from ledger.reading import texts_of
from reports.notices.catalogue import decoded, parse_catalogue
from supervisors.notices.models import CatalogueVersion, Cause
from supervisors.notices.voiding import void


@dataclass(frozen=True)
class Saved:
    version: CatalogueVersion
    is_new: bool
    voided: int = 0


def versions(firm: Firm) -> QuerySet[CatalogueVersion]:
    return CatalogueVersion.objects.filter(firm=firm).select_related("saved_by").order_by("-index")


def in_force(firm: Firm) -> CatalogueVersion | None:
    return versions(firm).first()


def texts(version: CatalogueVersion) -> dict[str, str]:
    """`source` as it was written, and `catalogue` in normal form. No customer's text, so no read is logged."""
    if found := texts_of(version.firm, [version.index]).get(version.index):
        return found
    raise Conflict("This version's text is damaged or gone. Verify the log.", code="damaged")


def save(access: Access, source: str | bytes, after: int | None = None) -> Saved:
    """`after` is the entry of the version that was edited, or 0, so that two editors cannot undo each other."""
    access.require(Permission.WORK_CASES)
    text = source if isinstance(source, str) else decoded(source)
    catalogue = parse_catalogue(text)
    normal = json.dumps(catalogue, sort_keys=True)
    digest, firm = hashlib.sha256(normal.encode()).hexdigest(), access.firm
    with firm_scope(firm):
        lock_head(firm)
        latest = in_force(firm)
        if latest and latest.digest == digest:
            return Saved(latest, is_new=False)
        if latest and after not in (None, latest.index):
            raise Conflict(
                f"{latest.saved_by.email} saved version {latest.version} while you were editing. "
                "Read it, then save again to replace it.",
                code="catalogue_changed",
            )
        if versions(firm).filter(version=catalogue["version"]).exists():
            raise Conflict(
                f"There is already a version {catalogue['version']}. Give this one a new version.",
                param="version",
                code="version_used",
            )
        facts = {"digest": digest, "factors": len(catalogue["factors"])}
        entry = append(
            firm, access.actor, Draft("notice.catalogue", facts, {"catalogue": normal, "source": text})
        )
        version = CatalogueVersion.objects.create(
            firm=firm,
            index=entry.index,
            version=catalogue["version"],
            digest=digest,
            saved_by=access.person,
            saved_at=entry.time,
        )
        return Saved(version, True, void(firm, access.actor, Cause.CATALOGUE))
