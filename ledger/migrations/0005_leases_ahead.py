"""Lets the sweep find a lease that was taken before the clock stepped back. The earlier function stays."""

from django.db import migrations

from ledger.access.across import function

# The arguments are the time, and `leases.horizon`.
DUE_JOBS = """
    SELECT firm_id, id FROM ledger_job WHERE ended_at IS NULL AND (due_at <= $1 OR due_at > $2)
    ORDER BY due_at LIMIT 500
"""


class Migration(migrations.Migration):
    dependencies = [("ledger", "0004_sweeps_and_health")]

    operations = [
        function("aaramse_due_jobs(timestamptz, timestamptz)", "TABLE (firm_id uuid, id uuid)", DUE_JOBS)
    ]
