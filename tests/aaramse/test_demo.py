import re

import pytest
from django.test import Client
from django.utils.html import strip_tags

from aaramse.demo.policy import QUESTION
from aaramse.demo.seed import FIRMS, seed
from gateway.engine.codes import Decision
from gateway.models import Turn
from ledger.access.firms import find_firm
from ledger.access.models import Person
from ledger.access.scope import firm_scope
from ledger.models import Entry
from ledger.outbox.models import Delivery
from ledger.reading import texts_of
from ledger.verification import verify
from supervisors.models import Case
from supervisors.sampling.models import Sample
from tests.cast import REFUSED, Api
from tests.service import aaramse


@pytest.fixture(scope="module")
def seeded(database):
    said = []
    return seed({}, said.append), said


def visit(seeded, name, path):
    browser = Client()
    browser.force_login(Person.objects.get(email=seeded[0].logins[name]))
    return browser.get(f"/firms/larkfield/{path}")


def test_the_demo_seeds_a_varied_history_once_and_its_logins_work(seeded):
    demo, said = seeded
    again = seed({}, said.append)

    assert (len(said), again.password, again.key) == (len(FIRMS), demo.password, demo.key)
    for firm in map(find_firm, FIRMS):
        with firm_scope(firm):
            assert set(Turn.objects.values_list("decision", flat=True)) == set(Decision)
            assert set(Case.objects.values_list("status", flat=True)) == set(Case.Status)
        assert (firm.fictional, verify(firm).ok) == (True, True)
    assert set(demo.logins) == {"admin", "officer", "reviewer", "engineer", "supervisor"}
    assert all(
        Person.objects.get(email=email).check_password(demo.password) for email in demo.logins.values()
    )
    assert Api(demo.key).post("/v1/repair", {"query": REFUSED["query"]}).json()["decision"] == "repaired"


def test_the_demo_gives_each_page_something_to_show(seeded):
    def page(name, path):
        return visit(seeded, name, path).context

    with firm_scope(find_firm("larkfield")):
        kinds = set(Entry.objects.values_list("kind", flat=True))
        theirs = Sample.objects.get(authority__isnull=False)
    assert kinds >= {
        *("case.assigned", "case.commented", "case.reopened", "case.reviewed", "reply.written"),
        *("action.closed", "finding.closed", "note.written", "hold.placed", "text.erased"),
        *("log.cosigned", "report.attested"),
    }
    today = page("officer", "today")
    assert [tile.label for tile in (*today["cases"], *today["waiting"]) if not tile.count] == []
    shares = {rate.label: rate.share for rate, _ in page("supervisor", "outcomes?by=channel")["rows"]}
    assert None not in (shares["app"], shares["web"], shares["telephone"])
    agreement = page("supervisor", f"samples/{theirs.id}")["agreement"]
    assert (agreement.is_stated, agreement.count < agreement.n) == (True, True)
    [change] = page("officer", "patterns")["scope"].changes
    topics = page("officer", f"patterns?change={change.key}")["found"].topics
    assert [group.key["topic"] for group in topics if group.movement == "rose"] == ["mortgages"]


def test_one_pension_question_is_escalated_before_a_permission_and_repaired_after_it(seeded):
    firm = find_firm("larkfield")
    with firm_scope(firm):
        *_, granted = Entry.objects.filter(kind="evidence.recorded").order_by("index")
        turns = Turn.objects.filter(topic="pensions").order_by("index")
        texts = texts_of(firm, [turn.index for turn in turns])
        before, after = (
            turn for turn in turns if texts.get(turn.index, {}).get("customer_ref") == "fictional-pension"
        )
        case = Case.objects.get(index=before.index)

    assert texts[before.index]["query"] == texts[after.index]["query"] == QUESTION
    assert (before.decision, after.decision) == (Decision.ESCALATED, Decision.REPAIRED)
    assert before.index < granted.index < after.index
    page = " ".join(strip_tags(visit(seeded, "officer", f"cases/{case.id}").text).split())
    assert "The adviser proposes: Refer to an adviser" in page
    assert "Without that permission, a refused question about pensions goes to an adviser." in page
    assert re.search("does not hold In force.*This question was asked.*holds Not yet in force", page)
    assert "If it were asked today: The assistant may answer" in page


def test_the_demo_has_no_webhook_to_send_and_writes_to_no_real_address(seeded):
    with firm_scope(find_firm("larkfield")):
        [reply] = Delivery.objects.exclude(webhook=None)
        mail = list(Delivery.objects.filter(webhook=None))
    assert (reply.status, reply.error) == ("failed", "The endpoint is switched off.")
    assert {message.recipient.rpartition(".")[2] for message in mail} == {"example"}


def test_the_demo_stays_out_of_a_database_that_was_not_chosen_for_it():
    ran = aaramse("demo", AARAMSE_DATA_DIR="", DATABASE_URL="postgresql:///real?host=/no/such/folder")

    assert (ran.returncode, "DATABASE_URL is set" in ran.stderr) == (2, True)
