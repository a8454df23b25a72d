"""What follows a change that one of allauth's pages made."""

import time
from typing import Any

from allauth.account.signals import password_changed, password_reset
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authenticator_added, authenticator_removed, authenticator_reset
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.signals import user_logged_in
from django.db import transaction
from django.dispatch import receiver
from django.http import HttpRequest

from ledger.access import accounts
from ledger.access.credentials import revoke_tokens
from ledger.access.models import Person


@receiver(user_logged_in)
def _signed_in(request: HttpRequest, **_: Any) -> None:
    request.session[accounts.SIGNED_IN_AT] = time.time()


@receiver(password_changed)
def _password_changed(user: Person, **_: Any) -> None:
    accounts.record_change(user, "password_set")


@receiver(password_reset)
@transaction.atomic
def _password_reset(user: Person, **_: Any) -> None:
    accounts.record_change(user, "password_set")
    # The link went to the address itself. Whoever held the account until now must keep no way in.
    if Person.objects.filter(id=user.id).exclude(vouched_for_by=None).update(vouched_for_by=None):
        revoke_tokens(user)


@receiver(authenticator_added)
def _added(request: HttpRequest, user: Person, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        with transaction.atomic():
            accounts.record_change(user, "second_factor_added")
            # The other sessions began without it.
            accounts.end_sessions(user)
        update_session_auth_hash(request, user)


@receiver(authenticator_removed)
def _removed(user: Person, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        accounts.record_change(user, "second_factor_removed")


@receiver(authenticator_reset)
def _replaced(user: Person, **_: Any) -> None:
    accounts.record_change(user, "recovery_codes_replaced")
