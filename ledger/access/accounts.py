"""What people do to their own accounts. Each change is an entry in the log of every firm that they can reach."""

from uuid import UUID

from django.db import transaction
from django.db.models import F

from ledger import clock
from ledger.access.credentials import issue_token
from ledger.access.models import Person, Token
from ledger.access.scope import across_firms, load_firm
from ledger.append import Draft, append
from ledger.problems import Conflict, Invalid, NotFound

# A session's key.
SIGNED_IN_AT = "signed_in_at"
MAX_TOKENS = 50


@transaction.atomic
def tell_firms(person: Person, actor: str, draft: Draft) -> None:
    """Firms come in the order of their ids, so two callers cannot deadlock. Call it before locking any row."""
    for (firm_id,) in across_firms("aaramse_person_firm_ids", person.id):
        append(load_firm(firm_id), actor, draft)


def record_change(person: Person, change: str) -> None:
    tell_firms(person, person.actor, Draft("account.changed", {"person": person.actor, "change": change}))


def end_sessions(person: Person) -> None:
    Person.objects.filter(id=person.id).update(session_epoch=F("session_epoch") + 1)
    person.refresh_from_db(fields=["session_epoch"])


def working_tokens(person: Person) -> list[Token]:
    return list(Token.objects.filter(person=person, revoked_at=None).order_by("-created_at"))


@transaction.atomic
def make_token(person: Person, name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= 80 or not name.isprintable():
        raise Invalid("Name the token in one line of at most 80 characters.", param="name")
    if len(working_tokens(person)) >= MAX_TOKENS:
        raise Conflict(f"You already have {MAX_TOKENS} tokens. Revoke one first.")
    record_change(person, "token_made")
    return issue_token(person, name)


@transaction.atomic
def revoke_token(person: Person, id: UUID) -> None:
    record_change(person, "token_revoked")
    if not Token.objects.filter(id=id, person=person, revoked_at=None).update(revoked_at=clock.now()):
        raise NotFound("There is no such token. It may have been revoked already.")
