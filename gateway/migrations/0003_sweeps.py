"""Lets beat find the firms whose tally is behind, and those with a certificate that ends between two times."""

from django.db import migrations

from ledger.access.across import function

UNTALLIED = """
    SELECT firm_id FROM ledger_log l LEFT JOIN gateway_completenesstally t USING (firm_id)
    WHERE coalesce(t.size, 0) < l.size
"""
LAPSING = """
    SELECT DISTINCT firm_id FROM gateway_deployment, jsonb_array_elements(certified) certificate
    WHERE (certificate ->> 'expires_at')::timestamptz BETWEEN $1 AND $2
"""


class Migration(migrations.Migration):
    dependencies = [("gateway", "0002_rejects_and_completeness"), ("ledger", "0001_initial")]

    operations = [
        function("aaramse_untallied_firms()", "SETOF uuid", UNTALLIED),
        function("aaramse_lapsing_firms(timestamptz, timestamptz)", "SETOF uuid", LAPSING),
    ]
