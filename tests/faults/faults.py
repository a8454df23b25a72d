"""The faults. Each strikes while the load runs, shows that it struck, and mends only what an operator would."""

import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from random import Random

import psycopg
import pytest

from aaramse.services.postgres import SUPERUSER
from tests.faults import invariants
from tests.faults.invariants import Evidence
from tests.faults.load import CUSTOMER, EVENTS, PATIENCE_S, TURNS, WAITING
from tests.faults.processes import alive, family
from tests.faults.rig import DEADLINE_S, FIRM, PERIOD, ROUTES


@dataclass
class Draw:
    """What the seed chose for one fault."""

    random: Random
    # The short form takes the first of each choice.
    is_long: bool

    def choice(self, *options):
        return self.random.choice(options) if self.is_long else options[0]

    def outage(self):
        """The longer ones outlast a request's wait for the database, and a report's for a checkpoint."""
        time.sleep(self.choice(0, 4, 12, 35))


@contextmanager
def turns_held(rig, senders):
    """Each of these senders has a turn that is waiting on the model."""

    def items():
        found = [rig.load.senders[name].item for name in senders]
        return all(item and item.reference in held for item in found) and found

    with rig.model.holding() as held:
        yield rig.wait(items)


def carries(said, sender):
    """Whether a transaction holds this sender's text, as a literal or as a parameter of either format."""
    mark = f"{CUSTOMER}-{sender}".encode()
    return mark in said or mark.hex().encode() in said


def _once_for(sender):
    owed = [sender]
    return lambda said: owed and carries(said, sender) and owed.pop()


def _web_workers(rig):
    return family(*rig.parts("web")) - rig.parts("web")


def kill_web(rig, draw):
    with turns_held(rig, WAITING) as held:
        masters, workers = rig.parts("web"), _web_workers(rig)
        rig.targets(draw.choice(workers, masters | workers, masters)).end()
        rig.wait(lambda: not alive(workers))
    rig.wait(lambda: all("cut" in item.outcomes for item in held))


def kill_workers(rig, draw):
    with turns_held(rig, ["chat"]) as [chat]:
        rig.wait(rig.report_is_under_way)
        rig.targets(rig.parts("worker")).end()
    assert rig.wait(lambda: chat.receipt)["reason"] == "interrupted"


def _kill_after_a_stall(rig, draw, part):
    """Turns and events need neither the signer nor beat."""
    stalled = rig.targets(rig.parts(part))
    stalled.send(signal.SIGSTOP)
    try:
        rig.served([*EVENTS, *WAITING])
        draw.outage()
    finally:
        stalled.end()
    rig.wait(lambda: rig.parts(part))


def kill_signer(rig, draw):
    _kill_after_a_stall(rig, draw, "signer")


def kill_beat(rig, draw):
    _kill_after_a_stall(rig, draw, "beat")


def kill_postgres(rig, draw):
    def recoveries():
        return rig.logs()["postgres"].count("automatic recovery in progress")

    before = recoveries()
    with rig.postgres_kept_down():
        with turns_held(rig, ["plain"]):
            victims = rig.targets(draw.choice(family(rig.postmaster()), {rig.postmaster()}))
            # Just after an acknowledgement, which a commit that was not yet durable would then belie.
            rig.load.acknowledged.clear()
            assert rig.load.acknowledged.wait(PATIENCE_S)
            victims.end()
        draw.outage()
    rig.wait(lambda: recoveries() > before)


@contextmanager
def _pgmq_cut(rig):
    with rig.relay() as relay:
        relay.cuts = lambda said: b"pgmq." in said
        yield


def cut_broker(rig, draw):
    """A chat is accepted while the broker is away, and is taken once it is back."""
    unsent = rig.service.log.count("waits for the broker")
    with rig.service.client(rig.load.key) as client:
        with draw.choice(rig.redis.dead, rig.redis.silent)() if rig.redis else _pgmq_cut(rig):
            rig.served([*EVENTS, *WAITING])
            started = client.post("/v1/chat", json={"query": "What is an IBAN?"})
            assert started.status_code == 202
            rig.wait(lambda: rig.service.log.count("waits for the broker") > unsent)
            draw.outage()
        rig.wait(lambda: client.get(started.headers["Location"]).json().get("result"))


def lose_commit_replies(rig, draw):
    """For each sender's own commit, both of a chat's, and in the long form for one in twenty of all the rest."""
    owed, others = [*EVENTS, *TURNS, "chat"], draw.choice(0, 0.05)

    def loses(said):
        hit = [sender for sender in set(owed) if carries(said, sender)]
        for sender in hit:
            owed.remove(sender)
        return hit or draw.random.random() < others

    began = time.monotonic()
    with rig.relay() as relay:
        relay.loses_reply = loses
        rig.wait(lambda: not owed)
        time.sleep(others * 200)
    rig.served()
    for sender in EVENTS:
        # Its events were there already when they came again.
        receipts = [item.receipt for item, _ in rig.load.attempts(began, [sender]) if item.receipt]
        assert any(receipt[0]["status"] == "duplicate" for receipt in receipts)


def strand_a_transaction(rig, draw):
    """A web machine dies with the firm's head locked, and Postgres is never told."""

    def endings():
        return rig.logs()["postgres"].count("idle-in-transaction timeout")

    before = endings()
    with rig.relay() as relay:
        relay.strands = _once_for(draw.choice(*EVENTS, *WAITING))
        rig.wait(lambda: endings() > before)


