"""For migrations: declares one of the SQL functions that `across_firms` calls. Landed migrations use it as it is."""

from django.db import migrations


def function(signature: str, returns: str, body: str) -> migrations.RunSQL:
    return migrations.RunSQL(
        [
            f"CREATE FUNCTION {signature} RETURNS {returns} LANGUAGE sql STABLE SECURITY DEFINER "
            f"SET search_path = public, pg_temp AS $$ {body} $$",
            f"REVOKE ALL ON FUNCTION {signature} FROM PUBLIC",
        ]
    )
