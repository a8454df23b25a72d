"""One real service under load, with all that a fault needs to reach it."""

import fcntl
import json
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

import httpx
import psycopg

from aaramse.services.database import APPLICATION, DATABASE
from aaramse.services.postgres import SUPERUSER
from tests.faults.broker import Redis
from tests.faults.clock import Clock
from tests.faults.disk import small_disk
from tests.faults.load import PATIENCE_S, Load
from tests.faults.model import Model
from tests.faults.processes import Targets, running
from tests.faults.relay import Relay
from tests.service import Service, aaramse, eventually, scratch_folder

FIRM, KEY = "default", "the-key-of-the-fault-suite"
ROUTES = f"/v1/firms/{FIRM}"
BUDGET, DEADLINE_S, LEASE_S = 3, 100, 4
# Between scheduled reports. No period ends by itself within a fault.
PERIOD = timedelta(hours=12)
# A dead turn keeps its idempotency key until a minute past its deadline.
_KEY_HELD_S = DEADLINE_S + 61


class Rig:
    def __init__(self, seed, broker):
        self._seed, self._broker = seed, broker
        # The end of each period that has fallen due.
        self.periods = []
        self._hurried = set()

    def __enter__(self):
        with ExitStack() as stack:
            self.scratch = stack.enter_context(scratch_folder())
            self.disk = stack.enter_context(small_disk())
            self.postgres = self.disk.view / "postgres"
            self.clock = Clock(self.scratch)
            self.clock.set(self.clock.now().replace(hour=0, minute=1) + timedelta(days=1))
            self.model = stack.enter_context(Model())
            self.redis = stack.enter_context(Redis(self.scratch)) if self._broker == "redis" else None
            self._under = (*self.disk.under, *self.clock.under)
            self._variables = {
                "AARAMSE_API_TOKEN": KEY,
                "AARAMSE_JOB_LEASE_S": str(LEASE_S),
                "AARAMSE_BROKER_URL": self.redis.url if self.redis else "",
                "OPENAI_API_KEY": "none",
            }
            settings = self.model.settings
            options = ["--model", settings["model"], "--api-base", settings["api_base"]]
            options += ["--operators", "frame_assert,de_urgency"]
            self.service = stack.enter_context(
                Service(self.disk.folder, *options, under=self._under, **self._variables)
            )
            admin = self.command("user", "add", "admin@bank.example", "--firm", FIRM, "--role", "admin")
            self.admin = stack.enter_context(self.service.client(admin["token"]))
            self._set_up()
            self.load = stack.enter_context(Load(self.service.url, FIRM, KEY, self.clock, self._seed))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _set_up(self):
        self.configure(max_oracle_calls=BUDGET, deadline_s=DEADLINE_S)
        self.admin.post(f"{ROUTES}/assistants/default/certification", json={}).raise_for_status()
        eventually(lambda: self.get(f"{ROUTES}/assistants/default").json()["operators_in_force"], PATIENCE_S)
        terms = {
            "cadence": "cron",
            "cron": "0 0,12 * * *",
            "zone": "UTC",
            "recipients": ["admin@bank.example"],
        }
        schedule = self.admin.post(f"{ROUTES}/schedules", json=terms).raise_for_status().json()
        self._next_due = datetime.fromisoformat(schedule["next_runs"][0]["due_at"])
        self.pinned_key = self.get(f"{ROUTES}/log/key").text.strip()
        self.kept_checkpoint = self.checkpoint()

    # What an operator or a supervisor can do.

    def command(self, *arguments):
        ran = aaramse(*arguments, "--json", data_dir=self.disk.folder, under=self._under, **self._variables)
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout)

    def configure(self, **settings):
        self.admin.patch(f"{ROUTES}/assistants/default", json=settings).raise_for_status()

    def get(self, path, **query):
        """Waits out a 503, and a connection that was kept open to a web process since killed."""

        def answered():
            with suppress(httpx.NetworkError, httpx.RemoteProtocolError):
                response = self.admin.get(path, params=query)
                return response.status_code != 503 and response.raise_for_status()
            return None

        return eventually(answered, PATIENCE_S)

    def checkpoint(self):
        return self.get(f"{ROUTES}/log/checkpoint").text

    def reports(self):
        return self.get(f"{ROUTES}/reports", limit=1000).json()["results"]

    def logs(self):
        files = {"postgres": self.postgres / "server.log"} | ({"redis": self.redis.log} if self.redis else {})
        return {"service": self.service.log} | {name: path.read_text() for name, path in files.items()}

    # Waiting.

    def wait(self, found):
        try:
            return eventually(lambda: found() or self._outlast_dead_turns(), PATIENCE_S)
        except AssertionError as error:
            raise AssertionError(f"{error}, and the senders are at {self.load.stuck()}") from None

    def _outlast_dead_turns(self):
        """Moves the clock past the hold on their keys, and only once, so that a key held for longer still fails.

        Not while a report is being made, as it would lose its lease and use up an attempt.
        """
        if self.load.told_to_wait() - self._hurried:
            with suppress(psycopg.OperationalError):
                if not self.query("SELECT id FROM ledger_job WHERE kind = 'report' AND status = 'running'"):
                    self._hurried |= self.load.told_to_wait()
                    self.clock.step(_KEY_HELD_S)

    def served(self, senders=None):
        """Waits until each of these has had a new request acknowledged."""
        first, wanted = len(self.load.items), set(senders or self.load.senders)
        self.wait(lambda: wanted <= {i.sender for i in self.load.items[first:] if i.receipt is not None})

    def drain(self):
        self.load.is_on = False
        self.wait(self.load.is_idle)

    def end_the_period(self):
        """Moves the clock on to where the next report falls due."""
        self.clock.set(self._next_due + timedelta(minutes=1))
        self.periods.append(self._next_due)
        self._next_due += PERIOD

    def report_is_under_way(self):
        begun = "SELECT id FROM ledger_job WHERE kind = 'report' AND attempts > 0"
        return len(self.query(begun)) >= len(self.periods)

    def settle(self):
        """Waits for every request, report and delivery to end, for better or worse."""
        self.drain()
        self.wait(
            lambda: sum(report["status"] != "pending" for report in self.reports()) >= len(self.periods)
        )
        due = "SELECT greatest(due_at, held_until) FROM outbox_delivery WHERE status = 'sending'"

        def is_delivered():
            # A dead worker's hold, or the pause after a failure, lasts minutes.
            moments = self.query(due)
            if moments and timedelta(0) < min(moments) - self.clock.now() < timedelta(minutes=6):
                self.clock.set(min(moments) + timedelta(seconds=1))
            return not moments

        self.wait(is_delivered)

    # What only a fault can do.

    def parts(self, name):
        """The processes that `serve` started for a part. There is a worker for each queue."""
        serve = self.service.process.pid
        return {process.pid for process in running() if process.parent == serve and name in process.words}

    def postmaster(self):
        """Postgres leaves its parent, so it is known by this run's data folder."""
        pid = int((self.postgres / "data" / "postmaster.pid").read_text().split()[0])
        files = str(self.disk.folder / "postgres" / "data")
        assert any(process.pid == pid and files in process.words for process in running())
        return pid

    def targets(self, pids):
        return Targets([self.service.process.pid, self.postmaster()], pids)

    def query(self, statement, *values):
        """As the superuser, and only to aim a fault or to know when to look. No invariant rests on it."""
        with psycopg.connect(host=str(self.postgres), user=SUPERUSER, dbname=DATABASE) as connection:
            return [row[0] for row in connection.execute(statement, values)]

    @contextmanager
    def postgres_kept_down(self):
        """`serve` takes this lock to start it again."""
        with (self.disk.view / "postgres.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextmanager
    def relay(self):
        with Relay().before(self.postgres / ".s.PGSQL.5432") as relay:
            ours = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = %s"
            self.query(ours, APPLICATION)
            yield relay

    def postgres_program(self, name):
        version = (self.postgres / "data" / "PG_VERSION").read_text().strip()
        return next(Path("/usr/lib/postgresql").glob(f"{version}/bin/{name}"), name)
