"""Lets beat find the firms whose text expires."""

from django.db import migrations

from ledger.access.across import function


class Migration(migrations.Migration):
    dependencies = [("erasure", "0001_initial")]

    operations = [
        function(
            "aaramse_expiring_firms()",
            "SETOF uuid",
            "SELECT firm_id FROM erasure_retention WHERE expire_days IS NOT NULL",
        )
    ]
