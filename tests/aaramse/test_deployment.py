"""Several machines on one Postgres and one Redis: working, watched, backed up and restored."""

import json
import shutil
import socket
import subprocess
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from zipfile import ZipFile

import httpx
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from aaramse.services.postgres import installed
from tests.aaramse.machines import Site
from tests.cast import REFUSED, event
from tests.provider import Provider, Say
from tests.service import aaramse, eventually

PROVIDER_KEY = "sk-fictional-0123456789abcdef"
# The name under which the second web machine is reached, through a proxy that ends TLS.
PUBLIC = "https://aaramse.example"
_CLIENT = httpx.Client(timeout=300, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))
GUARDS = """
    SELECT 'table', relname::text, relrowsecurity AND relforcerowsecurity FROM pg_class
        WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'
    UNION SELECT policyname, tablename, roles = '{public}' FROM pg_policies
    UNION SELECT tgname, tgrelid::regclass::text, tgenabled = 'O' FROM pg_trigger WHERE NOT tgisinternal
    UNION SELECT 'function', proname, has_function_privilege('public', oid, 'EXECUTE') FROM pg_proc WHERE prosecdef
    ORDER BY 1, 2
"""
FIRMS = """
import json
from tests.cast import Cast

casts = Cast(), Cast()
casts[0].configure(**{settings!r})
casts[0].assume_certified()
print(json.dumps([{{"slug": c.slug, "url": c.url, "key": c.key, "token": c.token("admin")}} for c in casts]))
"""


@pytest.fixture(scope="module")
def site():
    with Provider() as provider, Site() as site:
        site.open()
        (site.secrets / "openai_api_key").write_text(PROVIDER_KEY)
        keyed = site.files(OPENAI_API_KEY="openai_api_key")
        web = keyed | site.files(AARAMSE_METRICS_TOKEN="metrics_token") | {"AARAMSE_LOG_REQUESTS": "1"}
        site.start("web-1", "web", "--port", "0", **web)
        site.start("web-2", "web", "--port", "0", AARAMSE_BASE_URL=PUBLIC, AARAMSE_HTTPS_ONLY="1", **web)
        for number in (1, 2):
            site.start(f"turns-{number}", "worker", "--queues", "turns", **keyed)
            site.start(f"beat-{number}", "beat")
        site.start("bulk", "worker", "--queues", "bulk", AARAMSE_WORKER_THREADS="1")
        site.start("upkeep", "worker", "--queues", "upkeep")
        site.start("signer", "signer")
        made = json.loads(site.python(FIRMS.format(settings=provider.settings)))
        site.firm, site.other = (SimpleNamespace(**firm) for firm in made)
        site.provider, site.webs = provider, [site.url("web-1"), site.url("web-2")]
        assert [call(site, web, "GET", "/readyz").status_code for web in (0, 1)] == [200, 200]
        eventually(lambda: not metrics(site)["aaramse_unsigned_seconds",])
        yield site


def call(site, web, method, path, secret="none", **options):
    """On a new connection each time, so that requests spread over a machine's processes."""
    headers = {"Authorization": f"Bearer {secret}", "X-Forwarded-Proto": "https"} | options.pop("headers", {})
    return _CLIENT.request(method, site.webs[web % 2] + path, headers=headers, **options)


def metrics(site, web=0):
    text = call(site, web, "GET", "/metrics", site.secret("metrics_token")).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {(s.name, *(s.labels[name] for name in sorted(s.labels))): s.value for s in samples}


def chat(site, web, query):
    """Asked of one machine, and read from the other."""
    asked = call(site, web, "POST", "/v1/chat", site.firm.key, json={"query": query}).json()
    return eventually(
        lambda: call(site, web + 1, "GET", f"/v1/chat/{asked['id']}", site.firm.key).json()["result"]
    )


def post(site, web, body):
    return call(site, web, "POST", "/v1/events", site.firm.key, json=body)


def test_every_event_and_chat_counts_once_whichever_machine_takes_it(site):
    events, questions = [event() for _ in range(20)], [f"What is ETF number {n}?" for n in range(6)]
    with ThreadPoolExecutor(8) as pool:
        sent = [[pool.submit(post, site, web, body) for web in (0, 1)] for body in events]
        turns = list(pool.map(lambda asked: chat(site, *asked), enumerate(questions)))
    pack = site.folder / "pack.zip"

    # From a machine that has no keys, and so must wait for the signer.
    site.ok("export", site.firm.slug, "-o", pack, "--without-text")

    assert [sorted(copy.result().status_code for copy in copies) for copies in sent] == [[200, 201]] * 20
    assert [turn["decision"] for turn in turns] == ["passthrough"] * 6
    assert sorted(seen.question for seen in site.provider.requests if "number" in seen.question) == questions
    verified = json.loads(site.ok("verify", pack, "--json"))
    assert verified["size"] > max(turn["index"] for turn in turns)
    with site.superuser() as database:
        assert database.execute("SELECT count(*) FROM pgmq.meta").fetchone() == (0,)
    assert [name for name in [*site.parts, "desk"] if (site.folder / name).exists()] == ["signer"]


