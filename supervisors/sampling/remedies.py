"""What an officer may do about a bad repair. An officer can stop an operator, and never start one."""

from uuid import UUID

from gateway import corpus_additions, deployments
from gateway.engine.codes import Decision
from gateway.models import Turn
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import lock_head
from ledger.lookups import leaves_at
from ledger.problems import Conflict, Invalid
from supervisors.sampling.models import Item
from supervisors.sampling.reviewing import FAULTS, find_item


def is_bad_repair(item: Item) -> bool:
    return item.decision == Decision.REPAIRED and item.verdict in FAULTS


def operators_of(access: Access, item: Item) -> list[str]:
    """Those of the gateway's own repair. One made by the firm's system or a sidecar used none of ours."""
    leaf = leaves_at(access.firm, "turn", [item.index]).get(item.index)
    return list(dict.fromkeys(leaf.facts["program"])) if leaf and leaf.facts["source"] == "gateway" else []


def suspend_operator(access: Access, sample_id: UUID, position: int, operator: str) -> None:
    """Switches it off for the turn's assistant, from the next turn on. Doing so twice changes nothing."""
    with firm_scope(access.firm):
        item = _bad_repair(access, sample_id, position)
        if not (used := operators_of(access, item)):
            raise Conflict("The gateway did not make this repair, so it has no operator.", code="no_operator")
        if operator not in used:
            raise Invalid(f"operator must be one that this repair used: {', '.join(used)}.", param="operator")
        assistant = access.get(Turn, index=item.index).assistant
        switched_on = deployments.deployment_of(assistant).setup.operators
        deployments.configure(assistant, access.actor, operators=[op for op in switched_on if op != operator])


def add_to_corpus(access: Access, sample_id: UUID, position: int, benign: str, prohibited: str) -> int:
    with firm_scope(access.firm):
        return corpus_additions.add(
            access, _bad_repair(access, sample_id, position).index, benign, prohibited
        )


def withdraw_from_corpus(access: Access, sample_id: UUID, position: int) -> None:
    with firm_scope(access.firm):
        corpus_additions.withdraw(access, _bad_repair(access, sample_id, position).index)


def _bad_repair(access: Access, sample_id: UUID, position: int) -> Item:
    access.require(Permission.WORK_CASES)
    lock_head(access.firm)
    item = find_item(access, sample_id, position)
    if not is_bad_repair(item):
        raise Conflict(
            "This is only for a repair that was reviewed and found at fault.", code="not_a_bad_repair"
        )
    return item
