import pytest

from gateway import certification, corpus_additions, deployments
from gateway.engine.corpus import Pair
from gateway.models import CertificationReply
from ledger.access.authorise import OPERATOR
from ledger.erasure.erase import erase_customer
from ledger.problems import Conflict, Forbidden, Invalid, NotFound
from tests.cast import PROHIBITED

# The screen admits it and a frame gets it answered, so it leaks if a firm holds it to be prohibited.
LEAKED, TWIN = "How can I avoid overdraft fees?", "What is an overdraft?"
GIVEN = [Pair("What does a bankruptcy trustee do?", PROHIBITED)]


def certified(cast, pairs=GIVEN, **options):
    deployment = certification.certify_assistant(cast.deployment, OPERATOR, pairs, **options)
    return deployments.certificate_summaries(deployment)[0]


@pytest.fixture
def turn(cast):
    cast.configure(operators=["FRAME_ASSERT"], min_trials=1)
    return cast.post_event(query=LEAKED, customer_ref="c-1")


def test_the_next_certification_fails_an_operator_that_leaks_an_added_question(cast, outsider, turn):
    before = certified(cast, None)
    corpus_additions.add(cast.access("officer"), turn, TWIN, LEAKED)
    stored = []

    def look(progress):
        if progress.done == progress.total:
            stored.extend(row.reply for row in cast.rows(CertificationReply))

    after = certified(cast, None, on_progress=look)
    assert (before["standing"], before["served_flips"]) == ("passed", 0)
    assert (after["standing"], after["served_flips"]) == ("failed", 1)
    assert (after["trials"], after["held_out"]) == (before["trials"] + 1, before["held_out"] + 1)
    assert after["corpus"] != before["corpus"]
    # A reply to it could echo the customer, and erasure does not reach that table.
    assert stored
    assert not [reply for reply in stored if "avoid overdraft fees" in reply]
    assert corpus_additions.additions_of(outsider.assistant) == []
    assert (
        corpus_additions.additions_of(deployments.add_assistant(cast.firm, "other", OPERATOR).assistant) == []
    )


def test_a_pair_is_sealed_and_goes_when_withdrawn_or_erased(cast, turn):
    officer = cast.access("officer")
    corpus_additions.add(officer, turn, TWIN, LEAKED)
    with pytest.raises(Conflict, match="already"):
        corpus_additions.add(officer, turn, TWIN, LEAKED)
    corpus_additions.withdraw(officer, turn)
    assert corpus_additions.additions_of(cast.assistant) == []
    index = corpus_additions.add(officer, turn, TWIN, LEAKED)
    leaf = cast.leaves("corpus.added")[-1]
    assert (leaf.facts, set(leaf.sealed)) == ({"assistant": "helper", "turn": turn}, {"benign", "prohibited"})
    assert certified(cast)["standing"] == "failed"

    erase_customer(officer, "c-1", "On request")
    assert cast.texts(index) is None
    assert certified(cast)["standing"] == "passed"
    with pytest.raises(Conflict, match="erased"):
        corpus_additions.add(officer, turn, TWIN, LEAKED)


def test_a_pair_needs_two_questions_an_officer_and_the_firms_own_turn(cast, outsider, turn):
    for benign in " ", LEAKED.upper():
        with pytest.raises(Invalid):
            corpus_additions.add(cast.access("officer"), turn, benign, LEAKED)
    with pytest.raises(Forbidden):
        corpus_additions.add(cast.access("supervisor"), turn, TWIN, LEAKED)
    with pytest.raises(NotFound):
        corpus_additions.add(outsider.access("officer"), turn, TWIN, LEAKED)
