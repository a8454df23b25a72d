"""Opening and closing actions. Each step is an entry."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.db.models import QuerySet

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm, Membership, Person
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.periods import boundary
from ledger.problems import Conflict, Invalid, NotFound
from ledger.proofs.leaves import timestamp
from ledger.reading import texts_of
from reports import wording
from supervisors.patterns.models import Action

MAX_TITLE, MAX_TEXT = 200, 10_000
STATES = ("open", "overdue", "closed")


def actions_of(access: Access) -> QuerySet[Action]:
    """An engineer may not read the log, so sees only those that they own."""
    rows = access.all(Action).select_related("owner")
    return rows if access.may(Permission.READ_LOG) else rows.filter(owner=access.person)


def find_action(access: Access, action_id: UUID) -> Action:
    if action := actions_of(access).filter(id=action_id).first():
        return action
    raise NotFound("There is no such action.")


def actions_in(access: Access, state: str) -> QuerySet[Action]:
    """An overdue action is still open."""
    rows = actions_of(access).filter(closed_at__isnull=state != "closed")
    return rows.filter(due_at__lt=clock.now()) if state == "overdue" else rows


def owners(access: Access) -> list[Person]:
    members = access.all(Membership).values("person")
    return list(Person.objects.filter(id__in=members, is_active=True).order_by("email"))


def deadline(firm: Firm, value: str) -> datetime:
    """A date lasts until its final second in the firm's zone."""
    due_at = boundary("due", value, firm.zone, is_end=True)
    if due_at is None:
        raise Invalid("Give the date by which it is due.", param="due")
    return due_at if ":" in value else due_at - timedelta(seconds=1)


def open_action(
    access: Access,
    title: str,
    owner: str,
    due_at: datetime,
    *,
    detail: str = "",
    topic: str = "",
    pattern: str = "",
) -> Action:
    """`owner` is the e-mail address of one of the firm's people."""
    access.require(Permission.WORK_CASES)
    if not title.strip() or len(title) > MAX_TITLE:
        raise Invalid(f"Say what is to be done, in at most {MAX_TITLE} characters.", param="title")
    if len(detail) > MAX_TEXT:
        raise Invalid(f"The detail is over {MAX_TEXT:,} characters.", param="detail")
    if topic and topic not in wording.topic.words:
        raise Invalid(f"topic must be one of {', '.join(wording.topic.words)}.", param="topic")
    if due_at <= clock.now():
        raise Invalid("The due date has already passed.", param="due")
    with firm_scope(access.firm):
        lock_head(access.firm)
        person = next((one for one in owners(access) if one.email.lower() == owner.strip().lower()), None)
        if person is None:
            raise Invalid("The owner must be one of this firm's people.", param="owner")
        id = uuid4()
        facts = {
            "action": str(id),
            "owner": person.actor,
            "due_at": timestamp(due_at),
            "topic": topic or None,
        }
        texts = {"title": title} | ({"detail": detail} if detail.strip() else {})
        entry = append(access.firm, access.actor, Draft("action.opened", facts, texts))
        return Action.objects.create(
            id=id,
            firm=access.firm,
            index=entry.index,
            owner=person,
            due_at=due_at,
            topic=topic,
            pattern=pattern,
            opened_by=access.person,
            opened_at=entry.time,
        )


def close_action(access: Access, action_id: UUID, outcome: str, note: str) -> Action:
    access.require(Permission.WORK_CASES)
    with firm_scope(access.firm):
        lock_head(access.firm)
        action = access.get(Action, id=action_id)
        if action.closed_at:
            raise Conflict("This action has already been closed.", code="already_closed")
        if outcome not in Action.Outcome.values:
            raise Invalid("Say whether it was done or dropped.", param="outcome")
        if not note.strip() or len(note) > MAX_TEXT:
            raise Invalid(
                f"Say what was done, or why it was dropped, in at most {MAX_TEXT:,} characters.", param="note"
            )
        draft = Draft("action.closed", {"action": str(action.id), "outcome": outcome}, {"note": note})
        entry = append(access.firm, access.actor, draft)
        action.outcome, action.closed_by = outcome, access.person
        action.closed_at, action.close_index = entry.time, entry.index
        action.save()
    return action


def words_of(firm: Firm, actions: Iterable[Action]) -> dict[UUID, dict[str, str]]:
    """Each one's `title`, `detail` and `note`, until they expire. They are the firm's own, so no read is logged."""
    places = {action.id: (action.index, action.close_index or action.index) for action in actions}
    texts = texts_of(firm, {index for pair in places.values() for index in pair})
    return {id: texts.get(opened, {}) | texts.get(closed, {}) for id, (opened, closed) in places.items()}
