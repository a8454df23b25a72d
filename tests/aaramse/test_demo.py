from aaramse.demo.seed import FIRMS, seed
from gateway.engine.codes import Decision
from gateway.models import Turn
from ledger.access.firms import find_firm
from ledger.access.models import Person
from ledger.access.scope import firm_scope
from ledger.verification import verify
from supervisors.models import Case
from tests.cast import REFUSED, Api
from tests.service import aaramse


def test_the_demo_seeds_a_varied_history_once_and_its_logins_work(database):
    said = []
    demo, again = seed({}, said.append), seed({}, said.append)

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


def test_the_demo_stays_out_of_a_database_that_was_not_chosen_for_it():
    ran = aaramse("demo", AARAMSE_DATA_DIR="", DATABASE_URL="postgresql:///real?host=/no/such/folder")

    assert (ran.returncode, "DATABASE_URL is set" in ran.stderr) == (2, True)
