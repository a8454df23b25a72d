"""Assistants' keys and people's tokens: shown once, stored hashed, revocable."""

import hashlib
import secrets

from ledger import clock, direct
from ledger.access.models import Assistant, Firm, Key, Person, Token
from ledger.access.scope import across_firms, firm_scope, rows_in_found_scope
from ledger.append import Draft, append, lock_head
from ledger.problems import Conflict, Invalid
from ledger.proofs.seals import exact_bytes


def _digest(secret: str) -> bytes:
    return hashlib.sha256(exact_bytes(secret)).digest()


def issue_key(assistant: Assistant, actor: str, secret: str | None = None) -> tuple[Key, str]:
    if secret is None:
        secret = f"aar_key_{secrets.token_urlsafe(32)}"
    elif not (secret.isascii() and secret.isprintable()) or " " in secret:
        raise Invalid("A key must be printable ASCII with no spaces.", param="key")
    elif across_firms("aaramse_key_firm_id", _digest(secret)):
        raise Invalid("That key has been used before: choose another.", param="key")
    with firm_scope(assistant.firm_id):
        key = Key.objects.create(
            firm=assistant.firm, assistant=assistant, digest=_digest(secret), created_at=clock.now()
        )
        append(assistant.firm, actor, Draft("key.issued", {"assistant": assistant.slug, "key": str(key.id)}))
    return key, secret


def working_keys(assistant: Assistant) -> list[Key]:
    with firm_scope(assistant.firm_id):
        return list(Key.objects.filter(assistant=assistant, revoked_at=None).order_by("created_at"))


def revoke_key(key: Key, actor: str) -> None:
    with firm_scope(key.firm_id):
        lock_head(key.firm)
        if Key.objects.filter(id=key.id, revoked_at=None).update(revoked_at=clock.now()):
            append(
                key.firm, actor, Draft("key.revoked", {"assistant": key.assistant.slug, "key": str(key.id)})
            )


def rotate_key(key: Key, actor: str) -> tuple[Key, str]:
    """The old key stops as the new one starts, so a key that has leaked never outlives its replacement."""
    with firm_scope(key.firm_id):
        lock_head(key.firm)
        if not Key.objects.filter(id=key.id, revoked_at=None).exists():
            raise Conflict("That key has already been revoked.", param="key_id", code="already_revoked")
        revoke_key(key, actor)
        return issue_key(key.assistant, actor)


def issue_token(person: Person, name: str = "") -> str:
    secret = f"aar_token_{secrets.token_urlsafe(32)}"
    Token.objects.create(person=person, name=name, digest=_digest(secret), created_at=clock.now())
    return secret


def revoke_tokens(person: Person) -> int:
    return Token.objects.filter(person=person, revoked_at=None).update(revoked_at=clock.now())


def holder_of(secret: str) -> Key | Person | None:
    digest = _digest(secret)
    working_key = f"""
        SELECT {direct.columns(Key, Assistant, Firm)} FROM access_key
        JOIN access_assistant ON access_assistant.id = assistant_id
        JOIN access_firm ON access_firm.id = access_key.firm_id
        WHERE digest = %s AND revoked_at IS NULL
    """
    if (rows := rows_in_found_scope("aaramse_key_firm_id", digest, working_key)) is None:
        return Person.objects.filter(is_active=True, token__digest=digest, token__revoked_at=None).first()
    for row in map(iter, rows):
        key = direct.take(Key, row)
        key.assistant = direct.take(Assistant, row)
        key.firm = key.assistant.firm = direct.take(Firm, row)
        return key
    return None
