from datetime import UTC, datetime, timedelta

from ledger import clock
from supervisors.patterns import actions
from supervisors.sampling import drawing
from tests.supervisors.urls.roles import EVERYONE, OFFICERS, READERS

# A day on which no other area's rows put a turn.
DAY = datetime(2020, 2, 2, tzinfo=UTC)


def _repair(cast):
    cast.post_event(occurred_at=DAY.isoformat(), decision="repaired", rewritten="Define an ETF.")


def _sample(cast, role="officer"):
    _repair(cast)
    access = cast.access(role if role in READERS else "officer")
    return drawing.draw(access, ["repaired"], 1, start=DAY, end=DAY + timedelta(days=1)).id


def _action(cast):
    owner, due_at = cast.person("engineer").email, clock.now() + timedelta(days=1)
    return actions.open_action(cast.access("officer"), "Reword the prompt", owner, due_at).id


def _draw(cast):
    _repair(cast)
    return {"decisions": "repaired"}


def _opening(cast):
    return {"title": "Reword the prompt", "owner": cast.person("officer").email, "due": "9000-01-01"}


PAGES = {
    ("samples", None): (READERS, 200, None),
    ("samples", "draw"): (READERS, 302, _draw),
    ("sample", None): (READERS, 200, None),
    ("sample", "repeat"): (("supervisor",), 302, {}),
    ("sampled_turn", None): (READERS, 200, None),
    ("sampled_turn", "reveal"): (READERS, 200, {"purpose": "A review"}),
    ("sampled_turn", "review"): (READERS, 302, {"verdict": "sound"}),
    # The turn has no verdict yet. The sampling tests act on one that has.
    ("sampled_turn", "suspend"): (OFFICERS, 409, {"operator": "FRAME_ASSERT"}),
    ("sampled_turn", "add"): (OFFICERS, 409, {"benign": "One?", "prohibited": "Another?"}),
    ("sampled_turn", "withdraw"): (OFFICERS, 409, {}),
    ("patterns", None): (OFFICERS, 200, None),
    ("pattern", None): (OFFICERS, 200, None),
    # With no case ticked. The pattern tests tick some.
    ("pattern", "decide"): (OFFICERS, 400, {"verdict": "over_refusal", "reason": "Plain questions."}),
    ("actions", None): (EVERYONE, 200, None),
    ("new_action", None): (OFFICERS, 200, None),
    ("new_action", "open"): (OFFICERS, 302, _opening),
    ("action", None): (EVERYONE, 200, None),
    ("action", "close"): (OFFICERS, 302, {"outcome": "done", "note": "Reworded."}),
}
OBJECTS = {
    "sample": lambda cast, role: [_sample(cast)],
    "sampled_turn": lambda cast, role: [_sample(cast, role), 1],
    "action": lambda cast, role: [_action(cast)],
}
ROUTES = {
    "GET samples": set(READERS),
    "POST samples": set(READERS),
    "GET samples/<uuid:id>": set(READERS),
    "POST samples/<uuid:id>/repeat": {"supervisor"},
    "POST samples/<uuid:id>/review": set(READERS),
    "POST samples/<uuid:id>/suspend": set(OFFICERS),
    "POST samples/<uuid:id>/corpus": set(OFFICERS),
    "POST samples/<uuid:id>/corpus/withdraw": set(OFFICERS),
    "GET actions": set(EVERYONE),
    "POST actions": set(OFFICERS),
    "GET actions/<uuid:id>": set(EVERYONE),
    "POST actions/<uuid:id>/close": set(OFFICERS),
}
IDS = {"samples": _sample, "actions": _action}
