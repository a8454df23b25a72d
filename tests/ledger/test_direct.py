"""The plain-SQL paths give what the ORM would, and keep firms apart."""

from datetime import UTC, datetime

import pytest
from django.db import connection
from django.db.transaction import TransactionManagementError

from gateway.deployments import deployment_of
from gateway.models import Deployment
from ledger import bulk
from ledger.access.credentials import holder_of, issue_key
from ledger.access.models import Firm, Key
from ledger.access.scope import firm_scope, rows_in_found_scope, rows_in_scope
from ledger.append import lock_head
from ledger.models import Log

FIRMS = "SELECT id FROM access_firm"


def values(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def test_a_key_a_deployment_and_a_head_read_as_the_orm_reads_them(cast):
    key, secret = issue_key(cast.assistant, "operator")
    holder, deployment = holder_of(secret), deployment_of(cast.assistant)
    with firm_scope(cast.firm):
        assert values(holder) == values(Key.objects.get(id=key.id))
        assert values(deployment) == values(Deployment.objects.get(assistant=cast.assistant))
        assert values(lock_head(cast.firm)) == values(Log.objects.get())
        for row in (holder, deployment):
            assert values(row.assistant) == values(cast.assistant)
            assert values(row.firm) == values(row.assistant.firm) == values(Firm.objects.get())


def test_a_scoped_query_sees_one_firm_and_leaves_no_scope_behind(cast, outsider):
    assert rows_in_scope(cast.firm.id, FIRMS) == [(cast.firm.id,)]
    assert not Firm.objects.exists()
    with firm_scope(outsider.firm):
        assert rows_in_scope(cast.firm.id, FIRMS) == [(cast.firm.id,)]
        assert Firm.objects.get() == outsider.firm


def test_a_query_under_a_found_scope_sees_that_firm_and_leaves_no_scope_behind(cast, outsider):
    key, _ = issue_key(cast.assistant, "operator")
    query = f"{FIRMS} WHERE %s IS NOT NULL"

    def seen(digest):
        return rows_in_found_scope("aaramse_key_firm_id", digest, query)

    assert (seen(key.digest), seen(b"unknown")) == ([(cast.firm.id,)], None)
    assert not Firm.objects.exists()
    with firm_scope(outsider.firm):
        assert (seen(key.digest), seen(b"unknown")) == ([(cast.firm.id,)], None)
        assert Firm.objects.get() == outsider.firm


def test_the_head_cannot_be_locked_outside_a_transaction(cast):
    with pytest.raises(TransactionManagementError):
        lock_head(cast.firm)


def test_every_kind_of_column_comes_back_as_it_went_in(cast):
    columns = {"n": "bigint", "raw": "bytea", "words": "text", "at": "timestamptz", "flag": "boolean"}
    rows = [
        (-(2**63), bytes(range(256)), 'NULL, "{£}" \\ 😀 %s', datetime(1970, 1, 1, 0, 0, 0, 1, UTC), True),
        (1, b"", "", datetime(9998, 12, 31, tzinfo=UTC), False),
        (None, None, None, None, None),
    ]
    with firm_scope(cast.firm), connection.cursor() as cursor:
        kinds = ", ".join(map(" ".join, columns.items()))
        cursor.execute(f"CREATE TEMP TABLE kinds (firm_id uuid, {kinds}) ON COMMIT DROP")
        bulk.insert(cast.firm, bulk.Rows("kinds", columns, rows))
        cursor.execute("SELECT * FROM kinds ORDER BY n")
        assert cursor.fetchall() == [(cast.firm.id, *row) for row in rows]
        cursor.execute("SELECT %s::bytea[]", [bulk.bytea_array([bytes(range(256)), b""])])
        assert cursor.fetchone() == ([bytes(range(256)), b""],)
