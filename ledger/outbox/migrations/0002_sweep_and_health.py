"""Lets beat find the firms that have old notifications, and metrics count the deliveries under way."""

from django.db import migrations

from ledger.access.across import function

PRUNABLE = """
    SELECT id FROM access_firm f WHERE EXISTS (
        SELECT FROM outbox_delivery WHERE firm_id = f.id AND topic = ANY ($1) AND created_at < $2 AND ended_at < $2)
"""


class Migration(migrations.Migration):
    dependencies = [("outbox", "0001_initial")]

    operations = [
        function("aaramse_prunable_firms(text[], timestamptz)", "SETOF uuid", PRUNABLE),
        function(
            "aaramse_unfinished_deliveries()",
            "TABLE (count bigint, due_at timestamptz)",
            "SELECT count(*), min(due_at) FROM outbox_delivery WHERE status = 'sending'",
        ),
    ]
