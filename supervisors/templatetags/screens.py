"""Other people's text, codes and times, each shown in one way, and the frame around a firm's pages."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.template.defaultfilters import pluralize
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from gateway import llm
from gateway.deployments import deployments
from ledger import clock
from ledger.access.authorise import Permission
from ledger.access.models import Firm
from ledger.proofs import seals
from reports import wording
from supervisors.views.evidence import Piece
from supervisors.views.facts import moment
from supervisors.views.navigation import links_of

register = template.Library()

_TONES = {
    **dict.fromkeys(("repaired", "passed"), "good"),
    **dict.fromkeys(("escalated", "untested", "expired", "void"), "warn"),
    **dict.fromkeys(("failed", "over_leakage_budget"), "bad"),
}


@register.filter
def legible(value: object) -> str:
    """For a form control or an attribute, where `text` cannot go."""
    return seals.legible(str(value))


@register.filter
def text(value: object) -> SafeString:
    """Anything that a customer, a model or a sender wrote."""
    return marked([("", str(value))])


@register.filter
def marked(pieces: Iterable[Piece]) -> SafeString:
    inner = (
        (format_html("<{0}>{1}</{0}>", element, legible(piece)) if element else legible(piece),)
        for element, piece in pieces
    )
    return format_html('<bdi class="text">{}</bdi>', format_html_join("", "{}", inner))


@register.filter
def words(code: object, vocabulary: str) -> str:
    return legible(getattr(wording, vocabulary)(code))


@register.filter
def tag(code: object, vocabulary: str) -> SafeString:
    return format_html(
        '<span class="tag {}">{}</span>', _TONES.get(str(code), "quiet"), words(code, vocabulary)
    )


@register.filter
def when(time: datetime | str, firm: Firm) -> SafeString:
    """In the firm's zone, which it names."""
    exact = time if isinstance(time, str) else time.isoformat()
    return format_html(
        '<time class="whole" datetime="{}">{}</time>', legible(exact), legible(moment(time, firm))
    )


@register.filter
def distance(time: datetime) -> str:
    """How far from now, either way, rounded down."""
    minutes = int(abs((time - clock.now()).total_seconds()) // 60)
    if minutes < 1:
        return "under a minute"
    count, unit = (
        (minutes, "minute")
        if minutes < 120
        else (minutes // 60, "hour")
        if minutes < 72 * 60
        else (minutes // 1440, "day")
    )
    return f"{count} {unit}{pluralize(count)}"


@register.filter
def percent(share: float) -> str:
    return f"{share:.1%}"


@register.simple_tag
def is_demo() -> bool:
    return bool(settings.DEMO)


@register.simple_tag
def scripted_assistants(firm: Firm) -> list[str]:
    return [held.assistant.slug for held in deployments(firm) if llm.is_scripted(held.setup.model)]


@register.inclusion_tag("screens/parts/tabs.html", takes_context=True)
def firm_tabs(context: template.Context) -> dict[str, Any]:
    access = context["request"].access
    return {
        "tabs": links_of(access, context["request"].path)[0],
        "has_portfolio": access.may(Permission.SUPERVISE),
    }


@register.inclusion_tag("screens/parts/section_tabs.html", takes_context=True)
def section_tabs(context: template.Context) -> dict[str, Any]:
    return {"tabs": links_of(context["request"].access, context["request"].path)[1]}