def test_a_repair_is_served_while_reports_fill_the_bulk_queue(site):
    def statuses():
        return [call(site, 1, "GET", path, site.other.token).json()["status"] for path in paths]

    with site.superuser() as database, database.transaction():
        # The first report renders, and then holds the bulk worker's only thread until this commits.
        database.execute("LOCK TABLE reports_reportfile IN EXCLUSIVE MODE")
        reports = f"{site.other.url}/reports"
        asked = [call(site, web, "POST", reports, site.other.token, json={}) for web in (0, 1)]
        paths = [f"{reports}/{response.json()['id']}" for response in asked]
        waiting = "SELECT FROM pg_locks WHERE relation = 'reports_reportfile'::regclass AND NOT granted"
        eventually(lambda: database.execute(waiting).rowcount, within_s=300)
        turn = chat(site, 0, REFUSED["query"])
        meanwhile, jobs = statuses(), metrics(site)

    assert (turn["decision"], meanwhile) == ("repaired", ["pending", "pending"])
    assert [jobs["aaramse_jobs", "bulk", status] for status in ("running", "queued")] == [1, 1]
    assert eventually(lambda: statuses() == ["issued", "issued"], within_s=300)
    assert call(site, 0, "GET", f"{paths[1]}.pdf", site.other.token).content.startswith(b"%PDF")


def test_a_machine_without_the_keys_or_the_secret_can_do_no_harm(site, tmp_path):
    (tmp_path / "other").write_text("another secret")
    site.start("stray", "signer")

    rotated = site.run("log", "rotate-key", site.firm.slug)
    started = site.run("run", "beat", AARAMSE_SECRET_KEY_FILE=str(tmp_path / "other"))

    assert eventually(lambda: "holds none of the logs' keys" in site.log("stray"))
    assert (rotated.returncode, "another folder" in rotated.stderr) == (2, True)
    assert (started.returncode, "AARAMSE_SECRET_KEY" in started.stderr) == (2, True)
    assert [metrics(site)[name,] for name in ("aaramse_logs_refused", "aaramse_signer_up")] == [0, 1]


def test_a_signer_on_the_same_folder_stands_by_until_the_first_dies(site):
    site.start("standby", "signer", AARAMSE_SIGNER_DIR=str(site.folder / "signer" / "signer"))
    eventually(lambda: "Another signer is running" in site.log("standby"))

    site.parts["signer"].kill()
    site.parts["signer"].wait()
    index = post(site, 0, event()).json()["index"]

    proof = f"{site.firm.url}/log/entries/{index}/proof"
    assert eventually(lambda: call(site, 1, "GET", proof, site.firm.key).status_code == 200)


def test_metrics_add_up_a_machines_processes_and_name_no_firm(site):
    counted = "aaramse_http_requests_total", "GET", "/v1/firms/<slug:firm>/log/keys", "200"
    path = f"{site.firm.url}/log/keys"

    def served_by():
        lines = map(json.loads, site.log("web-1").splitlines())
        return [line["pid"] for line in lines if line.get("route") == counted[2]]

    with ThreadPoolExecutor(4) as pool:
        eventually(
            lambda: (
                list(pool.map(lambda _: call(site, 0, "GET", path, site.firm.key), range(4)))
                and len(set(served_by())) == 2
            )
        )
    scrapes = [metrics(site) for _ in range(4)]

    assert [scrape[counted] for scrape in scrapes] == [len(served_by())] * 4
    assert counted not in metrics(site, web=1)
    assert (scrapes[0]["aaramse_logs",], scrapes[0]["aaramse_http_requests_under_way",]) == (2, 0)
    assert site.firm.slug not in repr(scrapes)


def test_plain_http_is_redirected_but_a_probe_by_address_is_answered(site):
    plain = {"X-Forwarded-Proto": "http"}

    redirected = call(site, 1, "GET", "/v1/config", site.firm.key, headers=plain)
    probes = [call(site, 1, "GET", path, headers=plain | {"Host": "pod-7"}) for path in ("/livez", "/readyz")]

    assert (redirected.status_code, redirected.headers["Location"]) == (301, f"{PUBLIC}/v1/config")
    assert [probe.status_code for probe in probes] == [200, 200]
    assert "max-age" in call(site, 1, "GET", "/v1/config", site.firm.key).headers["Strict-Transport-Security"]


