"""Lets beat find a delivery that was queued or held before the clock stepped back. The earlier function stays."""

from django.db import migrations

from ledger.access.across import function

# The arguments are the time, and `leases.horizon`.
DUE_LANES = """
    SELECT DISTINCT firm_id, webhook_id FROM outbox_delivery
    WHERE status = 'sending' AND (due_at <= $1 OR error = '')
        AND (held_until IS NULL OR held_until <= $1 OR held_until > $2)
"""


class Migration(migrations.Migration):
    dependencies = [("outbox", "0002_sweep_and_health")]

    operations = [
        function(
            "aaramse_due_lanes(timestamptz, timestamptz)", "TABLE (firm_id uuid, webhook_id uuid)", DUE_LANES
        )
    ]
