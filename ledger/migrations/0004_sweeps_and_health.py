"""Lets beat find the logs that need a visit, and metrics count across firms."""

from django.db import migrations

from ledger.access.across import function

# The arguments are the time, the period of full passes, and how many idle logs to add.
TO_VERIFY = """
    WITH logs AS (
        SELECT l.firm_id, b.checked_at, coalesce(
            b.size = l.size AND b.signed_size = l.size AND b.findings = '[]' AND l.signer_refusal = ''
            AND coalesce(
                b.full_pass_at, (SELECT time FROM ledger_entry e WHERE e.firm_id = l.firm_id AND e.index = 0)
            ) BETWEEN $1 - $2 AND $1, false) AS idle
        FROM ledger_log l LEFT JOIN ledger_bookmark b USING (firm_id))
    SELECT firm_id FROM logs WHERE NOT idle
    UNION ALL (SELECT firm_id FROM logs WHERE idle ORDER BY checked_at LIMIT $3)
"""
TO_STAMP = """
    SELECT firm_id FROM ledger_log l WHERE NOT EXISTS (
        SELECT FROM ledger_timestamp t WHERE t.firm_id = l.firm_id AND t.index >= l.size - 1)
"""
LOG_HEALTH = """
    SELECT count(*), coalesce(sum(l.size), 0)::bigint, count(*) FILTER (WHERE l.signer_refusal <> ''),
        count(*) FILTER (WHERE b.findings <> '[]'),
        min((SELECT time FROM ledger_entry e WHERE e.firm_id = l.firm_id AND e.index = coalesce(c.size, 0))),
        min(b.checked_at)
    FROM ledger_log l LEFT JOIN ledger_bookmark b USING (firm_id) LEFT JOIN LATERAL (
        SELECT size FROM ledger_checkpoint WHERE firm_id = l.firm_id ORDER BY id DESC LIMIT 1
    ) c ON true
"""


class Migration(migrations.Migration):
    dependencies = [("ledger", "0003_bookmarks_and_timestamps")]

    operations = [
        function("aaramse_logs_to_verify(timestamptz, interval, integer)", "SETOF uuid", TO_VERIFY),
        function("aaramse_logs_to_stamp()", "SETOF uuid", TO_STAMP),
        function(
            "aaramse_keyed_logs()", "SETOF uuid", "SELECT firm_id FROM ledger_log WHERE verifier_key <> ''"
        ),
        function(
            "aaramse_log_health()",
            "TABLE (logs bigint, entries bigint, refused bigint, failed bigint, "
            "unsigned_since timestamptz, checked_at timestamptz)",
            LOG_HEALTH,
        ),
        function(
            "aaramse_unfinished_jobs()",
            "TABLE (kind text, status text, count bigint, since timestamptz)",
            "SELECT kind, status, count(*), min(created_at) FROM ledger_job WHERE ended_at IS NULL GROUP BY 1, 2",
        ),
        # One row: a digest of the secret key, by which a machine that has another is found out.
        migrations.RunSQL(
            ["CREATE TABLE aaramse_secret_mark (one boolean PRIMARY KEY CHECK (one), mark text NOT NULL)"]
        ),
    ]