def test_a_machine_left_behind_by_an_upgrade_is_not_ready_and_will_not_start(site):
    owner = site.files(AARAMSE_OWNER_DATABASE_URL="owner_database_url")
    with site.superuser() as database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('ledger', '9999_new', now())"
        )
        [(schema,)] = database.execute("SELECT obj_description('django_migrations'::regclass)")
        database.execute("COMMENT ON TABLE django_migrations IS 'newer'")
        try:
            ready = call(site, 0, "GET", "/readyz")
            plain, migrating = site.run("run", "beat"), site.run("migrate", **owner)
        finally:
            database.execute("DELETE FROM django_migrations WHERE name = '9999_new'")
            database.execute(f"COMMENT ON TABLE django_migrations IS '{schema}'")

    assert (ready.status_code, ready.json()["error"]["code"]) == (503, "schema_differs")
    assert (plain.returncode, "aaramse migrate" in plain.stderr) == (1, True)
    assert (migrating.returncode, "ledger.9999_new" in migrating.stderr) == (1, True)


def test_logs_are_json_and_hold_no_customer_text_or_secret(site):
    site.provider.will(Say(status=500, error={"message": f"zanzibar and {PROVIDER_KEY}"}))
    failed = call(site, 0, "POST", "/v1/repair?q=zanzibar", site.firm.key, json={"query": "A zanzibar bond?"})
    call(site, 0, "GET", "/zanzibar", headers={"Host": "zanzibar.example"})
    call(site, 0, "POST", "/firms/zanzibar/console")
    with socket.create_connection(("127.0.0.1", httpx.URL(site.webs[0]).port)) as raw:
        raw.sendall(b"my zanzibar bond\r\n\r\n")
        raw.recv(1000)

    logs = "".join(map(site.log, site.parts))
    lines = list(map(json.loads, logs.splitlines()))

    assert failed.status_code == 503
    assert {"django.request", "django.security.DisallowedHost", "gunicorn.error"} <= {
        x["logger"] for x in lines
    }
    assert ("/v1/repair", 503) in [(line.get("route"), line.get("status")) for line in lines]
    passwords = [httpx.URL(site.secret(name)).password for name in ("database_url", "broker_url")]
    assert [text for text in ("zanzibar", PROVIDER_KEY, site.firm.key, *passwords) if text in logs] == []


@pytest.fixture(scope="module")
def backup(site):
    """Of the running service. One firm then goes on, so the backup lacks an entry that was signed."""
    kept = post(site, 0, event(query="What is a kept bond?")).json()["index"]
    chat(site, 0, "What is an ETF?")
    files = SimpleNamespace(database=site.folder / "backup.dump", keys=site.folder / "backup.keys", kept=kept)
    eventually(lambda: not metrics(site)["aaramse_unsigned_seconds",])
    reader = site.files(AARAMSE_BACKUP_DATABASE_URL="backup_database_url")
    site.ok("backup", "--database", files.database, "--keys", files.keys, machine="signer", **reader)
    lost = post(site, 0, event()).json()["index"]
    eventually(
        lambda: call(site, 0, "GET", f"{site.firm.url}/log/entries/{lost}/proof", site.firm.key).is_success
    )
    return files


def as_sql(archive):
    program = max(installed("pg_restore").items())[1] / "pg_restore"
    return subprocess.run([program, "--file=-", archive], capture_output=True, check=True).stdout


def test_the_provider_gets_its_key_from_a_file_and_no_backup_holds_it(site, backup):
    def holds(text):
        return text.encode() in stored or text.encode().hex().encode() in stored

    stored = as_sql(backup.database) + backup.keys.read_bytes()
    sent = {seen.headers["authorization"] for seen in site.provider.requests}

    assert sent == {f"Bearer {PROVIDER_KEY}"}
    assert (holds("What is a kept bond?"), holds(PROVIDER_KEY), holds(site.secret("secret_key"))) == (
        True,
        False,
        False,
    )
    assert [path.stat().st_mode & 0o077 for path in (backup.database, backup.keys)] == [0, 0]


