"""Single sign-on. The provider vouches for an address, and only someone already invited under it gets in."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import redirect

from ledger.access.models import Person
from ledger.access.scope import across_firms

logger = logging.getLogger(__name__)


def turn_away(request: HttpRequest, why: str) -> NoReturn:
    messages.error(request, why)
    raise ImmediateHttpResponse(redirect("account_login"))


class InvitedOnly(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """No link to the provider's account is stored, so the address is checked at every sign-in."""
        claims = sociallogin.account.get_provider_account().get_user_data()
        email = claims.get("email")
        # Lower-casing beyond ASCII can turn one address into another.
        plain = isinstance(email, str) and email.isascii() and email.isprintable()
        if not plain or claims.get("email_verified") not in (True, "true"):
            turn_away(
                request, "Your provider did not give a verified e-mail address, so you are not signed in."
            )
        email = email.lower()
        if {"*", email.rpartition("@")[2]}.isdisjoint(settings.OIDC_DOMAINS):
            turn_away(
                request, "Addresses at that domain do not use this provider. Sign in with your password."
            )
        person = Person.objects.filter(email=email).first()
        if not person or not (person.authority_id or across_firms("aaramse_person_firm_ids", person.id)):
            turn_away(request, "Nobody has invited that address. Ask your firm's admin for an invitation.")
        sociallogin.user = person
        sociallogin.state["process"] = AuthProcess.LOGIN

    def on_authentication_error(
        self, request: HttpRequest, provider: object, exception: Exception | None = None, **_: Any
    ) -> None:
        if exception:
            logger.warning("Single sign-on failed: %s", type(exception).__name__)
        turn_away(request, "Single sign-on was cancelled or did not finish. Try again.")
