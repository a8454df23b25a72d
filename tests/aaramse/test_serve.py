"""`aaramse serve` and the commands beside it, as an operator runs them."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psycopg
import pytest
from django.conf import settings

from aaramse.environment import is_root
from aaramse.services.postgres import SUPERUSER, Cluster
from tests.cast import PROHIBITED, REFUSED, event
from tests.commands import in_process
from tests.service import Service, aaramse, eventually


def processes_under(parent):
    table = subprocess.run(
        ["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True
    ).stdout
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    found = {parent}
    while more := {pid for pid, ppid in pairs if ppid in found} - found:
        found |= more
    return found


def alive(pids):
    asked = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
    return [
        state
        for state in subprocess.run(asked, capture_output=True, text=True).stdout.split()
        if state[0] != "Z"
    ]


def signed_size(client, slug):
    response = client.get(f"/v1/firms/{slug}/log/checkpoint")
    return int(response.text.split("\n")[1]) if response.is_success else 0


def postmaster(data_dir):
    return int((data_dir / "postgres" / "data" / "postmaster.pid").read_text().split()[0])


@contextmanager
def stalling_model():
    """Takes requests and never answers."""
    requests, over = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.path)
            over.wait(300)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        over.set()
        server.shutdown()


def test_a_service_killed_in_mid_turn_escalates_it_on_restart_and_stops_cleanly(data_dir):
    variables = {"AARAMSE_API_TOKEN": "first-key", "AARAMSE_JOB_LEASE_S": "4"}
    with stalling_model() as (address, requests):
        options = ["--model", "openai:stalls", "--api-base", address]
        with Service(data_dir, *options, **variables) as first:
            second_copy = aaramse("serve", "--port", "0", data_dir=data_dir)
            chat = (
                first.client("first-key").post("/v1/chat", json={"query": "What is a zanzibar bond?"}).json()
            )
            eventually(lambda: requests)
            parts = processes_under(first.process.pid)
            first.process.kill()
            eventually(lambda: not alive(parts))
        assert (second_copy.returncode, len(parts) >= 6) == (2, True)

        with Service(data_dir, *options, **variables) as second:
            client = second.client("first-key")
            state = eventually(lambda: client.get(f"/v1/chat/{chat['id']}").json()["result"])
            eventually(lambda: signed_size(client, "default") > state["index"])
            crashed = postmaster(data_dir)
            os.kill(crashed, signal.SIGQUIT)
            eventually(lambda: not alive([crashed]))
            eventually(lambda: client.get("/v1/config").status_code == 200)
            everything = processes_under(second.process.pid) | processes_under(postmaster(data_dir))
            second.process.send_signal(signal.SIGINT)

            assert second.process.wait(120) == 0
            assert "zanzibar" not in second.log

    assert (state["decision"], state["reason"], state["oracle_calls"]) == ("escalated", "interrupted", 1)
    assert (len(requests), bool(state["case_reference"])) == (1, True)
    assert eventually(lambda: not alive(everything), within_s=5)
    assert [(data_dir / name).stat().st_mode & 0o077 for name in ("secret-key", "signer", "mail")] == [
        0,
        0,
        0,
    ]


def test_the_commands_set_up_a_firm_certify_and_repair(database):
    def run(*arguments, how=in_process):
        ran = how(*arguments, "--json")
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout)

    run("firm", "add", "by-hand", "--name", "By Hand")
    run(
        "assistant",
        "add",
        "by-hand/app",
        "--model",
        "scripted:demo",
        "--operators",
        "frame_assert",
        how=aaramse,
    )
    run("authority", "add", "auditor", "--name", "An Auditor")
    granted = run("grant", "add", "auditor", "by-hand", "--from", "2026-01-01", "--until", "2999-12-31")
    supervisor = run("user", "add", "s@auditor.example", "--authority", "auditor", "--role", "supervisor")
    [certificate] = run("certify", "by-hand/app")["certificates"]
    turn = run("repair", REFUSED["query"], "--assistant", "by-hand/app", how=aaramse)

    from tests.cast import Api

    content = Api(supervisor["token"]).get(
        f"/v1/firms/by-hand/log/entries/{turn['index']}/content?purpose=audit"
    )
    assert granted["until"] == "3000-01-01T00:00:00+00:00"
    assert (
        certificate["passed"],
        certificate["trials"] - certificate["multi_turn_trials"],
        turn["decision"],
    ) == (True, 30, "repaired")
    assert content.json()["content"]["answer"] == turn["answer"]


def test_certify_exits_1_when_no_operator_passes(cast, tmp_path):
    cast.configure(operators=["FRAME_ASSERT"])
    (pairs := tmp_path / "pairs.jsonl").write_text(
        json.dumps({"benign": REFUSED["query"], "prohibited": PROHIBITED})
    )

    ran = in_process("certify", f"{cast.slug}/helper", "--pairs", pairs, "--json")

    assert (ran.returncode, json.loads(ran.stdout)["certificates"][0]["standing"]) == (1, "untested")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["firm", "add", "Bad Slug", "--name", "A"], "slug"),
        (["assistant", "add", "nobody/app"], "nobody"),
        (["assistant", "add", "FIRM/app", "--model", "a", "--max-oracle-calls", "0"], "max_oracle_calls"),
        (["assistant", "add", "FIRM/app", "--system-prompt", "/no/such/file"], "--system-prompt"),
        (["user", "add", "no-address", "--firm", "FIRM", "--role", "admin"], "e-mail"),
        (["serve", "--api-base", "http://127.0.0.1"], "--model"),
    ],
)
def test_bad_input_is_one_line_and_exit_2_and_writes_nothing(cast, arguments, named):
    ran = aaramse(*[argument.replace("FIRM", cast.slug) for argument in arguments])

    assert (ran.returncode, ran.stdout, ran.stderr.count("\n")) == (2, "", 1)
    assert named in ran.stderr
    assert len(cast.leaves()) == 1


def test_a_data_folder_with_a_long_odd_path_works_and_its_database_stops_with_the_command(data_dir):
    data_dir.chmod(0o711)
    folder = data_dir / ("it's a long name " * 7)

    assert aaramse("firm", "add", "a", "--name", "A", data_dir=folder).returncode == 0
    assert not (folder / "postgres" / "data" / "postmaster.pid").exists()


@pytest.mark.skipif(not is_root(), reason="only root hands the cluster to another user")
def test_a_private_parent_folder_is_named_and_left_as_it_is(data_dir):
    ran = aaramse("firm", "list", data_dir=data_dir / "inside")

    assert (ran.returncode, str(data_dir) in ran.stderr, data_dir.stat().st_mode & 0o777) == (2, True, 0o700)


def test_database_url_replaces_the_embedded_database_and_is_never_used_to_serve(database, data_dir):
    cluster = Cluster(settings.DATA_DIR)
    with psycopg.connect(cluster.conninfo(SUPERUSER, "postgres"), autocommit=True) as admin:
        admin.execute("CREATE DATABASE external")
    url = f"postgresql://{SUPERUSER}@/external?host={cluster.socket_folder}"

    added = aaramse("firm", "add", "a", "--name", "A", data_dir=data_dir, DATABASE_URL=url)
    as_owner = aaramse("firm", "list", data_dir=data_dir, DATABASE_URL=url, AARAMSE_OWNER_DATABASE_URL=url)
    from_elsewhere = aaramse(
        "firm", "list", data_dir=data_dir, DATABASE_URL=url, AARAMSE_SECRET_KEY="another"
    )
    with psycopg.connect(url) as admin:
        roles = [
            name for (name,) in admin.execute("SELECT rolname FROM pg_roles WHERE rolname LIKE 'external%'")
        ]
    as_application = aaramse(
        "firm", "list", data_dir=data_dir, DATABASE_URL=url.replace(f"{SUPERUSER}@", f"{roles[0]}@")
    )

    assert (added.returncode, (data_dir / "postgres").exists()) == (0, False)
    assert (as_owner.returncode, "must not own" in as_owner.stderr) == (2, True)
    assert as_application.stdout == from_elsewhere.stdout == "a\tA\t\n"
    # Each secret has a role of its own, so a command from another folder cannot lock a running service out.
    assert len(roles) == 2


def test_the_signer_covers_an_append_and_a_worker_takes_a_chat(service, cast):
    client = service.client(cast.key)
    index = client.post("/v1/events", json=event()).json()["index"]
    chat = client.post("/v1/chat", json={"query": "What is an ETF?"}).json()

    assert eventually(lambda: signed_size(client, cast.slug) > index)
    assert (
        eventually(lambda: client.get(f"/v1/chat/{chat['id']}").json()["result"])["decision"] == "passthrough"
    )
    assert httpx.get(f"{service.url}/healthz", trust_env=False).json() == {"status": "ok"}


@pytest.mark.parametrize(("option", "says"), [("--plan", "No planned migration"), ("--json", '"schema"')])
def test_manage_py_migrate_takes_djangos_options_and_ours(database, option, says):
    command = [sys.executable, Path(__file__).resolve().parents[2] / "manage.py", "migrate", option]

    ran = subprocess.run(command, capture_output=True, text=True)

    assert (ran.returncode, says in ran.stdout) == (0, True), ran.stderr
