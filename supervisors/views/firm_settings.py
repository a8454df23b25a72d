"""A firm's zone, its rule on second factors, and how long it keeps text."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access import firms, readers
from ledger.access.authorise import Access, Permission, authorised
from ledger.erasure.models import Retention
from ledger.erasure.retention import PRESETS, count_older, retention_of, set_retention
from ledger.problems import Invalid
from ledger.rest.fields import Fields
from ledger.zones import zone_names
from supervisors.views.pages import address, page, typed

_CUSTOM = "custom"
_MAX_DAYS = 36_600
_PRESETS = {
    "none": ("Keep until erased", "Text can be erased on request at any time, and never expires."),
    "ninety_days": ("90 days", "Text can be erased on request, and is destroyed after 90 days."),
    "five_years": ("Five years", "Erasure is refused for five years. Then the text is destroyed."),
    "six_years": ("Six years", "Erasure is refused for six years. Then the text is destroyed."),
    _CUSTOM: ("Other periods", "Give the days below."),
}
_DAYS = {"keep_days": "Days to refuse erasure", "expire_days": "Days until text is destroyed"}


def _page(
    request: HttpRequest, access: Access, problem: Invalid | None = None, **more: Any
) -> HttpResponseBase:
    retention = retention_of(access.firm)
    days = retention.keep_days, retention.expire_days
    preset = next((name for name, its_days in PRESETS.items() if its_days == days), _CUSTOM)
    draft = {
        "preset": preset,
        "time_zone": access.firm.time_zone,
        "required": access.firm.require_second_factor,
    }
    if preset == _CUSTOM:
        draft |= {"keep_days": str(days[0]), "expire_days": str(days[1] or "")}
    if typed(request, "do") == "save":
        draft["required"] = "require_second_factor" in request.POST
    elif request.method == "POST":
        draft |= {name: typed(request, name) for name in ("preset", *_DAYS)}
    members = readers.described(access, list(readers.people_of(access)))
    context = {
        "zones": zone_names(),
        "without_second_factor": sum(not member.has_second_factor for member in members),
        "retention": retention,
        "presets": [(name, *words) for name, words in _PRESETS.items()],
        "draft": draft,
        "problem": problem,
        **more,
    }
    return page(request, "firm_settings", context, problem.status if problem else 200)


def _proposed(request: HttpRequest) -> Retention:
    preset = Fields(request.POST).choice("preset", _PRESETS)
    if preset is None:
        raise Invalid("Choose how long to keep text.", param="preset")
    if preset != _CUSTOM:
        return Retention(keep_days=PRESETS[preset][0], expire_days=PRESETS[preset][1])
    # Under their labels, so that an error names what is on the screen.
    form = Fields({label: typed(request, name).strip() for name, label in _DAYS.items()})
    keep, expire = _DAYS.values()
    keep_days, expire_days = form.integer(keep, 0, _MAX_DAYS), form.integer(expire, 1, _MAX_DAYS)
    if keep_days is None:
        form.refuse(keep, "is required: give 0 if there is no duty to keep text")
    if expire_days is not None and expire_days < keep_days:
        raise Invalid("Text cannot be destroyed while erasure is still refused.", param=expire)
    return Retention(keep_days=keep_days, expire_days=expire_days)


@authorised(Permission.MANAGE_FIRM)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _page(request, access)


@authorised(Permission.MANAGE_FIRM)
def save(request: HttpRequest, access: Access) -> HttpResponseBase:
    required = "require_second_factor" in request.POST
    try:
        firms.configure_firm(access, time_zone=typed(request, "time_zone"), require_second_factor=required)
    except Invalid as problem:
        return _page(request, access, problem)
    messages.success(request, "The settings are saved.")
    return redirect(address("firm_settings", access))


@authorised(Permission.MANAGE_FIRM)
def review_retention(request: HttpRequest, access: Access) -> HttpResponseBase:
    """Expiry cannot be undone, so what it would destroy is shown first."""
    try:
        proposed = _proposed(request)
    except Invalid as problem:
        return _page(request, access, problem)
    doomed = count_older(access.firm, proposed.expire_days) if proposed.expire_days else 0
    return _page(request, access, proposed=proposed, doomed=doomed)


@authorised(Permission.MANAGE_FIRM)
def confirm_retention(request: HttpRequest, access: Access) -> HttpResponseBase:
    try:
        proposed = _proposed(request)
    except Invalid as problem:
        return _page(request, access, problem)
    set_retention(access, proposed.keep_days, proposed.expire_days)
    messages.success(request, "Retention is set.")
    return redirect(address("firm_settings", access))
