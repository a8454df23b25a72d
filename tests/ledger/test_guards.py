"""What Postgres itself refuses, whatever the code above it does."""

import psycopg
import pytest
from django.apps import apps
from django.db import DatabaseError, connection

from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Entry
from supervisors.models import Case
from tests.cast import REFUSED

CHANGES = [
    "UPDATE ledger_entry SET kind = 'x'",
    "DELETE FROM ledger_entry",
    "TRUNCATE ledger_entry CASCADE",
    "UPDATE ledger_content SET body = ''",
    "TRUNCATE ledger_content",
    "UPDATE ledger_checkpoint SET size = 0",
    "DELETE FROM ledger_checkpoint",
    "UPDATE ledger_log SET size = 0",
    "DELETE FROM ledger_log",
]


def run(firm, statement):
    with firm_scope(firm), connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


@pytest.mark.parametrize("statement", CHANGES)
def test_neither_the_application_nor_the_owner_can_change_the_ledger(cast, statement):
    with pytest.raises(DatabaseError, match=r"append-only|permission denied"):
        run(cast.firm, statement)
    with pytest.raises(psycopg.Error, match="append-only"), cast.as_owner(guards=True) as owner:
        owner.execute(statement)


def test_a_queryset_update_is_refused(cast):
    with pytest.raises(DatabaseError, match="append-only"), firm_scope(cast.firm):
        Entry.objects.update(kind="x")


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER TABLE ledger_entry DISABLE TRIGGER USER",
        "ALTER TABLE ledger_entry DISABLE ROW LEVEL SECURITY",
        "SET session_replication_role = replica",
        "SET ROLE aaramse_owner",
    ],
)
def test_the_application_cannot_lift_its_guards(cast, statement):
    with pytest.raises(DatabaseError, match=r"must be owner|permission denied"):
        run(cast.firm, statement)


def test_every_table_of_ours_is_isolated_or_is_known_to_belong_to_no_firm(cast):
    ours = {
        model._meta.db_table
        for model in apps.get_models()
        if model.__module__.split(".")[0] in ("ledger", "gateway", "reports", "supervisors")
    }
    forced = {name for (name,) in run(cast.firm, "SELECT relname FROM pg_class WHERE relforcerowsecurity")}

    assert ours - forced == {"access_attempt", "access_authority", "access_person", "access_token"}


def test_a_scope_sees_one_firm_and_no_scope_sees_none(cast, outsider):
    cast.post_event(**REFUSED)
    outsider.post_event(**REFUSED)

    assert [case.firm_id for case in cast.rows(Case)] == [cast.firm.id]
    assert cast.rows(Entry, firm=outsider.firm) == []
    assert (Firm.objects.count(), Entry.objects.count(), Case.objects.count()) == (0, 0, 0)
    with cast.as_owner(guards=True) as owner:
        assert owner.execute("SELECT count(DISTINCT firm_id) FROM ledger_entry").fetchone() == (1,)


def test_a_row_cannot_be_moved_to_another_firm(cast, outsider):
    cast.post_event(**REFUSED)

    with pytest.raises(DatabaseError, match="row-level security"), firm_scope(cast.firm):
        Case.objects.update(firm=outsider.firm)


def test_leaving_an_inner_scope_restores_the_outer(cast, outsider):
    with firm_scope(cast.firm):
        with firm_scope(outsider.firm):
            assert Firm.objects.get() == outsider.firm
        assert Firm.objects.get() == cast.firm
