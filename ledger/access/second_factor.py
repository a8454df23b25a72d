"""Authenticator apps (TOTP) and recovery codes: who needs one, how their secrets are kept, and losing one."""

from base64 import urlsafe_b64encode
from uuid import UUID

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, InvalidToken
from django.db import transaction
from django.utils.crypto import salted_hmac

from ledger.access import accounts, people
from ledger.access.authorise import Access
from ledger.access.models import Person
from ledger.access.scope import across_firms, firm_scope
from ledger.append import Draft
from ledger.problems import Conflict


def _cipher() -> Fernet:
    """Its key derives from the secret key, which is not in the database."""
    return Fernet(urlsafe_b64encode(salted_hmac("aaramse.second_factor", "", algorithm="sha256").digest()))


class Encrypting(DefaultMFAAdapter):  # type: ignore[misc]
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is wrong, or has been used. Try the next one."
    }

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            raise Conflict(
                "Your second factor cannot be read, because the service's secret key has changed. "
                "Ask your admin, or whoever runs this service, to reset it."
            ) from None


def is_required(person: Person) -> bool:
    """By their authority, or by any firm in which they hold a role."""
    if person.authority:
        return person.authority.require_second_factor
    return bool(across_firms("aaramse_second_factor_firm_ids", person.id))


def is_set_up(person: Person) -> bool:
    return bool(Authenticator.objects.filter(user=person, type=Authenticator.Type.TOTP).exists())


def recovery_codes_left(person: Person) -> int:
    codes = Authenticator.objects.filter(user=person, type=Authenticator.Type.RECOVERY_CODES).first()
    return len(codes.wrap().get_unused_codes()) if codes else 0


@transaction.atomic
def reset(person: Person, actor: str) -> None:
    """The lost phone may be signed in, so their sessions end too."""
    accounts.tell_firms(person, actor, Draft("person.reset", {"person": person.actor}))
    if not Authenticator.objects.filter(user=person).delete()[0]:
        raise Conflict(f"{person.email} has no second factor to reset.")
    accounts.end_sessions(person)


def reset_for_member(access: Access, id: UUID) -> Person:
    with firm_scope(access.firm):
        person = people.locked_member(access, id)
        if person == access.caller:
            raise Conflict("Change your own second factor on your account page, or ask another admin.")
        if people.belongs_elsewhere(person, access.firm):
            raise Conflict(
                f"The second factor of {person.email} also guards another organisation, "
                "so only whoever runs this service can reset it."
            )
        reset(person, access.actor)
    return person
