"""Finding a batch's duplicates must not read a firm's other turns. It counts rows, and times nothing."""

from django.db import connection

from gateway.ingestion.events import Event, Status, ingest
from ledger.access.authorise import OPERATOR
from ledger.access.scope import firm_scope
from tests.cast import event

_READ = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'gateway_turn'"


def take(cast, count):
    receipts = ingest(cast.assistant, OPERATOR, [Event.read(event()) for _ in range(count)])
    assert {receipt.status for receipt in receipts} == {Status.RECORDED}


def test_a_firm_that_is_missing_from_the_statistics_has_none_of_its_turns_read(cast, outsider):
    take(outsider, 2000)
    with outsider.as_owner(guards=True) as owner:
        owner.execute("ANALYZE gateway_turn")
    take(cast, 500)

    with firm_scope(cast.firm), connection.cursor() as cursor:
        [before] = cursor.execute(_READ).fetchone()
        take(cast, 20)
        [after] = cursor.execute(_READ).fetchone()

    assert after - before == 0
