"""Lets beat find the firms whose tally is behind, or in another zone than theirs."""

from django.db import migrations

from ledger.access.across import function

UNFOLDED = """
    SELECT firm_id FROM ledger_log l LEFT JOIN tallies_mark m USING (firm_id) JOIN access_firm f ON f.id = firm_id
    WHERE m.size IS NULL OR m.size < l.size OR m.zone <> f.time_zone
"""


class Migration(migrations.Migration):
    dependencies = [("tallies", "0001_initial"), ("ledger", "0001_initial")]

    operations = [function("aaramse_unfolded_firms()", "SETOF uuid", UNFOLDED)]
