"""By default a table is analysed once it has grown by a tenth. Until then a new firm looks empty to the planner,
and any index that starts with the firm looks as good as the right one.
"""

from django.db import migrations

_OFTEN = "autovacuum_analyze_scale_factor = 0, autovacuum_analyze_threshold = 5000"


class Migration(migrations.Migration):
    dependencies = [("gateway", "0004_refused_turns"), ("ledger", "0005_leases_ahead")]

    operations = [
        migrations.RunSQL([f"ALTER TABLE {table} SET ({_OFTEN})"])
        for table in ("ledger_entry", "ledger_content", "gateway_turn")
    ]