def stall_model(rig, draw):
    """It says nothing, or sends a byte now and then. Only the deadline ends each turn."""

    def ended(sender):
        return any("model_unavailable" in outcome for outcome in rig.load.outcomes(began, [sender]))

    rig.drain()
    rig.configure(deadline_s=1)
    began = time.monotonic()
    with draw.choice(rig.model.holding, lambda: rig.model.changing(lambda _: {"fault": "trickle"}))():
        rig.load.is_on = True
        rig.served([*EVENTS, "reader"])
        rig.wait(lambda: all(map(ended, TURNS)))
    rig.configure(deadline_s=DEADLINE_S)


def fail_model(rig, draw):
    """Some first calls fail, and some in the middle of a repair."""

    def failed(sender):
        return any("model_unavailable" in outcome for outcome in rig.load.outcomes(began, [sender]))

    failures = [{"status": 500}, {"status": 503}, {"status": 429}, {"fault": "cut"}, {"text": ""}, {}, {}]
    began = time.monotonic()
    with rig.model.changing(lambda _: draw.random.choice(failures)):
        rig.wait(lambda: all(map(failed, TURNS)))
        draw.outage()


def step_clock_back(rig, draw):
    """Over periods that were reported on. Those who hold leases from before the step then die."""

    def time_shown():
        return parsedate_to_datetime(rig.get("/healthz").headers["Date"])

    rig.wait(rig.report_is_under_way)
    with rig.relay() as relay:
        with turns_held(rig, TURNS) as held:
            before = time_shown()
            rig.clock.step(-draw.choice(1.5, 0.05, 30) * PERIOD.total_seconds())
            rig.targets(_web_workers(rig) | draw.choice(set(), rig.parts("turns"))).end()
            # A worker that lives loses its chat, which is quicker. Either way only beat's sweep can bring it back.
            relay.cuts = _once_for("chat")
        assert rig.wait(lambda: held[-1].receipt)["reason"] == "interrupted"
    rig.served()
    rig.settle()
    assert time_shown() < before
    rig.clock.set(before)
    rig.load.is_on = True


def fill_disk(rig, draw):
    """Under Postgres, the signer's files and the mail folder."""
    if rig.disk.refused:
        pytest.skip(f"this user cannot mount a tmpfs: {rig.disk.refused}")
    began = time.monotonic()
    with rig.disk.full():
        rig.wait(lambda: "503 database_unavailable" in rig.load.outcomes(began, EVENTS))
        # With no room for the next file of its write-ahead log, Postgres stops.
        with suppress(psycopg.OperationalError):
            for _ in range(draw.choice(0, 20)):
                rig.query("SELECT pg_logical_emit_message(true, 'faults', ''), pg_switch_wal()")
        draw.outage()
    assert "No space left on device" in rig.logs()["postgres"] + rig.service.log


def _back_up(rig):
    backup, files = rig.postgres / "backup", (rig.postgres / "data").stat()
    options = ["-h", rig.postgres, "-U", SUPERUSER, "-D", backup, "--checkpoint=fast", "--no-sync"]
    subprocess.run([rig.postgres_program("pg_basebackup"), *options], check=True)
    for path in (backup, *backup.rglob("*")):
        shutil.chown(path, files.st_uid, files.st_gid)
    return backup


def restore_old_backup(rig, draw):
    """What was acknowledged after the backup is gone. That must be declared, and a replay must put it back once."""
    load = rig.load
    safe = {item.reference for item in load.items if item.receipt is not None}
    backup = _back_up(rig)
    rig.served()
    rig.drain()
    doubtful = [item for item in load.items if item.reference not in safe and item.sender != "reader"]
    [size] = rig.query("SELECT size FROM ledger_log")
    rig.wait(lambda: int(rig.checkpoint().split("\n")[1]) >= size)
    lost_checkpoint, refusals = rig.checkpoint(), rig.service.log.count("The signer refuses")
    with rig.postgres_kept_down():
        rig.targets([rig.postmaster()]).end(signal.SIGINT)
        load.is_on = True
        shutil.rmtree(rig.postgres / "data")
        backup.rename(rig.postgres / "data")
    rig.served(EVENTS)
    rig.wait(lambda: rig.service.log.count("The signer refuses") > refusals)
    assert rig.admin.get(f"{ROUTES}/log/pack").json()["error"]["code"] == "signer_refuses"

    resumed = rig.command("log", "resume", FIRM, "--reason", "Restored an old backup.")
    rig.drain()
    evidence = Evidence.of(rig)
    declared = evidence.entries[resumed["index"]]
    assert (declared.kind, resumed["endorsed"]) == ("log.resumed", True)
    assert int(declared.facts["checkpoint"].split("\n")[1]) == resumed["signed_before"] >= size
    # The loss is real, so these invariants fail, and whoever kept a checkpoint of what was lost is not fooled.
    evidence.kept_checkpoint = lost_checkpoint
    for check in (
        invariants.events_are_there_once,
        invariants.turns_are_there_once,
        invariants.the_log_verifies,
    ):
        assert list(check(evidence))
    # But nothing that was acknowledged before the backup, or after the restore, is lost.
    evidence.items = [item for item in evidence.items if item not in doubtful]
    assert [*invariants.events_are_there_once(evidence), *invariants.turns_are_there_once(evidence)] == []

    load.replay(doubtful)
    load.is_on = True


SHORT = (
    kill_web,
    kill_workers,
    kill_signer,
    kill_postgres,
    cut_broker,
    lose_commit_replies,
    stall_model,
    fail_model,
    step_clock_back,
    fill_disk,
    restore_old_backup,
)
LONG = (*SHORT, kill_beat, strand_a_transaction)
