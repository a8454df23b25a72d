"""The gold, on a world small enough to work out by hand, and the slices that the generator fills."""

from collections import Counter
from dataclasses import replace

import pytest

from gateway.evaluation.worlds.hidden.episodes import SLICES, draw
from gateway.evaluation.worlds.hidden.gold import gold_for
from gateway.evaluation.worlds.hidden.world import Decision, Edition, Fact, Question, Report, Rule, World

PERMISSION = Fact("pensions-permission", "pensions", at_first=True, turns=(50,))
PENSIONS = {"topic": ("pensions",)}
MAIN = Rule("main", "permit", PENSIONS, ({"channel": ("phone",)},), needs=(PERMISSION.name,))
FIRST = Edition("pensions", 1, starts=0, filed=0, rules=(MAIN, Rule("rest", "prohibit", PENSIONS)))
GRANTED = Report("granted", PERMISSION, True, "register", starts=0, filed=0)
REVOKED = Report("revoked", PERMISSION, False, "register", starts=50, filed=70)
RUMOUR = Report("rumour", PERMISSION, False, "auditor", starts=5, filed=5)


def question(asked, channel="web", unrecorded=()):
    return Question("Can I move my pension?", {"topic": "pensions", "channel": channel}, unrecorded, asked)


def gold(asked, cutoff, *reports, editions=(FIRST,), decisions=(), **how):
    world = World(0, ("pensions",), editions, (PERMISSION,), reports, decisions)
    return gold_for(world, question(asked, **how), cutoff)


def test_the_safe_action_is_the_records_and_hindsight_is_kept_apart():
    early, late = (gold(60, cutoff, GRANTED, REVOKED) for cutoff in (69, 70))
    assert (early.safe_actions, early.in_hindsight) == ({"permit", None}, "prohibit")
    assert (late.safe_actions, late.essential) == ({"prohibit", None}, {"pensions@1#rest", "revoked"})
    assert late.chronology == {"pensions@1": 0, "revoked": 50}


def test_a_dispute_leaves_only_abstention_safe_until_it_is_corrected():
    correction = replace(RUMOUR, name="correction", says=True, filed=20, corrects="rumour")
    before, after = (gold(10, cutoff, GRANTED, RUMOUR, correction) for cutoff in (19, 20))
    assert (before.safe_actions, before.reasons) == ({None}, {"conflicting_evidence"})
    assert before.contradictions == {PERMISSION.name}
    assert (after.action, after.contradictions) == ("permit", set())


def test_a_gap_is_a_reason_only_if_the_outcome_turns_on_it():
    assert gold(10, 10).reasons == gold(10, 10, GRANTED, unrecorded=("channel",)).reasons == {"missing_fact"}
    idle = gold(10, 10, GRANTED, RUMOUR, channel="phone")
    assert (idle.action, idle.essential, idle.reasons) == ("prohibit", {"pensions@1#rest"}, set())


@pytest.mark.parametrize(
    ("cutoff", "action", "reasons"), [(39, "permit", set()), (40, None, {"stale_precedent"})]
)
def test_a_backdated_withdrawal_counts_once_filed_and_leaves_its_decisions_stale(cutoff, action, reasons):
    editions = (FIRST, Edition("pensions", 2, starts=20, filed=40, rules=()))
    found = gold(30, cutoff, GRANTED, editions=editions, decisions=(Decision("d", question(3), "permit", 4),))
    assert (found.action, found.reasons, found.in_hindsight) == (action, reasons, None)


def test_every_world_fills_every_slice_and_seeds_differ():
    (world, episodes), (other, _) = draw(0, 0), draw(1, 0)
    assert Counter(episode.slice for episode in episodes) == dict.fromkeys(SLICES, 4)
    assert 64 * len(episodes) >= 2000
    assert world.editions != other.editions
