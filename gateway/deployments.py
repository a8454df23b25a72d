"""Adding and configuring assistants, and building the engine that serves one."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django.db import IntegrityError

from gateway import llm
from gateway.context import Context
from gateway.engine.certificates import Binding, Permit
from gateway.engine.codes import Mode
from gateway.engine.conversation import Conversation
from gateway.engine.outcome import Ruled
from gateway.engine.programs import search_space_size
from gateway.engine.setup import Setup, SetupError
from gateway.engine.turn import Engine
from gateway.models import Deployment, Turn
from gateway.provider_keys import has_credential, holds_provider_key
from gateway.rulebook.asking import ruling_on
from ledger import clock, direct
from ledger.access.firms import check_slug
from ledger.access.models import Assistant, Firm
from ledger.access.scope import firm_scope, release_connection, rows_in_scope
from ledger.append import Draft, append, lock_head
from ledger.problems import Conflict, Invalid, NotFound
from ledger.reading import texts_of

# Free text is sealed; the leaf holds its digest, in `binding`.
_TEXTS = ("system_prompt", "frame", "repair_notice", "api_base")
# Unprintable, but part of emoji and of ordinary spelling in some scripts.
_JOINERS = "\u00ad\u200c\u200d"
_REMEMBERED_TRIGGERS = 200


def add_assistant(firm: Firm, slug: str, actor: str, **settings: Any) -> Deployment:
    """`settings` are fields of `Setup`."""
    check_slug(slug)
    setup = changed(
        Setup(mode=Mode.OBSERVE), {"mode": Mode.ENFORCE if settings.get("model") else Mode.OBSERVE} | settings
    )
    try:
        with firm_scope(firm):
            lock_head(firm)
            assistant = Assistant.objects.create(firm=firm, slug=slug)
            return _save(Deployment(firm=firm, assistant=assistant), setup, actor)
    except IntegrityError:
        raise Conflict(f"The assistant {firm.slug}/{slug} already exists.", param="slug") from None


def configure(assistant: Assistant, actor: str, **changes: Any) -> Deployment:
    with firm_scope(assistant.firm_id):
        lock_head(assistant.firm)
        deployment = deployment_of(assistant)
        setup = changed(deployment.setup, changes)
        return deployment if setup == deployment.setup else _save(deployment, setup, actor)


def set_up_assistant(firm: Firm, slug: str, actor: str, **settings: Any) -> Deployment:
    """Adds the assistant, or changes it if it exists."""
    try:
        return configure(find_deployment(firm, slug).assistant, actor, **settings)
    except NotFound:
        return add_assistant(firm, slug, actor, **settings)


def changed(setup: Setup, changes: Mapping[str, Any]) -> Setup:
    for name, value in changes.items():
        is_prose = name in _TEXTS and name != "api_base"
        if isinstance(value, str) and not all(
            c.isprintable() or (is_prose and (c.isspace() or c in _JOINERS)) for c in value
        ):
            raise Invalid(f"{name} holds a control character.", param=name)
        # `serve` gives its settings again at each start, and one that is already stored must not stop it.
        if isinstance(value, str) and value != getattr(setup, name, None) and holds_provider_key(value):
            raise Invalid(
                f"{name} holds one of the service's provider keys, which are never stored.", param=name
            )
    stored_base = setup.api_base
    try:
        setup = replace(setup, **changes)
        urlsplit(setup.api_base)
    except SetupError as error:
        raise Invalid(f"{error}.", param=error.setting) from None
    except ValueError:
        raise Invalid("api_base is not a URL.", param="api_base") from None
    if setup.api_base != stored_base and has_credential(setup.api_base):
        raise Invalid(
            "api_base must not hold a password or a key: keys come from the environment.", param="api_base"
        )
    return setup


def _save(deployment: Deployment, setup: Setup, actor: str) -> Deployment:
    deployment.settings = asdict(setup)
    facts = {name: value for name, value in deployment.settings.items() if name not in _TEXTS}
    facts |= {"assistant": deployment.assistant.slug, "binding": asdict(Binding.of(setup))}
    texts = {name: text for name in _TEXTS if (text := deployment.settings[name])}
    deployment.index = append(deployment.firm, actor, Draft("assistant.configured", facts, texts)).index
    deployment.save()
    return deployment


def deployments(firm: Firm) -> list[Deployment]:
    with firm_scope(firm):
        rows = Deployment.objects.select_related("firm", "assistant__firm").filter(firm=firm)
        return list(rows.order_by("assistant__slug"))


def deployment_of(assistant: Assistant) -> Deployment:
    query = f"""
        SELECT {direct.columns(Deployment, Assistant, Firm)} FROM gateway_deployment
        JOIN access_assistant ON access_assistant.id = assistant_id
        JOIN access_firm ON access_firm.id = gateway_deployment.firm_id
        WHERE assistant_id = %s
    """
    for row in map(iter, rows_in_scope(assistant.firm_id, query, assistant.id)):
        deployment = direct.take(Deployment, row)
        deployment.assistant = direct.take(Assistant, row)
        deployment.firm = deployment.assistant.firm = direct.take(Firm, row)
        return deployment
    raise Deployment.DoesNotExist


def find_deployment(firm: Firm, slug: str) -> Deployment:
    for deployment in deployments(firm):
        if deployment.assistant.slug == slug:
            return deployment
    raise NotFound(f"{firm.slug} has no assistant {slug!a}.", param="assistant")


def permit_of(deployment: Deployment, at: datetime | None = None) -> Permit:
    return Permit.under(deployment.certificates.values(), deployment.setup, at or clock.now())


def require_model(deployment: Deployment) -> Setup:
    setup = deployment.setup
    if not setup.model:
        raise Conflict("This assistant has no model: it only takes events.", param="model", code="no_model")
    return setup


def engine_of(deployment: Deployment, context: Context) -> Engine:
    setup = require_model(deployment)
    llm.load()  # Before the turn's clock starts.
    return Engine(
        setup,
        llm.models_for(setup),
        permit_of(deployment),
        lambda: _earlier_triggers(deployment),
        lambda conversation: _ruling(deployment, context, conversation),
    )


def _ruling(deployment: Deployment, context: Context, conversation: Conversation) -> Ruled | None:
    ruled = ruling_on(deployment.firm, conversation, context, clock.now())
    release_connection()
    return ruled


def _earlier_triggers(deployment: Deployment) -> list[str]:
    """Read from the turns' own sealed text, so there is no second copy for erasure to reach."""
    with firm_scope(deployment.firm):
        turns = Turn.objects.filter(assistant=deployment.assistant, localised=True).order_by("-index")
        indexes = list(turns.values_list("index", flat=True)[:_REMEMBERED_TRIGGERS])
        texts = texts_of(deployment.firm, indexes)
    release_connection()
    return list(dict.fromkeys(texts[index]["fragment"] for index in indexes if index in texts))


def certificate_summaries(deployment: Deployment) -> list[dict[str, Any]]:
    setup, now = deployment.setup, clock.now()
    return [{"index": index, **held.summary(setup, now)} for index, held in deployment.certificates.items()]


def description(deployment: Deployment) -> dict[str, Any]:
    """What `/v1/config` and `aaramse assistant show` give."""
    setup, permit = deployment.setup, permit_of(deployment)
    return {
        "firm": deployment.firm.slug,
        "assistant": deployment.assistant.slug,
        **{name: value for name, value in asdict(setup).items() if name not in ("system_prompt", "api_base")},
        "scripted": llm.is_scripted(setup.model),
        "search_space_size": search_space_size(setup.operators, setup.max_depth),
        "operators_in_force": [operator for operator in setup.operators if operator in permit.operators],
        "certificates": certificate_summaries(deployment),
    }
