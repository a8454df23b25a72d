"""What a firm's engineer does to an assistant, on a page or over REST. Commands use `deployments` directly."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from gateway.certification import CERTIFY, start_certification
from gateway.deployments import add_assistant, changed, configure, deployment_of, permit_of
from gateway.endpoints import MODEL_SETTINGS, Endpoint, allowed_for, check_endpoints
from gateway.engine.certificates import Binding, Permit
from gateway.engine.codes import Mode, Operator
from gateway.engine.corpus import Pair
from gateway.engine.setup import Setup
from gateway.models import Deployment
from ledger import clock, jobs
from ledger.access.authorise import Access, Permission
from ledger.access.credentials import issue_key
from ledger.access.models import Assistant, Firm, Key
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.models import Job
from ledger.problems import Conflict, Invalid, NotFound
from ledger.rest.fields import Fields

SETTINGS = tuple(field.name for field in fields(Setup))
NUMBERS = tuple(field.name for field in fields(Setup) if field.type is int)
FLAGS = tuple(field.name for field in fields(Setup) if field.type is bool)
# Each with its greatest length. Space around a line is a slip of pasting; around a text it is kept.
LINES = dict.fromkeys(MODEL_SETTINGS, 200) | {"api_base": 2000}
TEXTS = {"system_prompt": 200_000, "frame": 2000, "repair_notice": 2000}
MAX_PAIRS = 5000


def allowed_endpoints(firm: Firm) -> list[Endpoint]:
    return allowed_for(firm.slug, settings.MODEL_ENDPOINTS)


def read_settings(body: Fields) -> dict[str, Any]:
    """The settings that were sent. `Setup` checks their ranges."""
    found: dict[str, Any] = {}
    for name in SETTINGS:
        if (value := body.source.get(name)) is None:
            continue
        if name in LINES:
            value = body.text(name, LINES[name]).strip()
        elif name in TEXTS:
            value = body.text(name, TEXTS[name])
        elif name in FLAGS:
            value = body.flag(name)
        elif name in NUMBERS and isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
            value = int(value)
        elif name == "operators" and not isinstance(value, list):
            body.refuse(name, "must be a list")
        found[name] = value
    return found


def register_assistant(access: Access, slug: str, **chosen: Any) -> tuple[Deployment, Key, str]:
    """It starts by observing, unless told otherwise. The last item is its key's secret."""
    access.require(Permission.MANAGE_ASSISTANTS)
    blank = Setup(mode=Mode.OBSERVE)
    setup = _permitted(access.firm, blank, chosen)
    with firm_scope(access.firm):
        lock_head(access.firm)
        if access.all(Assistant).filter(slug=slug if slug.isprintable() else "").exists():
            raise Conflict(f"There is already an assistant named {slug}.", param="slug")
        deployment = add_assistant(access.firm, slug, access.actor, **asdict(setup))
        return deployment, *issue_key(deployment.assistant, access.actor)


def change_assistant(access: Access, assistant: Assistant, **changes: Any) -> Deployment:
    access.require(Permission.MANAGE_ASSISTANTS)
    with firm_scope(access.firm):
        lock_head(access.firm)  # So that the settings which were checked are the ones that are changed.
        _permitted(access.firm, deployment_of(assistant).setup, changes)
        return configure(assistant, access.actor, **changes)


def switch_operator(access: Access, assistant: Assistant, operator: Operator, *, on: bool) -> Deployment:
    with firm_scope(access.firm):
        lock_head(access.firm)
        others = [other for other in deployment_of(assistant).setup.operators if other is not operator]
        return change_assistant(access, assistant, operators=[*others, operator] if on else others)


def _permitted(firm: Firm, before: Setup, changes: Mapping[str, Any]) -> Setup:
    after = changed(before, changes)
    if after.api_base not in ("", before.api_base) and not after.model:
        raise Invalid("api_base needs a model.", param="api_base")
    check_endpoints(before, after, allowed_endpoints(firm))
    return after


def operators_lost(deployment: Deployment, changes: Mapping[str, Any]) -> frozenset[Operator]:
    """Those that run now, and would not after these changes. Raises what saving them would."""
    after = _permitted(deployment.firm, deployment.setup, changes)
    kept = Permit.under(deployment.certificates.values(), after, clock.now())
    return permit_of(deployment).operators - kept.operators


def unbound(binding: Binding, setup: Setup) -> list[str]:
    """The parts of a certificate's binding that these settings no longer match."""
    present = asdict(Binding.of(setup))
    return [name for name, value in asdict(binding).items() if present[name] != value]


def find_key(access: Access, assistant: Assistant, key_id: str) -> Key:
    try:
        return access.get(Key, id=UUID(key_id), assistant=assistant)
    except (ValueError, NotFound):
        raise NotFound("This assistant has no such key.", param="key_id") from None


def jobs_of(deployment: Deployment, kind: jobs.Kind) -> QuerySet[Job]:
    """The newest first."""
    rows = Job.objects.filter(
        firm=deployment.firm, kind=kind.name, arguments__assistant=deployment.assistant.slug
    )
    return rows.defer("body").order_by("-created_at")


def begin_certification(access: Access, deployment: Deployment, pairs: list[Pair] | None = None) -> Job:
    """A second press gives the job that is under way, unless it brings pairs which that job would ignore."""
    access.require(Permission.MANAGE_ASSISTANTS)
    if pairs and len(pairs) > MAX_PAIRS:
        raise Invalid(f"Give at most {MAX_PAIRS:,} pairs, not {len(pairs):,}.", param="pairs")
    if not deployment.setup.operators:
        raise Conflict("Every operator is switched off, so there is nothing to certify.", code="no_operators")
    with firm_scope(access.firm):
        lock_head(access.firm)
        running = jobs_of(deployment, CERTIFY).filter(ended_at=None).first()
        if running and pairs:
            raise Conflict("A certification is under way. Wait for it, or cancel it.", code="under_way")
        return running or start_certification(deployment, access.actor, pairs)


def cancel_certification(access: Access, deployment: Deployment) -> None:
    access.require(Permission.MANAGE_ASSISTANTS)
    cancelled = Conflict(
        "Certification was cancelled. Run it again within a day to resume.", code="cancelled"
    )
    with firm_scope(access.firm):
        lock_head(access.firm)
        for job in jobs_of(deployment, CERTIFY).filter(ended_at=None):
            jobs.cancel(job, cancelled)
            facts = {"assistant": deployment.assistant.slug}
            append(access.firm, access.actor, Draft("certification.cancelled", facts))
