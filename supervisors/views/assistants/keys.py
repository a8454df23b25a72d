"""An assistant's keys, and the snippets that use one."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.assistants import find_key
from gateway.deployments import find_deployment
from gateway.models import Deployment
from ledger import clock
from ledger.access import credentials
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.models import Key
from supervisors.rollout import last_uses
from supervisors.views.assistants.frame import assistant_page
from supervisors.views.assistants.snippets import snippets
from supervisors.views.pages import address, typed


@authorised(Permission.MANAGE_ASSISTANTS)
def show(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    deployment = find_deployment(access.firm, slug)
    used = last_uses(deployment)
    context = {
        "keys": [(key, used.get(key.actor)) for key in credentials.working_keys(deployment.assistant)],
        "snippets": snippets(settings.BASE_URL, deployment.setup, "YOUR_KEY", clock.now()),
    }
    return assistant_page(request, access, deployment, "keys", context)


def shown_once(request: HttpRequest, access: Access, deployment: Deployment, secret: str) -> HttpResponseBase:
    """The answer to the POST itself: a redirect would need the secret stored somewhere."""
    context = {
        "secret": secret,
        "snippets": snippets(settings.BASE_URL, deployment.setup, secret, clock.now()),
    }
    return assistant_page(request, access, deployment, "new_key", context)


@authorised(Permission.MANAGE_ASSISTANTS)
def issue(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    deployment = find_deployment(access.firm, slug)
    return shown_once(
        request, access, deployment, credentials.issue_key(deployment.assistant, access.actor)[1]
    )


@authorised(Permission.MANAGE_ASSISTANTS)
def rotate(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    deployment = find_deployment(access.firm, slug)
    _, secret = credentials.rotate_key(_posted_key(request, access, deployment), access.actor)
    return shown_once(request, access, deployment, secret)


@authorised(Permission.MANAGE_ASSISTANTS)
def revoke(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    key = _posted_key(request, access, find_deployment(access.firm, slug))
    credentials.revoke_key(key, access.actor)
    messages.success(request, f"The key {str(key.id)[:8]} no longer works.")
    return redirect(address("assistant_keys", access, slug))


def _posted_key(request: HttpRequest, access: Access, deployment: Deployment) -> Key:
    return find_key(access, deployment.assistant, typed(request, "key_id"))