def test_a_restore_beside_the_signers_own_folder_finds_what_was_lost(site, backup, tmp_path):
    """Under other roles' names, as on another server."""
    with site.superuser() as database:
        for statement in (
            "CREATE ROLE new_owner LOGIN PASSWORD 'o'",
            "CREATE ROLE new_app LOGIN PASSWORD 'a'",
            "CREATE DATABASE restored OWNER new_owner",
        ):
            database.execute(statement)
    urls = {
        name: f"postgresql://{login}@127.0.0.1:{site.port}/restored"
        for name, login in (("DATABASE_URL", "new_app:a"), ("AARAMSE_OWNER_DATABASE_URL", "new_owner:o"))
    }
    # A copy of the folder as it is now, since the first service is still signing with the original.
    folder = shutil.copytree(site.folder / "signer" / "signer", tmp_path / "signer")
    options = urls | {"DATABASE_URL_FILE": "", "AARAMSE_SIGNER_DIR": str(folder)}

    no_owner = site.run("restore", backup.database, **options | {"AARAMSE_OWNER_DATABASE_URL": ""})
    ran = site.run("restore", backup.database, "--keys", backup.keys, "--json", **options)
    again = site.run("restore", backup.database, **options)

    found = {log["firm"]: [f["check"] for f in log["findings"]] for log in json.loads(ran.stdout)["logs"]}
    assert (ran.returncode, found) == (1, {site.firm.slug: ["signer"], site.other.slug: []})
    assert (no_owner.returncode, "AARAMSE_OWNER_DATABASE_URL" in no_owner.stderr) == (2, True)
    assert (again.returncode, "empty database" in again.stderr) == (2, True)
    with site.superuser() as before, site.superuser("restored") as after:
        assert after.execute(GUARDS).fetchall() == before.execute(GUARDS).fetchall()
    with psycopg.connect(urls["DATABASE_URL"]) as application:
        assert application.execute("SELECT count(*) FROM ledger_entry").fetchone() == (0,)


def test_a_restore_with_copied_keys_is_disclosed_and_a_clean_move_is_not(site, backup, data_dir):
    def on(machine, *arguments):
        return aaramse(*arguments, data_dir=data_dir / machine)

    data_dir.chmod(0o711)
    slug = site.firm.slug
    pinned = call(site, 0, "GET", f"{site.firm.url}/log/key", site.firm.key).text.strip()
    (data_dir / "new").mkdir()
    (data_dir / "new" / "secret-key").write_text(site.secret("secret_key"))
    restore = "restore", backup.database, "--keys", backup.keys

    unexplained = on("new", *restore)
    restored = on("new", *restore, "--reason", "The site burned down.", "--json")
    on("new", "backup", "--database", data_dir / "db", "--keys", data_dir / "keys")
    moved = on("third", "restore", data_dir / "db", "--keys", data_dir / "keys", "--nothing-lost", "--json")
    on("third", "export", slug, "-o", data_dir / "pack.zip", "--purpose", "A test")
    verified = json.loads(aaramse("verify", data_dir / "pack.zip", "--key", pinned, "--json").stdout)

    assert (unexplained.returncode, "--reason" in unexplained.stderr) == (2, True)
    assert (restored.returncode, moved.returncode, verified["ok"]) == (0, 0, True)
    assert [log["resumed"]["endorsed"] for log in json.loads(restored.stdout)["logs"]] == [True, True]
    assert [log["resumed"] for log in json.loads(moved.stdout)["logs"]] == [None, None]
    assert (data_dir / "third" / "secret-key").read_text() == site.secret("secret_key")
    with ZipFile(data_dir / "pack.zip") as pack:
        leaves = [b64decode(json.loads(line)["leaf"]) for line in pack.read("entries.jsonl").splitlines()]
    kinds = [json.loads(leaf)["kind"] for leaf in leaves]
    assert (kinds[backup.kept], kinds.count("log.resumed")) == ("turn", 1)


def test_a_drill_names_the_damage_in_a_backup_and_touches_nothing(site, backup):
    damaged, reader = (
        site.folder / "damaged.dump",
        site.files(AARAMSE_BACKUP_DATABASE_URL="backup_database_url"),
    )
    as_application = site.run("backup", "--database", damaged)
    with site.superuser() as database:
        database.execute(
            "DELETE FROM ledger_content c USING access_firm f WHERE f.id = c.firm_id AND slug = %s AND index = %s",
            [site.firm.slug, backup.kept],
        )
    site.ok("backup", "--database", damaged, **reader)

    ran = site.run("restore", damaged, "--drill")

    assert (as_application.returncode, "BYPASSRLS" in as_application.stderr) == (2, True)
    assert (ran.returncode, f"{site.firm.slug}: entry {backup.kept}: " in ran.stdout) == (1, True)
    assert ran.stdout.endswith("1 of 2 logs verify.\n")
    assert not (site.folder / "desk").exists()
