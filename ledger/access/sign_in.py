"""Sign-in is django-allauth's. Nobody signs up: people are added by an operator or an administrator."""

import logging
import time
from ipaddress import IPv6Address, ip_address
from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.core import context
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from ledger.access.accounts import SIGNED_IN_AT
from ledger.access.models import Person

logger = logging.getLogger(__name__)


class InvitedOnly(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: str) -> str:
        """allauth's own key holds the Host header, which would give each host name and port its own count."""
        return credentials.get("email", credentials.get("username", "")).lower()

    def get_reset_password_from_key_url(self, key: str) -> str:
        """At the configured address, whatever host the request named."""
        return _link(*key.split("-", 1))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """An error page would tell a stranger that the address has an account."""
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.error("Mail about an account was not sent: %s", type(error).__name__)

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        """Someone who has only just signed in is not asked again."""
        since = time.time() - context.request.session.get(SIGNED_IN_AT, 0)
        return bool(
            since > app_settings.REAUTHENTICATION_TIMEOUT
            and super().is_reauthentication_required(app=app, **options)
        )

    def get_reauthentication_methods(self, user: Person) -> list[dict[str, str]]:
        """With single sign-on alone there is nothing to ask for, so they sign out and in again."""
        again = {"id": "sign_in_again", "description": "Sign in again", "url": reverse("account_logout")}
        return super().get_reauthentication_methods(user) or [again]


def client_address(request: HttpRequest) -> str:
    """The nearest hop that is not one of our proxies. Anything before it is the client's own claim."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    nearest = "0.0.0.0"
    for hop in map(str.strip, reversed(hops)):
        # Some proxies add the port: 203.0.113.7:4711 or [2001:db8::7]:4711.
        host = (
            hop[1:].partition("]")[0]
            if hop[:1] == "["
            else hop.partition(":")[0]
            if hop.count(":") == 1
            else hop
        )
        try:
            address = ip_address(host)
        except ValueError:
            break
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        nearest = str(address)
        if not any(address in network for network in settings.TRUSTED_PROXIES):
            break
    return nearest


def password_link(person: Person) -> str:
    """It works once, for three days."""
    return _link(user_pk_to_url_str(person), default_token_generator.make_token(person))


def _link(person_id: str, key: str) -> str:
    path = reverse("account_reset_password_from_key", kwargs={"uidb36": person_id, "key": key})
    return f"{settings.BASE_URL}{path}"
