"""What the database itself refuses, and the few functions that may look across firms."""

from django.db import migrations

GUARDS = """
CREATE FUNCTION aaramse_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the ledger is append-only: % on % is refused', TG_OP, TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entry
    FOR EACH STATEMENT EXECUTE FUNCTION aaramse_refuse();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_checkpoint
    FOR EACH STATEMENT EXECUTE FUNCTION aaramse_refuse();
-- Text may be deleted, which is erasure, but never changed.
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON ledger_content
    FOR EACH STATEMENT EXECUTE FUNCTION aaramse_refuse();
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON ledger_log
    FOR EACH STATEMENT EXECUTE FUNCTION aaramse_refuse();
CREATE TRIGGER never_shrinks BEFORE UPDATE ON ledger_log
    FOR EACH ROW WHEN (NEW.size < OLD.size) EXECUTE FUNCTION aaramse_refuse();
"""

ACROSS_FIRMS = {
    "aaramse_firm_ids()": ("SETOF uuid", "SELECT id FROM access_firm ORDER BY slug"),
    "aaramse_firm_id(text)": ("SETOF uuid", "SELECT id FROM access_firm WHERE slug = $1"),
    "aaramse_key_firm_id(bytea)": ("SETOF uuid", "SELECT firm_id FROM access_key WHERE digest = $1"),
    "aaramse_person_firm_ids(uuid)": (
        "SETOF uuid",
        """SELECT firm_id FROM access_membership WHERE person_id = $1
           UNION SELECT firm_id FROM access_grant g JOIN access_person p USING (authority_id)
                 WHERE p.id = $1 AND (g.ends_at IS NULL OR g.ends_at > now())
           ORDER BY 1""",
    ),
    "aaramse_log_sizes()": ("TABLE (firm_id uuid, size bigint)", "SELECT firm_id, size FROM ledger_log"),
    "aaramse_due_jobs(timestamptz)": (
        "TABLE (firm_id uuid, id uuid)",
        "SELECT firm_id, id FROM ledger_job WHERE ended_at IS NULL AND due_at <= $1 ORDER BY due_at LIMIT 500",
    ),
}


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial")]

    operations = [
        migrations.RunSQL([GUARDS]),
        *(
            migrations.RunSQL(
                [
                    f"CREATE FUNCTION {signature} RETURNS {returns} LANGUAGE sql STABLE SECURITY DEFINER "
                    f"SET search_path = public, pg_temp AS $$ {body} $$",
                    f"REVOKE ALL ON FUNCTION {signature} FROM PUBLIC",
                ]
            )
            for signature, (returns, body) in ACROSS_FIRMS.items()
        ),
    ]
