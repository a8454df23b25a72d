"""Lets beat find the firms that have reports to start, schedules to end or abandoned reports to fail."""

from django.db import migrations

FUNCTION = """
CREATE FUNCTION aaramse_reporting_firms(timestamptz) RETURNS SETOF uuid LANGUAGE sql STABLE SECURITY DEFINER
SET search_path = public, pg_temp AS $$
    SELECT firm_id FROM schedules_schedule s WHERE ended_at IS NULL AND (
        (NOT paused AND next_due <= $1)
        OR (authority_id IS NOT NULL AND NOT EXISTS (
            SELECT FROM access_grant g WHERE g.firm_id = s.firm_id AND g.authority_id = s.authority_id
                AND g.starts_at <= $1 AND (g.ends_at IS NULL OR g.ends_at > $1))))
    UNION SELECT firm_id FROM reports_report r WHERE status = 'pending'
        AND NOT EXISTS (SELECT FROM ledger_job j WHERE j.id = r.job AND j.ended_at IS NULL)
$$
"""


class Migration(migrations.Migration):
    dependencies = [("schedules", "0001_initial"), ("reports", "0001_initial"), ("ledger", "0001_initial")]

    operations = [
        migrations.RunSQL(
            [FUNCTION, "REVOKE ALL ON FUNCTION aaramse_reporting_firms(timestamptz) FROM PUBLIC"]
        )
    ]
